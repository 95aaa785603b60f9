"""The interface of a base, real bases behind it, and their profiles."""
