"""Learning into a run folder, from a body or from a Gymnasium environment."""
