# TurtleBot4: a Create 3 with a tower, which takes TwistStamped from Jazzy on.
extends: create3
limits: {radius: 0.175}
# The scanner is turned a quarter to the left, and stands among the tower's posts.
scan: {topic: /scan, x: -0.04, yaw: 1.5708, min_range: 0.164}
rehearsal: {stamped: true}
