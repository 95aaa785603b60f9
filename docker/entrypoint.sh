#!/usr/bin/env bash
# Runs a command in what build.sh has made. The workspace brings its ROS 2 with it.
set -e
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=/dev/null
source "$root/ros2_ws/install/setup.bash"
export PATH="$root/.venv/bin:$PATH"
exec "$@"
