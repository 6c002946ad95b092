"""The generated `functions` agree with the function table, and take Python's values."""

import inspect
import re

import generate_functions
from pyspark.sql import functions as F

from spark_tensor import functions as T


def test_the_module_is_up_to_date():
    generated = generate_functions.source()
    assert generate_functions.MODULE.read_text("utf-8") == generated, generate_functions.__doc__


def test_every_function_of_the_jar_is_there_with_its_parameters(spark):
    registry = spark._jsparkSession.sessionState().functionRegistry()
    names, in_jar = registry.listFunction().iterator(), {}
    while names.hasNext():
        info = registry.lookupFunction(names.next()).get()
        if (info.getClassName() or "").startswith("io.sparktensor."):
            in_jar[info.getName()] = re.findall(
                r"^ +\* (\w+) - ", info.getArguments(), re.MULTILINE
            )
    functions = {name: getattr(T, name) for name in T.__all__}
    assert in_jar == {
        name: [parameter.rstrip("_") for parameter in inspect.signature(function).parameters]
        for name, function in functions.items()
    }
    assert all(function.__doc__ for function in functions.values())


def test_names_lists_and_dicts(spark):
    df = spark.sql("SELECT array(1, 2, 3, 4) AS xs, 2 AS n, named_struct('a', array(7)) AS s")
    tensor = T.to_tensor("xs", dtype="float16")
    row = df.select(
        T.tensor_show(T.tensor_reshape(tensor, ["n", -1])),
        T.tensor_show(T.tensor_fill([], 7)),
        F.hex(T.to_tensor(7, layout="fields")),
        T.from_example(
            T.to_example("s", {"shape": {"a": [2]}, "pad.a": -1, "truncate.a": True}),
            "a ARRAY<INT>",
            {},
        ).a,
    ).first()
    assert tuple(row) == (
        "dense float16 [2, 2]: [[1.0, 2.0], [3.0, 4.0]]",
        "dense int32 []: 7",
        "080312003A0107",
        [7, -1],
    )
