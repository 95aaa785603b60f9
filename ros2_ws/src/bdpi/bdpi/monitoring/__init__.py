"""Showing how learning goes: a progress bar, and curves for TensorBoard."""
