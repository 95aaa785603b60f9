"""Rosbags: recording runs, and reading ours and anyone's without ROS."""
