"""The planner: it detects air quality issues and hazards, simulates plans, and selects the advice."""
