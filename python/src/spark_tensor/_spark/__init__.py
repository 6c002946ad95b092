"""The half of the package that works with PySpark, which it imports only when called."""
