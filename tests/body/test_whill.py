"""The serial protocol, against the maker's SDK and against a bad line."""

import math
import os
import termios
import threading
import time
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from whill import ComWHILL

from helpers.processes import wait_for
from table_robot.bases import whill
from table_robot.bases.profile import load_base
from table_robot.bases.whill_port import Port
from table_robot.options import RehearsalOptions
from table_sim.rehearsal.arena import RehearsedArena
from table_sim.rehearsal.chair import Chair


@pytest.fixture
def base():
    options = RehearsalOptions(base="whill", drift=0)
    return RehearsedArena(*load_base(options), options, 0)


def run(base, chair, periods):
    for _ in range(periods):
        chair.listen()
        for report in base.advance():
            chair.tell(report)


def test_the_makers_sdk_drives_and_reads_the_rehearsed_chair(base):
    with closing(Chair(base, 0.496, simulated_time=True)) as chair:
        sdk, angles = ComWHILL(chair.device, timeout=1), []
        sdk.register_callback(
            "data_set_1", lambda: angles.append((sdk.right_motor["angle"], sdk.left_motor["angle"]))
        )
        sdk.start_data_stream(20)
        run(base, chair, 1)
        for _ in range(20):
            sdk.send_velocity(180, 100)  # 0.2 m/s, and to the right
            run(base, chair, 5)
            time.sleep(0.005)
            sdk.refresh()
        assert base.world.read()[3:5] == pytest.approx((0.2, -100 / 446.4), rel=0.02)
        speeds = np.diff(np.unwrap(angles[-40:], axis=0), axis=0).mean(0) * 0.1325 / 0.02
        assert speeds == pytest.approx([0.2 - 0.0556, -(0.2 + 0.0556)], rel=0.03)
        assert not chair.rider_has_joystick
        run(base, chair, 20)
        assert base.velocity == (0, 0)
        sdk.release_joystick()
        run(base, chair, 2)
        assert chair.rider_has_joystick


def test_a_state_is_read_as_the_makers_sdk_reads_it():
    host, chair = os.openpty()
    sdk, rng = ComWHILL(os.ttyname(chair), timeout=1), np.random.default_rng(0)
    for _ in range(20):
        payload = b"\x01" + rng.bytes(whill.STATE.size - 1)
        os.write(host, whill.frame(payload))
        while not sdk.refresh():
            time.sleep(0.001)
        _, right, left, power, error = whill.STATE.unpack(payload)
        theirs = sdk.right_motor["angle"], sdk.left_motor["angle"], sdk.power_status, sdk.error_code
        assert (right * whill.ANGLE_UNIT, left * whill.ANGLE_UNIT, power, error) == theirs


def test_commands_are_clamped_and_the_line_is_8n2():
    host, chair = os.openpty()
    with closing(Port(os.ttyname(chair))) as port:
        port.send(-100, -100)
        assert os.read(host, 100) == bytes.fromhex("af 07 08 00 fe0c 02ee be")
        assert termios.tcgetattr(chair)[2] & termios.CSTOPB


@given(st.integers(0, 2**32))
def test_frames_survive_noise_and_any_splitting(seed):
    rng, stream, sent = np.random.default_rng(seed), b"", []
    for number in range(20):
        sent.append(whill.STATE.pack(1, number, 0xAF - 256, 1, 0xAF))
        broken = whill.frame(sent[-1])[: rng.integers(0, 32)]
        stream += rng.bytes(rng.integers(0, 40)) + broken + whill.frame(sent[-1])
    frames, cuts = whill.Frames(whill.STATE.size), sorted(rng.integers(len(stream), size=50))
    parts = [stream[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    got = [payload for part in parts for payload in frames.feed(part)]
    assert got == list(whill.Frames(whill.STATE.size).feed(stream))
    assert len(set(got) & set(sent)) >= 17  # noise passes a one-byte check now and then


def test_wheel_angles_wrap_and_an_impossible_change_is_no_speed():
    odometry = whill.WheelOdometry(0.496, 0.02)
    for turn in np.arange(0, 20, 0.04):
        angle = round(math.remainder(3 + turn, math.tau) * 1000)
        sample = odometry.add(angle, -angle)
    assert (*sample.pose, sample.linear) == pytest.approx((turn * 0.1325, 0, 0, 0.265), abs=0.005)
    assert odometry.add(angle + 2000, -angle).linear < 0.27


def test_the_link_outlasts_an_error_and_unplugging(base, tmp_path):
    chair = Chair(base, 0.496, tmp_path / "port", simulated_time=True)
    link = whill.Whill(str(tmp_path / "port"), 0.496, 50, lambda seconds: chair.wait(seconds))

    def exchange():
        link.read(base.world.now())
        run(base, chair, 30)
        time.sleep(0.01)
        return link.read(base.world.now())

    assert exchange()
    chair.error = 7
    assert exchange()
    assert "error 7" in str(link.fault)
    chair.close()
    link.send(0.1, 0)
    assert not link.read(1e3)
    assert "gone" in str(link.fault)
    with closing(Chair(base, 0.496, tmp_path / "port", simulated_time=True)) as chair:
        link.read(2e3)
        assert exchange()
        assert link.fault is None
        link.close()


@pytest.fixture
def chair(base):
    with closing(Chair(base, 0.496, simulated_time=True)) as made:
        made.listen()
        yield made


@pytest.mark.parametrize(("pause", "obeyed"), [(0.00004, False), (0.004, False), (0.0047, True)])
def test_the_chair_needs_2_ms_after_the_last_byte_of_a_command(chair, pause, obeyed):
    sdk = ComWHILL(chair.device)
    sdk.send_velocity(0, 0)  # 2.6 ms on the line
    chair.wait(pause)
    sdk.release_joystick()
    chair.listen()
    assert chair.rider_has_joystick == obeyed


@pytest.mark.parametrize(("pause", "obeyed"), [(0.004, True), (0.006, False)])
def test_the_chair_drops_a_command_with_a_pause_of_5_ms_in_it(chair, pause, obeyed):
    line, command = ComWHILL(chair.device).com, whill.frame(bytes([8, 0, 0, 0, 0, 0]))
    line.write(command[:4])
    chair.wait(pause)
    line.write(command[4:])
    chair.listen()
    assert chair.rider_has_joystick != obeyed


def test_every_command_leaves_the_gap_so_the_rider_gets_the_joystick_back(chair):
    with closing(whill.Whill(chair.device, 0.496, 50, chair.wait)) as link:
        link.read(0.0)
        link.send(0.1, 0)
        link.send(0, 0)
        chair.listen()
        assert (chair.rider_has_joystick, chair.receiver.ignored) == (True, 0)


def test_in_real_time_the_chair_ignores_a_host_that_does_not_pause(base):
    with closing(Chair(base, 0.496)) as chair, closing(Port(chair.device, lambda _: None)) as port:
        wait_for(lambda: port.send(0, 0) or port.send(0.1, 0) or chair.receiver.ignored)


def test_two_hosts_on_one_line_leave_each_other_the_gap(base):
    def host():
        with closing(Port(chair.device)) as port:
            for _ in range(20):
                port.send(0.1, 0)
                time.sleep(0.007)

    with closing(Chair(base, 0.496)) as chair:
        hosts = [threading.Thread(target=host) for _ in range(2)]
        for act in ("start", "join"):
            for each in hosts:
                getattr(each, act)()
        assert not chair.receiver.ignored
