rosbag2_bagfile_information:
  version: 5
  storage_identifier: mcap
  duration:
    nanoseconds: 9160000289
  starting_time:
    nanoseconds_since_epoch: 1799172434504507913
  message_count: 290
  topics_with_message_count:
  - topic_metadata:
      name: /sim/task
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 16\n  reliability: 1\n  durability:
        1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n    sec: 9223372036\n
        \   nsec: 854775807\n  liveliness: 1\n  avoid_ros_namespace_conventions: false\n"
    message_count: 1
  - topic_metadata:
      name: /sim/motion/odom
      type: nav_msgs/msg/Odometry
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 16\n  reliability: 1\n  durability:
        1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n    sec: 9223372036\n
        \   nsec: 854775807\n  liveliness: 1\n  avoid_ros_namespace_conventions: false\n"
    message_count: 78
  - topic_metadata:
      name: /sim/motion/result
      type: diagnostic_msgs/msg/DiagnosticArray
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 16\n  reliability: 1\n  durability:
        1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n    sec: 9223372036\n
        \   nsec: 854775807\n  liveliness: 1\n  avoid_ros_namespace_conventions: false\n"
    message_count: 78
  - topic_metadata:
      name: /sim/motion/command
      type: std_msgs/msg/Int64MultiArray
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 16\n  reliability: 1\n  durability:
        2\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n    sec: 9223372036\n
        \   nsec: 854775807\n  liveliness: 1\n  avoid_ros_namespace_conventions: false\n"
    message_count: 73
  - topic_metadata:
      name: /sim/odom
      type: nav_msgs/msg/Odometry
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 16\n  reliability: 1\n  durability:
        2\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n    sec: 9223372036\n
        \   nsec: 854775807\n  liveliness: 1\n  avoid_ros_namespace_conventions: false\n"
    message_count: 60
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - bag_0.mcap
  files:
  - path: bag_0.mcap
    duration:
      nanoseconds: 9160000289
    starting_time:
      nanoseconds_since_epoch: 1799172434504507913
    message_count: 290
