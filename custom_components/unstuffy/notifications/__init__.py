"""Notifications: prompts to ventilate, reminders to close, night reports and anomalies."""
