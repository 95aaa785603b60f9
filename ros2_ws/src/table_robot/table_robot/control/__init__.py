"""The body, which turns discrete commands into motion."""
