"""The ROS side of the agent."""
