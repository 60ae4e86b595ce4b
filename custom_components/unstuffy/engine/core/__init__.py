"""Quantities, units, room configuration, errors and the base class of stored schemas."""
