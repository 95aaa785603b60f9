"""Reading the YAML that people type, and checking it against typed definitions."""
