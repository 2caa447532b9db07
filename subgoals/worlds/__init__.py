"""Worlds for an agent to act in."""
