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
    timeout-minutes: 60
    env:
      DISTRO: ${{ matrix.distro }}
    steps:
      - uses: actions/checkout@v4
      - name: Build the image
        run: >-
          docker build --file docker/Dockerfile --tag bdpi
          --build-arg "ROS_DISTRO=$DISTRO" --build-arg CONTENT=full .
      - name: Test in it
        run: docker run --rm --init --shm-size 1g bdpi make --directory /opt/bdpi test
