"""Simulates a room's history with a tighter envelope, a ventilator, a filter or a purifier."""
