# Every confirmed target, whether in view or not. Each message replaces the one before.

std_msgs/Header header
litter_msgs/TargetSensor camera
litter_msgs/TargetSensor sonar
litter_msgs/Target[] targets
# Those that a pilot rejected, for displays. Never grasp them.
litter_msgs/Target[] rejected
