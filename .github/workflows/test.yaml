name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  container:
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy, lyrical]
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      DISTRO: ${{ matrix.distro }}
    steps:
      - uses: actions/checkout@v7
      - name: Build the image that users get
        run: docker build --file docker/Dockerfile --tag bdpi-demo --build-arg "ROS_DISTRO=$DISTRO" .
      - name: Simulate in it
        run: >-
          docker run --rm --init bdpi-demo
          ros2 launch bdpi_agent table_sim.launch.py model:=table no_learn:=true steps:=200
      - name: Build the image with every extra
        run: >-
          docker build --file docker/Dockerfile --tag bdpi
          --build-arg "ROS_DISTRO=$DISTRO" --build-arg CONTENT=full .
      - name: Test in it
        run: docker run --rm --init --shm-size 1g bdpi make --directory /opt/bdpi test
