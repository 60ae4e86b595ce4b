"""Airborne infection risk: the Wells-Riley model, event assessment and regression models."""
