"""An encoder that Spark fitted, as a Keras layer. It needs TensorFlow, and no Spark."""

import json
import os
from collections.abc import Mapping
from typing import Any

import keras
import tensorflow as tf

from spark_tensor import _encoder_folder, _encoder_layers
from spark_tensor._encoder import Header
from spark_tensor._errors import TensorError

__all__ = ["Encoder", "load_encoder"]

_DTYPES = {"string": "string", "integer": "int64", "float": "float32"}


def load_encoder(path: str | os.PathLike[str]) -> "Encoder":
    """Returns the layer for a saved encoder, or for a table from `feature_fit`.

    Raises:
        TensorError: if the encoder is damaged, or of a later format version.
    """
    return Encoder(*_encoder_folder.read(path))


class Encoder(keras.layers.Layer):  # type: ignore[misc]
    """Maps a dict of raw tensors, by input name, to a dict of Spark's encoded values.

    A tensor is a batch, dense or ragged. It has no NULL, so give the spec's `default`
    in place of one. The layer is saved and exported with a model that holds it; import
    this module before `keras.models.load_model`.
    """

    def __init__(
        self, spec: str, statistics: str, tokens: dict[str, list[str]], **kwargs: Any
    ) -> None:
        if keras.backend.backend() != "tensorflow":
            raise RuntimeError("An encoder runs on TensorFlow. Set KERAS_BACKEND=tensorflow.")
        super().__init__(**{**kwargs, "autocast": False, "dtype": "float32"})
        # As one text, the tokens are safe from Keras's conversions of a config.
        self._stored = json.dumps([spec, statistics, tokens])
        self._header = Header(spec, statistics)
        self._encoders = [
            _encoder_layers.layer_for(self._header, name, tokens.get(name))
            for name in self._header.spec
        ]
        self.supports_jit = False

    def size(self, name: str) -> int:
        """Returns the number of indices of a feature, for its `Embedding`."""
        return self._header.size(name)

    def raw_inputs(self) -> dict[str, Any]:
        """Returns a `keras.Input` for each input. An array's is ragged."""
        return {
            name: keras.Input(
                (None,) * one["depth"],
                dtype=_DTYPES[one["type"]],
                ragged=one["depth"] > 0,
                name=name.replace("/", "_"),
            )
            for name, one in self._header.inputs().items()
        }

    def __call__(self, inputs: Mapping[str, Any], **kwargs: Any) -> Any:
        """Takes lists too, which Keras would take for nests of single values."""
        wanted = self._header.inputs()
        tensors = {
            name: tf.ragged.constant(value, _DTYPES[wanted[name]["type"]])
            if isinstance(value, list | tuple)
            else value
            for name, value in inputs.items()
            if name in wanted
        }
        for name in self._header.spec:
            for column in self._header.input_names(name):
                if column not in tensors:
                    raise TensorError(
                        f"Feature `{name}`: There is no input `{column}`."
                        f" The dict has {', '.join(inputs)}."
                    )
        return super().__call__(tensors, **kwargs)

    def build(self, input_shape: Any) -> None:
        """Leaves each layer to be built when it is first called."""

    def call(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        encoded = {}
        for name, layer in zip(self._header.spec, self._encoders):
            values = [inputs[column] for column in self._header.input_names(name)]
            encoded[name] = _encoder_layers.apply(self._header, name, layer, values)
        return encoded

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "stored": self._stored}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "Encoder":
        others = dict(config)
        return cls(*json.loads(others.pop("stored")), **others)


keras.saving.register_keras_serializable("spark_tensor")(Encoder)
