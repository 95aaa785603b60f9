<?xml version="1.0"?>
<package format="3">
  <name>bdpi</name>
  <version>0.1.0</version>
  <description>Bootstrapped Dual Policy Iteration for Gymnasium environments</description>
  <maintainer email="maintainers@example.org">The BDPI for ROS 2 developers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-gymnasium-pip</exec_depend>
  <exec_depend>python3-numba</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <exec_depend>python3-tensorboard-pip</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
