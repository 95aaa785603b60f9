"""Driving a bench by hand."""

import numpy as np

LEFT, FORWARD = 0, 2


def step(bench, action):
    bench.body.command(action, bench.body.step_id)
    return bench.settle()


def in_mid_step(bench):
    bench.body.command(FORWARD, bench.body.step_id)
    bench.wait(0.05)
    assert bench.sent != (0, 0)
    return bench


def assert_stopped(bench, reason, within=0.3):
    bench.wait(within)
    assert (bench.body.fault.reason, bench.sent) == (reason, (0, 0))
    bench.wait(0.4)
    pose = bench.true_pose
    bench.body.command(FORWARD, None)
    bench.wait(0.5)
    assert np.abs(bench.true_pose.seen_from(pose)).max() < 5e-4
