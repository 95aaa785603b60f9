<?xml version="1.0"?>
<!-- The Table robot: two driven wheels and a ball caster, the size of a TurtleBot3 Burger.
     base_link lies midway between the wheels. Wheels touch the ground at a point, as spheres.
     Their inertia includes the geared motor's; with much less, the solver lets the robot creep. -->
<robot name="table">
  <material name="blue"><color rgba="0.16 0.38 0.75 1"/></material>
  <material name="black"><color rgba="0.1 0.1 0.1 1"/></material>
  <material name="yellow"><color rgba="1 0.8 0.1 1"/></material>

  <link name="base_link">
    <inertial>
      <mass value="0.8"/>
      <inertia ixx="0.0012" iyy="0.0012" izz="0.002" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.012"/>
      <geometry><cylinder radius="0.07" length="0.05"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.012"/>
      <geometry><cylinder radius="0.07" length="0.05"/></geometry>
    </collision>
  </link>

  <link name="nose">
    <inertial>
      <mass value="0.001"/>
      <inertia ixx="1e-7" iyy="1e-7" izz="1e-7" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><box size="0.06 0.02 0.008"/></geometry>
      <material name="yellow"/>
    </visual>
  </link>
  <joint name="nose" type="fixed">
    <parent link="base_link"/><child link="nose"/><origin xyz="0.04 0 0.041"/>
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
