"""A session with TensorFlow's Java runtime, and a way to export models."""

import os

import pytest

import spark_tensor as st


@pytest.fixture(scope="session")
def scoring(request):
    """With SPARK_REMOTE set, the session is one of that Spark Connect server."""
    if "SPARK_REMOTE" not in os.environ:
        request.getfixturevalue("spark")
    return st.session(tensorflow=True)


@pytest.fixture(scope="session")
def tf():
    import tensorflow
    from tensorflow.core.config import flags

    # In conda-forge's build of TensorFlow 2.19, an export crashes in the fingerprint.
    flags.config().saved_model_fingerprinting.reset(False)
    return tensorflow
