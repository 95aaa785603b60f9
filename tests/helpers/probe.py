"""A real node in the test's own process, to watch and poke the product's nodes."""

import threading

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile
from std_srvs.srv import Trigger

from helpers.processes import wait_for
from table_robot.protocol import contract, messages

DEEP = QoSProfile(depth=1000, durability=messages.LATCHED.durability)


class Probe:
    def __init__(self, domain, name="probe", namespace=None):
        self._context = rclpy.Context()
        self._context.init(args=[], domain_id=domain, initialize_logging=False)
        self.node = rclpy.create_node(
            name, namespace=namespace, context=self._context, enable_rosout=False
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._spinning = True
        self._thread = threading.Thread(target=self._spin)
        self._thread.start()

    def _spin(self):
        while self._spinning:
            self._executor.spin_once(timeout_sec=0.02)

    def watch(self, kind, topic, qos=messages.RELIABLE):
        seen = []
        self.node.create_subscription(kind, topic, seen.append, qos)
        return seen

    def results(self, namespace):
        """The body's results by id, in order of arrival."""
        pairing, results = contract.ResultPairing(), {}
        for kind, topic, add in (
            (
                Odometry,
                contract.MOTION_ODOM,
                lambda m: pairing.add_pose(
                    contract.nanoseconds(m), contract.read_pose(m.pose.pose)
                ),
            ),
            (DiagnosticArray, contract.MOTION_RESULT, pairing.add_result),
        ):

            def take(message, add=add):
                if result := add(message):
                    results[result.step_id] = result

            self.node.create_subscription(kind, f"/{namespace}/{topic}", take, DEEP)
        return results

    def publisher(self, kind, topic):
        publisher = self.node.create_publisher(kind, topic, messages.RELIABLE)
        wait_for(publisher.get_subscription_count)
        return publisher

    def repeat(self, publisher, make, period=0.03):
        """Publish what `make` returns, unless that is None, until the timer is cancelled."""
        return self.node.create_timer(
            period, lambda: (message := make()) is not None and publisher.publish(message)
        )

    def run(self, act):
        """Call this on the node's own thread, and return what it returns."""
        task = self._executor.create_task(act)
        wait_for(task.done)
        return task.result()

    def call(self, service):
        client = self.node.create_client(Trigger, service)
        wait_for(client.service_is_ready)
        for _ in range(30):  # a server that was killed seems ready for a while
            future, answered = client.call_async(Trigger.Request()), threading.Event()
            future.add_done_callback(lambda _, answered=answered: answered.set())
            if answered.wait(1):
                return future.result()
        raise AssertionError(f"no answer from {service}")

    def close(self):
        self._spinning = False
        self._thread.join()
        self.node.destroy_node()
        self._context.shutdown()


def statuses(diagnostics, name):
    """The named values of each status that a node has published."""
    return [
        {pair.key: pair.value for pair in status.values}
        for message in list(diagnostics)
        for status in message.status
        if status.name == name
    ]
