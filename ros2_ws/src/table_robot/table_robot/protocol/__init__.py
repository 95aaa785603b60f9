"""The contract between the agent and the body, and the ROS messages that carry it."""
