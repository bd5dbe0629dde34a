/**/enhancer:
  ros__parameters:
    device: auto
    precision: auto
    threads: 0
    model: realtime
    smoothing_s: 0.5
    samples: 0
    seed: 0
    autostart: true
    niceness: 5
    topic: /camera/image_raw
    stamp_on_arrival: false
/**/camera_segmenter:
  ros__parameters:
    device: auto
    precision: auto
    threads: 0
    model: zero_shot
    enhancer: none
    prompts: []
    vocabulary: ''
    threshold: 0.0
    ignore_mask: ''
    tiles: 1
    max_keyframe_hz: 2.0
    max_proposals: 16
    max_crops: 8
    paper_clip: ''
    paper_sam: ''
    paper_min_area: 0.05
    paper_max_area: 0.5
    paper_overlap: 0.8
    autostart: true
    niceness: 5
    topic: /camera/image_raw
    stamp_on_arrival: false
/**/sonar_segmenter:
  ros__parameters:
    device: auto
    precision: auto
    threads: 0
    model: debris
    profile: generic
    threshold: 0.7
    max_tiles: 24
    sound_speed_m_s: 0.0
    autostart: true
    niceness: 0
    topic: /sonar/image
    stamp_on_arrival: false
/**/fusion:
  ros__parameters:
    target_frame: odom
    vehicle_frame: base_link
    mountings: []
    exclusions: []
    camera_axes: auto
    camera_rectified: false
    port_refractive_index: 1.0
    camera_time_offset_s: 0.0
    sonar_time_offset_s: 0.0
    mounting_error_rad: 0.005
    drift_per_m: 0.01
    seabed_slope: 0.03
    max_range_m: 10.0
    label_table: ''
    transform_wait_s: 0.5
    history_s: 10.0
    silent_after_s: 3.0
    max_tracks: 500
    publish_hz: 15.0
    state_file: auto
    mark_lifetime_s: 3600.0
    autostart: true
    niceness: 0
    camera_info_topic: /camera/camera_info
    altitude_topic: /altitude
