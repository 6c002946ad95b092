"""`tensor_predict` gives what Python gives for the same export."""

import numpy as np
import pytest
from pyspark.errors import AnalysisException
from pyspark.sql import functions as F

from spark_tensor import functions as T

RNG = np.random.default_rng(1)


@pytest.fixture
def keras(tf):
    import keras

    keras.utils.set_random_seed(1)
    return keras


def export(model, folder):
    model.export(str(folder), verbose=False)
    return str(folder)


def score(table, model, inputs=None, **options):
    inputs = F.struct("*") if inputs is None else inputs
    return [row[0] for row in table.select(T.tensor_predict(model, inputs, options)).collect()]


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, np.asarray(expected), rtol=1e-5, atol=1e-6)


def test_several_inputs_and_outputs_with_tables_and_an_asset(scoring, tf, keras, tmp_path):
    layers = keras.layers
    (tmp_path / "cities.txt").write_text("Oslo\nSão Paulo\n" + "long" * 20, encoding="utf-8")
    inputs = {
        "city": keras.Input((1,), dtype="string", name="city"),
        "Shop": keras.Input((), dtype="int64", name="Shop"),
        "price": keras.Input((1,), name="price"),
        "review": keras.Input((1,), dtype="string", name="review"),
    }
    city = layers.StringLookup(vocabulary=str(tmp_path / "cities.txt"))(inputs["city"])
    shop = layers.IntegerLookup(vocabulary=[7, 2**40])(inputs["Shop"])
    words = layers.TextVectorization(vocabulary=["good", "bad"], output_sequence_length=4)
    parts = [city, shop, words(inputs["review"])]
    embedded = [layers.Flatten()(layers.Embedding(4, 3)(part)) for part in parts]
    hidden = layers.Dense(8, activation="tanh")(layers.Concatenate()([*embedded, inputs["price"]]))
    model = keras.Model(inputs, {"kind": layers.Dense(3, "softmax")(hidden), "city_index": city})
    path = export(model, tmp_path / "model")
    assert (tmp_path / "model/assets/cities.txt").exists()

    rows = [
        ("Oslo", 7, 1.5, "Good, not bad!"),
        ("São Paulo", 2**40, -2.0, ""),
        ("long" * 20, 0, 0.25, "so so good"),
        ("", 7, 3.0, "bad"),
    ]
    columns = dict(zip(inputs, zip(*rows)))
    expected = model(
        {
            name: tf.reshape(tf.constant(values, inputs[name].dtype), [-1, *inputs[name].shape[1:]])
            for name, values in columns.items()
        }
    )
    (tmp_path / "cities.txt").unlink()
    table = scoring.createDataFrame([*rows, (None, 7, 1.0, "")], list(inputs))
    *actual, for_null = score(table, path, batchSize=3)

    assert for_null is None
    assert [row.city_index for row in actual] == [[1], [2], [3], [0]]
    assert_close([row.kind for row in actual], expected["kind"])


def test_a_flat_array_fills_an_image(scoring, keras, tmp_path):
    layers = keras.layers
    model = keras.Sequential(
        [
            keras.Input((28, 28, 1)),
            layers.Conv2D(2, 3, activation="relu"),
            layers.BatchNormalization(),
            layers.Dropout(0.5),
            layers.Flatten(),
            layers.Dense(10),
        ]
    )
    images = RNG.random((5, 784))
    table = scoring.createDataFrame([(image,) for image in images.tolist()], ["pixels"])
    actual = score(table, export(model, tmp_path), "pixels")
    assert_close([row.output_0 for row in actual], model(images.reshape(-1, 28, 28, 1)))


def test_an_open_dimension(scoring, keras, tmp_path):
    tokens = keras.Input((None,), dtype="int32", name="tokens")
    states = keras.layers.GRU(3, return_sequences=True)(keras.layers.Embedding(50, 4)(tokens))
    model = keras.Model(tokens, states)
    sequences = [RNG.integers(50, size=length) for length in [2, 5, 2, 1, 5]]
    table = scoring.createDataFrame([(one.tolist(),) for one in sequences], ["tokens"])

    actual = score(table, export(model, tmp_path))
    assert len(actual) == len(sequences)
    for row, sequence in zip(actual, sequences):
        assert_close(row.output_0, model(sequence[None])[0])


def test_a_signature_that_takes_examples_and_gives_strings(scoring, tf, keras, tmp_path):
    model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(2)])
    spec = {"xs": tf.io.FixedLenFeature([2], tf.float32), "id": tf.io.FixedLenFeature([], tf.int64)}

    def classify(examples):
        parsed = tf.io.parse_example(examples, spec)
        logits = model(parsed["xs"])
        label = tf.gather(["no", "yes"], tf.argmax(logits, 1))
        return {"logits": logits, "label": tf.strings.as_string(parsed["id"]) + ": " + label}

    archive = keras.export.ExportArchive()
    archive.track(model)
    archive.add_endpoint("serve", model.__call__, [tf.TensorSpec([None, 2])])
    archive.add_endpoint("classify", classify, [tf.TensorSpec([None], tf.string, "examples")])
    archive.write_out(str(tmp_path), verbose=False)

    table = scoring.range(4).selectExpr("id", "array(float(id - 1.5), float(3 - 2 * id)) AS xs")
    examples = table.select(T.to_example(F.struct("*")).alias("record"))
    expected = classify(tf.constant([bytes(row.record) for row in examples.collect()]))
    actual = score(examples, str(tmp_path), "record", signature="classify")

    assert [bytes(row.label) for row in actual] == expected["label"].numpy().tolist()
    assert_close([row.logits for row in actual], expected["logits"])

    with pytest.raises(Exception, match=f"(?s)The model at .*{tmp_path} failed.*Could not parse"):
        score(table, str(tmp_path), F.lit("no Example"), signature="classify")


def test_a_keras_file_is_told_to_export(scoring, keras, tmp_path):
    path = str(tmp_path / "model.keras")
    keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)]).save(path)
    with pytest.raises(AnalysisException, match=r"model\.export"):
        score(scoring.range(1), path, "id")
