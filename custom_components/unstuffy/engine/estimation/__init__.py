"""Estimates a room's CO₂ baseline, air change rates, occupancy and window state."""
