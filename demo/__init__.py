"""A real Home Assistant with a simulated building."""
