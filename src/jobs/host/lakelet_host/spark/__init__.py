"""Real PySpark with Delta Lake, fetched and started only if a task's code uses it."""
