<?xml version="1.0"?>
<!-- A robot of a TurtleBot3 Burger's size: four plates, with a scanner on top. base_link lies midway
     between the wheels. Its wheels and caster are those of table.urdf. -->
<robot name="turtlebot3">
  <material name="blue"><color rgba="0.16 0.38 0.75 1"/></material>
  <material name="black"><color rgba="0.1 0.1 0.1 1"/></material>
  <material name="yellow"><color rgba="1 0.8 0.1 1"/></material>

  <link name="base_link">
    <inertial>
      <mass value="0.8"/>
      <inertia ixx="0.0012" iyy="0.0012" izz="0.002" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.032 0 0.0"/>
      <geometry><box size="0.138 0.138 0.008"/></geometry>
      <material name="blue"/>
    </visual>
    <visual>
      <origin xyz="-0.032 0 0.04"/>
      <geometry><box size="0.138 0.138 0.008"/></geometry>
      <material name="blue"/>
    </visual>
    <visual>
      <origin xyz="-0.032 0 0.08"/>
      <geometry><box size="0.138 0.138 0.008"/></geometry>
      <material name="blue"/>
    </visual>
    <visual>
      <origin xyz="-0.032 0 0.12"/>
      <geometry><box size="0.138 0.138 0.008"/></geometry>
      <material name="blue"/>
    </visual>
    <visual>
      <origin xyz="-0.032 0 0.06"/>
      <geometry><box size="0.09 0.09 0.12"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="-0.032 0 0.06"/>
      <geometry><box size="0.138 0.138 0.128"/></geometry>
    </collision>
  </link>

  <link name="scanner">
    <inertial>
      <mass value="0.001"/>
      <inertia ixx="1e-7" iyy="1e-7" izz="1e-7" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><cylinder radius="0.035" length="0.035"/></geometry>
      <material name="yellow"/>
    </visual>
  </link>
  <joint name="scanner" type="fixed">
    <parent link="base_link"/><child link="scanner"/><origin xyz="-0.032 0 0.141"/>
  </joint>

  <link name="left_wheel">
    <inertial>
      <mass value="0.05"/>
      <inertia ixx="0.0003" iyy="0.0006" izz="0.0003" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.033" length="0.018"/></geometry>
      <material name="black"/>
    </visual>
    <collision><geometry><sphere radius="0.033"/></geometry></collision>
  </link>
  <joint name="left_wheel" type="continuous">
    <parent link="base_link"/><child link="left_wheel"/><origin xyz="0 0.08 0"/><axis xyz="0 1 0"/>
    <limit effort="0.5" velocity="20"/>
  </joint>

  <link name="right_wheel">
    <inertial>
      <mass value="0.05"/>
      <inertia ixx="0.0003" iyy="0.0006" izz="0.0003" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.033" length="0.018"/></geometry>
      <material name="black"/>
    </visual>
    <collision><geometry><sphere radius="0.033"/></geometry></collision>
  </link>
  <joint name="right_wheel" type="continuous">
    <parent link="base_link"/><child link="right_wheel"/><origin xyz="0 -0.08 0"/><axis xyz="0 1 0"/>
    <limit effort="0.5" velocity="20"/>
  </joint>

  <link name="caster">
    <inertial>
      <mass value="0.2"/>
      <inertia ixx="0.00001" iyy="0.00001" izz="0.00001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.01"/></geometry>
      <material name="black"/>
    </visual>
    <collision><geometry><sphere radius="0.01"/></geometry></collision>
  </link>
  <joint name="caster" type="fixed">
    <parent link="base_link"/><child link="caster"/><origin xyz="-0.055 0 -0.023"/>
  </joint>
</robot>
