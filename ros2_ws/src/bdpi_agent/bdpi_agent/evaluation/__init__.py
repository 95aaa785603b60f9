"""Measuring a greedy policy: in an environment, or on the scenes of a room."""
