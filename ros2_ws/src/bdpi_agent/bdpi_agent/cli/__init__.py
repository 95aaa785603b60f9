"""The `bdpi` command, and its subcommands that start no node."""
