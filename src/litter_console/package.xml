<?xml version="1.0"?>
<package format="3">
  <name>litter_console</name>
  <version>0.1.0</version>
  <description>The pages for the pilot, for review and for transplanting.</description>
  <maintainer email="maintainers@users.noreply.litter.example">The litter maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>litter_lab</exec_depend>
  <exec_depend>litter_perception</exec_depend>
  <exec_depend>litter_ros</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
