<?xml version="1.0"?>
<package format="3">
  <name>litter_bringup</name>
  <version>0.1.0</version>
  <description>Launch files and configuration.</description>
  <maintainer email="maintainers@users.noreply.litter.example">The litter maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>

  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>litter_cli</exec_depend>
  <exec_depend>litter_ros</exec_depend>
  <exec_depend>ros2bag</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosbag2_storage_mcap</exec_depend>
  <exec_depend>rosbag2_transport</exec_depend>
  <exec_depend>rviz2</exec_depend>

  <test_depend>ament_cmake_pytest</test_depend>
  <test_depend>domain_coordinator</test_depend>
  <test_depend>launch_testing</test_depend>
  <test_depend>python3-psutil</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
