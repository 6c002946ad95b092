"""Puts the bundle jar into the package. Maven builds it, unless SPARK_TENSOR_JAR names one."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleJar(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        name = f"spark-tensor-{self.metadata.version}-bundle.jar"
        jar = Path(self.root, "src", "spark_tensor", name)  # A source archive has it here.
        if not jar.exists():
            jar = Path(os.environ.get("SPARK_TENSOR_JAR") or self._build(name)).resolve()
        if version != "editable":
            folder = "src/spark_tensor" if self.target_name == "sdist" else "spark_tensor"
            build_data["force_include"][str(jar)] = f"{folder}/{name}"

    def _build(self, name: str) -> Path:
        maven = shutil.which("mvn")
        if maven is None:
            raise RuntimeError(
                "Building spark-tensor from source needs JDK 17 and Maven 3.8, and `mvn` is not on"
                " the PATH. Install them, or set SPARK_TENSOR_JAR to a bundle jar that you have."
            )
        checkout = Path(self.root).parent
        options = ["--batch-mode", "--quiet", "-Dmaven.test.skip", "--also-make"]
        subprocess.run([maven, *options, "--projects", "udfs", "package"], cwd=checkout, check=True)
        return checkout / "udfs" / "target" / name
