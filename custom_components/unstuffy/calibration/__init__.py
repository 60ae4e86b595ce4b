"""Guided tests and sensor corrections of a room."""
