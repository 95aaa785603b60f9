"""What the robot is to do: the task file, its world, and what the agent observes."""
