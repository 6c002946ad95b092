"""The package's exceptions."""


class TensorError(ValueError):
    """Options, values or files were refused. The message says why, and the way out."""
