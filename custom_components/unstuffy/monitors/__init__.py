"""Listeners that feed a room from Home Assistant, and keep its repair issues up to date."""
