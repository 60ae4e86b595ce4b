"""Drivers of Sensirion's I²C chips. All calls block, and nothing here imports Home Assistant."""
