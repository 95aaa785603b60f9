"""The agent node, run folders and the `bdpi` command."""
