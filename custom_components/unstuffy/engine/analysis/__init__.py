"""Analyses that run on request: calibration, cross-calibration, retrofits and period statistics."""
