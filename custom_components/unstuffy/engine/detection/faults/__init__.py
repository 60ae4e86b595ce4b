"""Detects faulty sensors, and distinguishes them from real changes of the air."""
