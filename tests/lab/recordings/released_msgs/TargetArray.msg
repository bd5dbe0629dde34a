std_msgs/Header header
litter_msgs/TargetSensor camera
litter_msgs/TargetSensor sonar
litter_msgs/Target[] targets
