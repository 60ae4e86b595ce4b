"""The closed-loop benchmark of the automatic mode."""
