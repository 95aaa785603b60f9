"""Simulated sensors, and the ways in which they fail."""
