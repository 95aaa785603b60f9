ARG ROS_DISTRO=jazzy
FROM ros:${ROS_DISTRO}-ros-base

# `full` adds PyTorch, the other extras and the test tools. Of those, Box2D is compiled with swig
# where it has no wheel, as on arm64 and Lyrical. Cyclone DDS is for robots that are set up with it.
# The packages' versions differ between the distributions, so they cannot be pinned.
ARG CONTENT=demo
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends g++ make python3-dev python3-venv \
        "ros-${ROS_DISTRO}-rmw-cyclonedds-cpp" \
    && if [ "${CONTENT}" = full ]; then apt-get install --yes --no-install-recommends swig; fi \
    && rm -rf /var/lib/apt/lists/*

# Newer Ubuntu images already have a user 1000.
ARG UID=1000
RUN useradd --no-log-init --non-unique --uid "${UID}" --create-home robot \
    && install --directory --owner robot /opt/bdpi /home/robot/runs

COPY --chown=robot . /opt/bdpi
USER ${UID}
ENV HOME=/home/robot PIP_NO_CACHE_DIR=1
RUN /opt/bdpi/docker/build.sh "${CONTENT}"

WORKDIR /home/robot
# The kernels are compiled for the processor that runs them, and kept with the runs.
ENV NUMBA_CACHE_DIR=/home/robot/runs/.kernels
# Taught docks, what is learnt in service and where the robot was left must outlast the container.
ENV XDG_STATE_HOME=/home/robot/runs/.state
ENTRYPOINT ["/opt/bdpi/docker/entrypoint.sh"]
CMD ["ros2", "launch", "bdpi_agent", "table_sim.launch.py"]
