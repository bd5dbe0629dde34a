"""The console on running nodes. Only this folder imports rclpy."""
