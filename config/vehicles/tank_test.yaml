# A first test in a tank: no odometry and no TF. Targets are relative to the vehicle, and last only
# while they are in view. The numbers are examples; measure your own.

/**/fusion:
  ros__parameters:
    target_frame: base_link
    altitude_topic: none
    # parent child x y z roll pitch yaw, in metres and radians. Each child is the frame_id of that
    # sensor's messages. Both sensors look ahead and 20° down; the camera's frame is optical.
    mountings:
      - base_link camera_optical 0.20 0.0 0.05 -1.920 0.0 -1.571
      - base_link sonar 0.20 0.0 -0.10 0.0 0.349 0.0
