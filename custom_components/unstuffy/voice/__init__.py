"""Spoken answers for Assist and language models."""
