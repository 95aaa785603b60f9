"""Algorithms × environments × seeds, from one file."""
