"""Forecasts of CO₂."""
