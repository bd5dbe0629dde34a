# litter on ROS 2 Jazzy, with its default models baked in. From the repository's root:
#   docker build -f docker/Dockerfile --target cpu -t litter:cpu .
#   docker build -f docker/Dockerfile --target cuda -t litter:cuda .
FROM ros:jazzy AS base
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
ENV LITTER_CACHE=/opt/litter-models/prepared HF_HOME=/opt/litter-models/hub PIP_NO_CACHE_DIR=1
WORKDIR /opt/litter
COPY . .
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3-dev python3-venv \
    && rosdep update --rosdistro jazzy \
    && rosdep install --from-paths src --ignore-src --default-yes --skip-keys rviz2 \
    && rm -rf /var/lib/apt/lists/*
ENTRYPOINT ["/opt/litter/docker/entrypoint.sh"]
CMD ["ros2", "launch", "litter_bringup", "auv.launch.py"]

FROM base AS cuda
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility
# PyPI's torch brings its own CUDA. A build has no GPU, so `torch` fetches the weights for it.
RUN . /opt/ros/jazzy/setup.bash \
    && ./litter install device:=torch \
    && mkdir -p /state \
    && chmod -R a+rwX /state /opt/litter-models

FROM base AS cpu
RUN . /opt/ros/jazzy/setup.bash \
    && PIP_EXTRA_INDEX_URL=https://download.pytorch.org/whl/cpu ./litter install \
    && mkdir -p /state \
    && chmod -R a+rwX /state /opt/litter-models
