"""Steering a replay."""

import math
from pathlib import Path

import pytest

from bdpi_agent.bags.playback import Playback
from helpers.processes import wait_for

RUN = str(Path(__file__).parents[1] / "agent" / "format_2")


class Player(Playback):
    def __init__(self):
        self.now = 0.0
        super().__init__(RUN, lambda *_: True, lambda: self.now)

    def play(self, seconds):
        self.now += seconds
        return [(topic.name, data) for _ in range(20) for topic, data in self.due()]


def test_a_seek_gives_what_playing_up_to_there_would_have_left():
    straight, sought = Player(), Player()
    newest = dict(straight.play(straight.duration / 2))
    for before in (0, straight.duration):  # forwards, and then back from the end
        sought.play(before)
        sought.seek(straight.duration / 2)
        assert dict(sought.play(0)) == newest
        assert sought.passed == straight.passed
    assert sought.play(1) == straight.play(1) != []


def test_a_pause_holds_and_nonsense_is_ignored():
    player = Player()
    player.play(1)
    for speed in (0, -1, math.nan, math.inf):
        player.set_speed(speed)
    player.seek(math.nan)
    assert (player.play(5), player.position) == ([], 1)
    player.set_speed(2)
    assert player.play(1) and player.position == 3
    player.seek(1e300)
    assert player.play(0) and player.ended and player.position == player.duration


def test_a_replay_waits_at_its_end_for_whoever_may_seek(processes, probe):
    from std_msgs.msg import Float64, Float64MultiArray

    positions = probe.watch(Float64MultiArray, "/replay/position")
    command = processes.bdpi("replay", RUN, "--speed", 0.01, "--delay", 0)
    seek, speed = (probe.publisher(Float64, f"/replay/{name}") for name in ("seek", "speed"))
    speed.publish(Float64(data=0.0))
    seek.publish(Float64(data=1e6))
    wait_for(lambda: "played" in command.out)
    seen = len(positions)
    wait_for(lambda: len(positions) > seen + 6)
    assert positions[-1].data[:2].tolist() == [pytest.approx(Player().duration)] * 2
    seek.publish(Float64(data=2.0))
    wait_for(lambda: positions[-1].data[0] == 2)
    probe.run(lambda: probe.node.destroy_publisher(seek))
    speed.publish(Float64(data=100.0))
    command.ends_with(0)
