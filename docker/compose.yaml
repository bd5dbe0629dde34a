# docker compose -f docker/compose.yaml up cpu      (or cuda, or jetson)
# PARAMS names your vehicle's parameter file, by its absolute path.

x-litter: &litter
  # DDS discovers over the host's network, and passes frames through the host's shared memory.
  network_mode: host
  ipc: host
  # Shared memory works only between processes of one user: run as the camera driver's.
  user: ${DRIVER_UID:-1000}:${DRIVER_GID:-1000}
  init: true
  stop_signal: SIGINT
  restart: unless-stopped
  environment:
    HOME: /tmp
    ROS_HOME: /state
    ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
  volumes:
    - ${PARAMS:-../config/auv.yaml}:/params.yaml:ro
    - state:/state
  command: [ros2, launch, litter_bringup, auv.launch.py, "params_file:=/params.yaml"]

services:
  cpu:
    <<: *litter
    image: litter:cpu
    profiles: [cpu]
    build: {context: .., dockerfile: docker/Dockerfile, target: cpu}
  cuda:
    <<: *litter
    image: litter:cuda
    profiles: [cuda]
    build: {context: .., dockerfile: docker/Dockerfile, target: cuda}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]
  jetson:
    <<: *litter
    image: litter:jetson
    profiles: [jetson]
    build: {context: .., dockerfile: docker/Dockerfile.jetson}
    runtime: nvidia

volumes:
  state:  # logs, and the marks that survive a restart
