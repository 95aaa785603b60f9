"""Finding the way among furniture: the route to a dock, and what the policy sees of it."""
