<?xml version="1.0"?>
<package format="3">
  <name>litter_perception</name>
  <version>0.1.0</version>
  <description>What runs on the vehicle: enhancement, segmentation and fusion.</description>
  <maintainer email="maintainers@users.noreply.litter.example">The litter maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <!-- The rest has no rosdep key at the version needed. ./litter installs it from pyproject.toml. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
