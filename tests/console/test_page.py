"""The page in Chromium, against the real nodes, in an arena."""

import math
import re
import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

pytest.importorskip("rclpy")
pytest.importorskip("playwright")

from playwright.sync_api import expect
from std_msgs.msg import Int64MultiArray, String

from bdpi_agent.bags.contents import read_bag
from helpers.pages import button, drag, robot_at, shows, until_drawn
from helpers.processes import wait_for
from helpers.rig import Rig
from helpers.states import watch_state
from table_robot.protocol.contract import NO_ACTION
from table_robot.task.file import Outcome

LEFT, FORWARD = 0, 2
RUN = Path(__file__).parents[1] / "agent" / "format_2"
PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}


def test_a_run_is_watched_steered_and_stopped_across_a_lost_connection(processes, probe, visit):
    command = processes.bdpi("sim", "--console", "--model", "table", "--no-learn", "--no-record")
    page, state = visit(command), watch_state(probe, "sim")
    expect(page.locator("#docked")).to_have_text("Docked 100%")
    expect(page.locator("#curve .unaided_rate")).to_be_attached()
    button(page, "Pause").click()
    shows(page, "Paused")
    shares = page.locator("#actions td:last-child").all_inner_texts()
    assert len(shares) == 3 and 98 <= sum(int(share[:-1]) for share in shares) <= 102
    assert re.search(r"\d (s|min)", page.inner_text("#robot-time"))
    assert page.locator("#path path").first.get_attribute("d")

    results = probe.results("sim")
    drag(page, robot_at(page), (0.3, 0.7))
    page.mouse.up()
    wait_for(lambda: starts_near(results, (0.3, 0.7)) and state().pace == 1)
    button(page, "4×").click()
    wait_for(lambda: state().pace == 4)

    page.keyboard.press("Space")  # the focus is on another button
    shows(page, "Stopped")
    wait_for(lambda: not state().armed)

    children = psutil.Process(command.pid).children()
    (console,) = (each for each in children if "console.node" in each.cmdline()[2])
    console.suspend()
    shows(page, "Connection lost")
    known = len(results)
    assert probe.call("/sim/arm").success
    wait_for(lambda: len(results) > known + 20)  # control goes on without it
    page.wait_for_event("websocket")  # the page gives the old connection up
    console.resume()
    shows(page, "Following its policy")
    button(page, "Stop").click()
    wait_for(lambda: not state().armed)
    button(page, "Arm").click()
    wait_for(lambda: state().armed)

    command.signal_all(signal.SIGINT)
    shows(page, "The run has ended")
    command.ends_with(0)


def starts_near(results, place):
    def is_start(result):
        return result.outcome is Outcome.START and math.dist(result.pose[:2], place) < 0.02

    return any(map(is_start, list(results.values())))


def test_keys_and_fingers_drive_only_while_their_page_lives(processes, probe, visit):
    processes.node("simulator", task="floor", pace=1)
    console = processes.node("console")
    commands = probe.watch(Int64MultiArray, "/sim/motion/command")
    results, state, page = probe.results("sim"), watch_state(probe, "sim"), visit(console)

    def sends(action):
        wait_for(lambda: commands and list(commands[-1].data) == [action])

    button(page, "Take over").click()
    probe.publisher(String, "/sim/agent/state").publish(String(data="[no JSON"))
    page.keyboard.down("ArrowLeft")
    wait_for(lambda: any((r.by, r.action) == ("person", LEFT) for r in list(results.values())))
    page.keyboard.up("ArrowLeft")
    sends(NO_ACTION)

    page.keyboard.down("w")
    sends(FORWARD)
    debugger = page.context.new_cdp_session(page)
    debugger.send("Debugger.enable")
    debugger.send("Debugger.pause")  # it hangs
    sends(NO_ACTION)
    page.close()
    assert_another_site_is_refused(page.context.new_page(), page.url)
    assert state().armed

    phone = visit(console, **PHONE)
    button(phone, "Take over").tap()
    box = button(phone, "Forwards").bounding_box()
    touch = {"type": "touchStart", "touchPoints": [{"x": box["x"] + 9, "y": box["y"] + 9}]}
    assert phone.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    expect(button(phone, "Stop")).to_be_in_viewport(ratio=1)
    phone.context.new_cdp_session(phone).send("Input.dispatchTouchEvent", touch)
    sends(FORWARD)
    phone.close()
    sends(NO_ACTION)
    assert console.poll() is None


def assert_another_site_is_refused(site, address):
    """Even one on this computer that has learnt the secret."""
    with ThreadingHTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever).start()
        site.goto(f"http://127.0.0.1:{server.server_port}/")  # an error page will do
        server.shutdown()
    attempt = """async (address) => {
        await fetch(`${address}stop`, { method: "POST", mode: "no-cors" }).catch(() => null);
        const socket = new WebSocket(`${address.replace("http", "ws")}stream`);
        return new Promise((end) => (socket.onopen = socket.onerror = ({ type }) => end(type)));
    }"""
    assert site.evaluate(attempt, address) == "error"


def test_a_robot_is_homed_armed_and_stopped(processes, probe, visit):
    rig = Rig(processes, probe)
    page = visit(processes.node("console", "robot"))
    expect(page.locator("#hint")).to_contain_text("press Home")

    button(page, "Arm").click()
    expect(page.locator("#notice")).not_to_be_empty()  # the reason why not
    button(page, "Take over").click()

    def drives():
        """A busy computer may stop the driver, as it should."""
        page.keyboard.up("ArrowUp")
        for verb in ("home", "arm") if rig.reason else ():
            page.locator(f"#arming [value={verb}]").dispatch_event("click")
            page.wait_for_timeout(300)
        page.keyboard.down("ArrowUp")
        page.wait_for_timeout(500)
        return rig.speed > 0.05

    until_drawn(page, drives)
    rig.seconds_to_stop(lambda: page.keyboard.press("Space"))
    wait_for(lambda: rig.reason == "disarmed")


def test_a_replay_is_scrubbed_both_ways(processes, visit):
    command = processes.bdpi("replay", RUN, "--console", "--speed", 100, "--delay", 0)
    page, poses = visit(command), read_bag(RUN).track.poses
    shows(page, "End of the recording")
    until_drawn(page, lambda: math.dist(robot_at(page), poses[-1, :2]) < 1e-3)
    button(page, "Stop").click()
    expect(page.locator("#pace [aria-pressed=true]")).to_have_count(0)
    page.get_by_label("Time").fill("0.2")
    shows(page, "Paused")
    until_drawn(page, lambda: math.dist(robot_at(page), poses[0, :2]) < 0.004)
    assert math.dist(poses[0, :2], poses[-1, :2]) > 0.008
    button(page, "Play").click()
    shows(page, "End of the recording")
