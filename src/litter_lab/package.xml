<?xml version="1.0"?>
<package format="3">
  <name>litter_lab</name>
  <version>0.1.0</version>
  <description>What runs at a desk: recordings, training, evaluation and the simulator.</description>
  <maintainer email="maintainers@users.noreply.litter.example">The litter maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>litter_perception</exec_depend>
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <!-- The rest has no rosdep key at the version needed. ./litter installs it from pyproject.toml. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
