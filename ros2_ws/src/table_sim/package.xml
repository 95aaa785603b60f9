<?xml version="1.0"?>
<package format="3">
  <name>table_sim</name>
  <version>0.1.0</version>
  <description>The PyBullet world, Gymnasium environments and simulator node</description>
  <maintainer email="maintainers@example.org">The BDPI for ROS 2 developers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-gymnasium-pip</exec_depend>
  <exec_depend>python3-numba</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pybullet-pip</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>table_robot</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
