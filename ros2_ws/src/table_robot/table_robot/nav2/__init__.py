"""Standing in for the docking server of Nav2."""
