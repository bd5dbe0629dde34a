# A starting point for your vehicle: copy it, edit it, and pass it as params_file:=my_auv.yaml.
# The values shown are the defaults. docs/nodes.md lists every setting. Launch arguments win over
# this file. Write `none` to turn something off; YAML reads `off` as a boolean.

/**/camera_segmenter:
  ros__parameters:
    # topic: /camera/image_raw  # or its /compressed, /ffmpeg or /foxglove if only that is published
    model: zero_shot
    stamp_on_arrival: false
    # prompts: [plastic bottle, fishing net]
    # ignore_mask: /home/me/arm_mask.png  # white where the camera sees the vehicle

/**/sonar_segmenter:
  ros__parameters:
    # topic: /sonar/image
    stamp_on_arrival: false
    # profile: oculus

/**/fusion:
  ros__parameters:
    # camera_info_topic: /camera/camera_info  # by default, beside the camera's topic
    # altitude_topic: /altitude
    # pose_topic: /odom  # where TF does not place the vehicle
    target_frame: odom
    vehicle_frame: base_link
    camera_time_offset_s: 0.0
    sonar_time_offset_s: 0.0
    # Nothing inside these boxes is a target: frame x y z size_x size_y size_z, in metres.
    # exclusions: ["gripper 0.1 0 0 0.3 0.3 0.3"]
