# A small ROV with a flat camera port, an Oculus sonar and a gripper, whose computer also runs the
# controller. TF comes from the vehicle. The topics and numbers are examples.

/**/camera_segmenter:
  ros__parameters:
    topic: /front_camera/image_raw
    stamp_on_arrival: true  # a video stream has no capture time
    max_keyframe_hz: 1.0
    threads: 2

/**/sonar_segmenter:
  ros__parameters:
    topic: /oculus/sonar_image
    profile: oculus
    threads: 1

/**/fusion:
  ros__parameters:
    altitude_topic: /dvl/altitude
    camera_time_offset_s: -0.12  # the stream's delay
    port_refractive_index: 1.34  # calibrated in air
    exclusions: ["gripper 0.1 0.0 0.0 0.3 0.3 0.3"]
