"""Readers of the logs and maps that people already have."""
