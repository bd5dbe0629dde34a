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
    container: python:3.11-bookworm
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
