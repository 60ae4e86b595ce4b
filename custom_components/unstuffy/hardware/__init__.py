"""Sensors that Unstuffy reads or adapts itself: I²C chips and Z-Wave nodes."""
