"""The page in Chromium, against the real nodes, in a room."""

import math

import pytest

pytest.importorskip("rclpy")
pytest.importorskip("playwright")

from playwright.sync_api import expect

from helpers.pages import button, drag, robot_at, shows, until_drawn
from helpers.states import watch_state
from table_robot.task.file import load_task

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_dock_is_placed_saved_docked_at_and_left(processes, probe, visit, tmp_path):
    words = "--task", "bedroom", "--serve", "--model", "wheelchair_lidar", "--no-learn"
    page = visit(processes.bdpi("sim", "--console", *words))
    state, verdict = watch_state(probe, "sim"), page.locator("#verdict")
    shows(page, "Ready", timeout=400_000)  # a first start compiles
    button(page, "Edit map").click()
    button(page, "Add dock").click()
    page.get_by_label("Name", exact=True).fill(MARKUP)
    expect(verdict).to_contain_text(MARKUP)
    page.get_by_label("Name", exact=True).fill("window")

    x, y = (float(page.get_by_label(f"{axis} (m)").input_value()) for axis in "xy")
    drag(page, (x, y), (0.5, 2.5))
    expect(verdict).to_contain_text("does not fit at window")  # while it is still held
    page.mouse.up()
    drag(page, (0.5, 2.5), (3.0, 1.2))
    page.mouse.up()
    expect(verdict).to_have_text("The robot fits at every dock.")
    button(page, "Save as a task file").click()
    expect(page.locator("#saved")).to_contain_text("my_task.yaml")
    dock = load_task(tmp_path / "my_task.yaml").docks["window"]
    assert math.dist(dock.pose[:2], (3.0, 1.2)) < 0.04
    button(page, "Apply to this run").click()
    expect(button(page, "Dock at window")).to_be_visible()

    button(page, "Dock at window").click()
    shows(page, "Docked at window", timeout=400_000)
    assert state().docked == "window" and math.dist(robot_at(page), dock.pose[:2]) < 0.08
    assert page.locator("#scan").get_attribute("d").count("M") > 100
    expect(page.locator("#actions .chosen")).to_be_visible()

    button(page, "Undock").click()
    shows(page, "Ready")
    until_drawn(page, lambda: math.dist(robot_at(page), dock.pose[:2]) > 0.2)
    page.get_by_label("Name of the dock to teach").fill("here")
    button(page, "Teach").click()
    expect(button(page, "Dock at here")).to_be_visible()
