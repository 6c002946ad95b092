"""What the Spark and Keras halves both know of a fitted encoder's table."""

import json
from collections.abc import Iterable
from typing import Any

from spark_tensor._errors import TensorError

FORMAT_VERSION = 1


class Header:
    """The header row: each feature's spec, with its defaults, and what it has learned."""

    def __init__(self, spec: str, statistics: str) -> None:
        self.spec: dict[str, dict[str, Any]] = json.loads(spec)
        self._fitted: dict[str, dict[str, Any]] = json.loads(statistics)

    def fitted(self, name: str) -> dict[str, Any]:
        if name not in self._fitted:
            names = ", ".join(self._fitted)
            raise TensorError(f"The encoder has no feature `{name}`. It has {names}.")
        return self._fitted[name]

    def inputs(self) -> dict[str, dict[str, Any]]:
        """Returns the `type` and the `depth` of every feature's inputs, by name."""
        return {one["name"]: one for fitted in self._fitted.values() for one in fitted["inputs"]}

    def input_names(self, name: str) -> list[str]:
        return [one["name"] for one in self.fitted(name)["inputs"]]

    def has_vocabulary(self, name: str) -> bool:
        return "bytes" in self.fitted(name)

    def typed(self, name: str, tokens: Iterable[str]) -> list[str] | list[int]:
        """Returns a feature's stored tokens, which are all text, as its input has them."""
        if self.fitted(name)["inputs"][0]["type"] == "integer":
            return [int(token) for token in tokens]
        return list(tokens)

    def size(self, name: str) -> int:
        if "size" not in self.fitted(name):
            raise has_no(name, "indices", "any other")
        return int(self.fitted(name)["size"])

    def statistics(self, name: str) -> dict[str, Any]:
        fitted = self.fitted(name)
        if "boundaries" in fitted:
            # JSON has no infinity, so one is stored as text.
            return {"boundaries": [float(value) for value in fitted["boundaries"]]}
        if "mean" in fitted:
            return {"mean": fitted["mean"], "variance": fitted["variance"]}
        raise has_no(name, "statistics", "normalize or bucketize")


def has_no(name: str, what: str, ops: str) -> TensorError:
    return TensorError(f"Feature `{name}`: It has no {what}. Ask for a feature whose op is {ops}.")
