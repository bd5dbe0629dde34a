# A BlueROV2 on ArduSub and MAVROS, with its H.264 camera and a downward Ping or DVL. See
# docs/ardusub.md. The lengths and the camera's topic are examples; measure your own.

/**/camera_segmenter:
  ros__parameters:
    topic: /camera/image_raw  # or its /ffmpeg, /foxglove or /compressed
    frame_id: camera_optical
    stamp_on_arrival: true  # the stream has no capture time
    max_keyframe_hz: 1.0

/**/sonar_segmenter:
  ros__parameters:
    topic: none

/**/fusion:
  ros__parameters:
    # MAVROS turns the autopilot's NED into `map`, which is ENU. `map_ned` gives targets in NED.
    target_frame: map
    pose_topic: /mavros/local_position/odom
    altitude_topic: /mavros/rangefinder/rangefinder
    # camera_calibration: /home/me/ost.yaml  # where nothing publishes CameraInfo
    # parent child x y z roll pitch yaw, with X forward, Y to port and Z up.
    mountings:
      - base_link rangefinder -0.10 0.0 -0.12 0.0 1.571 0.0
      - base_link camera_tilt 0.21 0.0 0.07 0.0 0.524 0.0  # held 30° down
      - camera_tilt camera_optical 0.0 0.0 0.0 -1.571 0.0 -1.571
    # If a JointState gives the tilt, put this in the place of the second mounting.
    # joints: ["camera_tilt_joint base_link camera_tilt 0.21 0.0 0.07 y"]
