"""A tabular model of a few discrete states, and R-max exploration over it."""
