"""The ROS side of the body: its nodes, and their wiring to topics."""
