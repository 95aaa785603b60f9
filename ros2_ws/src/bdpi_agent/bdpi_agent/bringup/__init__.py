"""Starting the nodes, for the `bdpi` command and for `ros2 launch` alike.

`ros2 launch` runs in ROS's own Python, not in the nodes' environment, so nothing that it imports
from here may need more than PyYAML.
"""
