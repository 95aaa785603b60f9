# TurtleBot4: a Create 3 with a tower, which takes TwistStamped from Jazzy on.
extends: create3
limits: {radius: 0.175}
rehearsal: {stamped: true}
