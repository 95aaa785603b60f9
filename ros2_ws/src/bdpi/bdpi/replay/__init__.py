"""Collecting experience, keeping it, and drawing batches from it."""
