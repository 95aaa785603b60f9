"""Where a real robot is, and how wrong that estimate can be."""
