"""From an environment's spaces and observations to the inputs of a network."""
