"""One self-contained page, and its pictures, for runs and experiments."""
