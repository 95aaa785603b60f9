"""Someone at a shell, who presses the emergency stop of any driver in sight, and says what happens.

Run as a program, since a process can have only one set of discovery settings. Its arguments are
further topics, and it waits until each has a subscriber.
"""

import sys

import rclpy
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

if __name__ == "__main__":
    rclpy.init()
    node = rclpy.create_node("shell")
    estop = node.create_publisher(Bool, "/robot/estop", 1)
    arm = node.create_client(Trigger, "/robot/arm")
    print("looking", flush=True)
    while not (estop.get_subscription_count() and all(map(node.count_subscribers, sys.argv[1:]))):
        if others := set(node.get_node_names()) - {"shell"}:
            print("sees", *others, flush=True)
        rclpy.spin_once(node, timeout_sec=0.1)
    print("sees estop", flush=True)
    said = ""
    while not said.startswith("estop"):
        estop.publish(Bool(data=True))
        rclpy.spin_once(node, timeout_sec=0.1)
        answer = arm.call_async(Trigger.Request())
        rclpy.spin_until_future_complete(node, answer, timeout_sec=1)
        said = answer.result().message if answer.done() else ""
    print(said)
    rclpy.shutdown()
