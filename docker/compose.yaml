name: bdpi

x-common: &common
  build:
    context: ..
    dockerfile: docker/Dockerfile
    args:
      ROS_DISTRO: ${ROS_DISTRO:-jazzy}
      UID: ${BDPI_UID:-1000}
  image: bdpi:${ROS_DISTRO:-jazzy}
  init: true
  stop_signal: SIGINT
  stop_grace_period: 40s
  volumes:
    # Docker would create a missing folder as root, and the image's user could not write to it.
    - {type: bind, source: ../runs, target: /home/robot/runs, bind: {create_host_path: false}}

# How ROS finds other nodes. Each is passed on only if your shell sets it. A file that one of them
# names has to be in runs/, and its path has to be the one inside the container.
x-discovery: &discovery
  - CYCLONEDDS_URI
  - FASTDDS_BUILTIN_TRANSPORTS
  - FASTDDS_DEFAULT_PROFILES_FILE
  - FASTRTPS_DEFAULT_PROFILES_FILE
  - RMW_IMPLEMENTATION
  - ROS2_EASY_MODE
  - ROS_AUTOMATIC_DISCOVERY_RANGE
  - ROS_DISCOVERY_SERVER
  - ROS_DOMAIN_ID
  - ROS_LOCALHOST_ONLY
  - ROS_STATIC_PEERS

services:
  sim:
    <<: *common
    command: [bdpi, sim]

  # It has a profile, so that `up` alone never starts a real robot. It also starts disarmed.
  robot:
    <<: *common
    profiles: [robot]
    command: [bdpi, robot, --base, "${BDPI_BASE:-turtlebot3}"]
    network_mode: host
    ipc: host
    devices: ["${BDPI_PORT:-/dev/null}:/dev/ttyUSB0"]
    group_add: [dialout]
    environment: *discovery

  replay:
    <<: *common
    profiles: [replay]
    command: [bdpi, replay, "${BDPI_BAG:-runs/first}"]
    network_mode: host
    ipc: host
    environment: *discovery
