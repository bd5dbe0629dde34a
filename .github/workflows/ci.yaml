name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  standalone:
    name: Checks and tests, with ROS 2 as wheels
    runs-on: ubuntu-24.04
    container:
      image: python:3.11-bookworm
      options: --shm-size 2g  # each node's DDS segment is as large as Docker's default of 64 MB
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run

  jazzy:
    name: Launch tests, on ROS 2 Jazzy
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: docker build -f docker/Dockerfile --target cpu -t litter:cpu .
      - run: docker run --shm-size 2g litter:cpu ./litter test tests/bringup
