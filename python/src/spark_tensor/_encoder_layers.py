"""The Keras layer for each op, and what its inputs need first."""

from typing import Any

import numpy as np
import tensorflow as tf
from keras import layers

from spark_tensor._encoder import Header


def layer_for(header: Header, name: str, tokens: list[str] | None) -> Any:
    spec = header.spec[name]
    if tokens is not None:
        return _with_vocabulary(spec, header.typed(name, tokens))
    if spec["op"] == "normalize":
        layer = layers.Normalization(None, **header.statistics(name), dtype="float32")
        # Built later, inside a traced function, its constants would not outlive the trace.
        layer.build((None,))
        return layer
    if spec["op"] == "bucketize":
        boundaries = header.statistics(name)["boundaries"]
        return layers.Discretization(boundaries, dtype="float32")
    if spec["op"] == "hash":
        salt = spec.get("salt")
        keys = [salt[0], salt[-1]] if isinstance(salt, list) else salt
        return layers.Hashing(spec["num_bins"], spec.get("mask_value"), keys)
    return layers.HashedCrossing(spec["num_bins"])


def _with_vocabulary(spec: dict[str, Any], tokens: list[str] | list[int]) -> Any:
    is_text = isinstance(tokens[0], str)
    # NumPy's own type for text would drop a token's trailing NULs.
    vocabulary = np.array(tokens, dtype=object if is_text else np.int64)
    is_empty = len(tokens) == _special_count(spec)
    if spec["op"] == "text":
        layer = _text(spec, None if is_empty else vocabulary)
    else:
        layer = (layers.StringLookup if is_text else layers.IntegerLookup)(
            vocabulary=None if is_empty else vocabulary,
            num_oov_indices=spec["num_oov_indices"],
            mask_token=spec.get("mask_token"),
            output_mode=spec["output_mode"],
        )
    if is_empty:
        _give_no_tokens(getattr(layer, "_lookup_layer", layer))
    return layer


def _give_no_tokens(lookup: Any) -> None:
    """Keras takes no empty vocabulary. This table has one key, which gives what all others do."""
    lookup.finalize_state()
    absent = lookup.lookup_table.default_value
    key = tf.zeros([1], lookup.lookup_table.key_dtype)
    entry = tf.lookup.KeyValueTensorInitializer(key, absent[None])
    lookup.lookup_table = tf.lookup.StaticHashTable(entry, absent)
    lookup.load_assets = lambda folder: None


def _special_count(spec: dict[str, Any]) -> int:
    if spec["op"] == "text":
        return 2
    has_mask = spec.get("mask_token") is not None and spec["output_mode"] == "int"
    return int(has_mask + spec["num_oov_indices"])


def _text(spec: dict[str, Any], vocabulary: Any) -> Any:
    ngrams, length = spec["ngrams"], spec.get("output_sequence_length")
    widths = tuple(ngrams if isinstance(ngrams, list) else range(1, ngrams + 1))
    return layers.TextVectorization(
        vocabulary=vocabulary,
        standardize=None if spec["standardize"] == "none" else spec["standardize"],
        split=None if spec["split"] == "none" else spec["split"],
        ngrams=None if widths == (1,) else widths,
        output_sequence_length=length,
        ragged=length is None,
    )


def apply(header: Header, name: str, layer: Any, values: list[Any]) -> Any:
    """Encodes one feature from a batch of each of its inputs."""
    spec, inputs = header.spec[name], header.fitted(name)["inputs"]
    if spec["op"] == "normalize":
        return tf.ragged.map_flat_values(layer, _as_numbers(name, values[0]))
    if spec["op"] == "bucketize":
        buckets = tf.ragged.map_flat_values(layer, _as_numbers(name, values[0]))
        return tf.cast(buckets, tf.int64)

    tokens = [_as_tokens(name, *pair) for pair in zip(values, inputs)]
    if spec["op"] == "cross":
        rows = [_as_rows(value) for value in tokens]
        if any(fitted["depth"] for fitted in inputs):
            return tf.ragged.cross_hashed(rows, spec["num_bins"])
        bins = layer([tf.reshape(value, [-1, 1]) for value in tokens])
        return tf.reshape(bins, tf.shape(tokens[0]))
    if spec["op"] == "text":
        indices = layer(_as_rows(tokens[0]))
        is_dense = not isinstance(indices, tf.RaggedTensor)
        needs_ragged = is_dense and spec.get("output_sequence_length") is None
        return tf.RaggedTensor.from_tensor(indices) if needs_ragged else indices
    if spec.get("output_mode", "int") != "int":
        return tf.cast(layer(_as_rows(tokens[0])), tf.float32)
    return layer(tokens[0])


def _as_numbers(name: str, value: Any) -> Any:
    if not (value.dtype.is_floating or value.dtype.is_integer):
        raise TypeError(f"Feature `{name}`: Give numbers, not {value.dtype.name}.")
    return tf.cast(value, tf.float32)


def _as_tokens(name: str, value: Any, fitted: dict[str, Any]) -> Any:
    """Keras would cut fractions off, and hash a number as text, without a word."""
    if fitted["type"] == "string" and value.dtype == tf.string:
        return value
    if fitted["type"] == "integer" and value.dtype.is_integer:
        return tf.cast(value, tf.int64)
    raise TypeError(
        f"Feature `{name}`: `{fitted['name']}` is {value.dtype.name}, but the encoder"
        f" was fitted to {fitted['type']}s. Cast it."
    )


def _as_rows(value: Any) -> Any:
    """Keras takes a vector for one example, and not for a batch of scalars."""
    return tf.expand_dims(value, -1) if value.shape.rank == 1 else value
