<?xml version="1.0"?>
<!-- A wheelchair the size of a WHILL Model CR, unoccupied: 0.99 m by 0.55 m and 52 kg, driven at
     the rear. base_link lies midway between the driven wheels. The WHILL's front wheels roll
     in any direction, as these two ball casters do. -->
<robot name="wheelchair">
  <material name="blue"><color rgba="0.16 0.38 0.75 1"/></material>
  <material name="black"><color rgba="0.1 0.1 0.1 1"/></material>
  <material name="yellow"><color rgba="1 0.8 0.1 1"/></material>

  <link name="base_link">
    <inertial>
      <mass value="26"/>
      <inertia ixx="1" iyy="1.5" izz="1.5" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.2325 0 0"/>
      <geometry><box size="0.985 0.44 0.08"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0.2325 0 0"/>
      <geometry><box size="0.985 0.44 0.08"/></geometry>
    </collision>
  </link>

  <link name="seat">
    <inertial>
      <mass value="16"/>
      <inertia ixx="0.5" iyy="0.5" izz="0.5" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><box size="0.42 0.42 0.3"/></geometry>
      <material name="blue"/>
    </visual>
    <visual>
      <origin xyz="-0.24 0 0.3"/>
      <geometry><box size="0.06 0.42 0.45"/></geometry>
      <material name="blue"/>
    </visual>
  </link>
  <joint name="seat" type="fixed">
    <parent link="base_link"/><child link="seat"/><origin xyz="0.18 0 0.19"/>
  </joint>

  <link name="footrest">
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><box size="0.2 0.36 0.02"/></geometry>
      <material name="yellow"/>
    </visual>
  </link>
  <joint name="footrest" type="fixed">
    <parent link="base_link"/><child link="footrest"/><origin xyz="0.62 0 0.05"/>
  </joint>

  <link name="left_wheel">
    <inertial>
      <mass value="3"/>
      <inertia ixx="0.2" iyy="0.4" izz="0.2" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.1325" length="0.058"/></geometry>
      <material name="black"/>
    </visual>
    <collision>
      <geometry><sphere radius="0.1325"/></geometry>
    </collision>
  </link>
  <joint name="left_wheel" type="continuous">
    <parent link="base_link"/><child link="left_wheel"/><origin xyz="0 0.248 0"/>
    <axis xyz="0 1 0"/><limit effort="40" velocity="15"/>
  </joint>

  <link name="right_wheel">
    <inertial>
      <mass value="3"/>
      <inertia ixx="0.2" iyy="0.4" izz="0.2" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.1325" length="0.058"/></geometry>
      <material name="black"/>
    </visual>
    <collision>
      <geometry><sphere radius="0.1325"/></geometry>
    </collision>
  </link>
  <joint name="right_wheel" type="continuous">
    <parent link="base_link"/><child link="right_wheel"/><origin xyz="0 -0.248 0"/>
    <axis xyz="0 1 0"/><limit effort="40" velocity="15"/>
  </joint>

  <link name="left_caster">
    <inertial>
      <mass value="1.5"/>
      <inertia ixx="0.005" iyy="0.005" izz="0.005" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.07"/></geometry>
      <material name="black"/>
    </visual>
    <collision>
      <geometry><sphere radius="0.07"/></geometry>
    </collision>
  </link>
  <joint name="left_caster" type="fixed">
    <parent link="base_link"/><child link="left_caster"/><origin xyz="0.52 0.21 -0.0625"/>
  </joint>

  <link name="right_caster">
    <inertial>
      <mass value="1.5"/>
      <inertia ixx="0.005" iyy="0.005" izz="0.005" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.07"/></geometry>
      <material name="black"/>
    </visual>
    <collision>
      <geometry><sphere radius="0.07"/></geometry>
    </collision>
  </link>
  <joint name="right_caster" type="fixed">
    <parent link="base_link"/><child link="right_caster"/><origin xyz="0.52 -0.21 -0.0625"/>
  </joint>
</robot>
