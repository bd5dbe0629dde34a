"""ROS messages to values and back, by their fields, for rclpy and rosbags alike."""
