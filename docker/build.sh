#!/usr/bin/env bash
# Sets up .venv and builds the workspace with it. The argument is `demo` or `full`, as in the Makefile.
set -eo pipefail
cd "$(dirname "$0")/.."
if [ -n "$ROS_DISTRO" ]; then
  # shellcheck source=/dev/null
  source "/opt/ros/$ROS_DISTRO/setup.bash"
fi
make ".venv/.${1:-demo}"
# This setuptools takes whichever `packaging` it finds, and fails with the 21.3 of Ubuntu 22.04.
.venv/bin/pip install --quiet 'setuptools>=77.0.3,<80' 'packaging>=24.2' colcon-common-extensions
python=$PWD/.venv/bin/python # from 3.14 on, Python warns of a path with ".." in it
cd ros2_ws
"$python" -m colcon build
