"""When the agent does not follow its actor: to find a first reward, and to get back to it."""
