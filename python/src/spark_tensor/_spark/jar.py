"""Finds the bundle jar."""

from pathlib import Path


def jar_path() -> str:
    """Returns the path of the bundle jar, for `spark-submit --jars`."""
    package = Path(__file__).resolve().parents[1]
    # In a checkout, it is where Maven leaves it.
    for folder in (package, package.parent.parent.parent / "udfs" / "target"):
        if jars := list(folder.glob("spark-tensor-*-bundle.jar")):
            return str(max(jars, key=lambda jar: jar.stat().st_mtime))
    raise FileNotFoundError(
        f"There is no bundle jar in {package}. Install spark-tensor again, or in a checkout run"
        " `mvn -DskipTests package -pl udfs -am`."
    )
