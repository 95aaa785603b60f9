"""The topics on which the agent and a replay show themselves, and a replay is steered."""

MARKERS, STATE, CURVE = "markers", "agent/state", "agent/curve"
SEEK, SPEED, POSITION, TRAIL = "seek", "speed", "position", "trail"
