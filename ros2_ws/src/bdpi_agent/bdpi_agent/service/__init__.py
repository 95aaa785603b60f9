"""Learning in service: a new policy drives only once it has proved itself."""
