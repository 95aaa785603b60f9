"""Run folders: everything that a run has seen and learnt."""
