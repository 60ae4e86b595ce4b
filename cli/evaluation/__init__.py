"""Evaluation of the forecast models on a recording."""
