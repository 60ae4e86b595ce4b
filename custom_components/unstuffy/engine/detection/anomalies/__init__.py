"""Detects unusual events in the air from the errors of a short-term prediction."""
