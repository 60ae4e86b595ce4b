"""Sensirion chips on an I²C bus, as Home Assistant devices."""
