"""How the project's processes keep apart, and how they end."""
