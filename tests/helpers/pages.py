"""Using the console's page as a person does."""

import re

from playwright.sync_api import expect


def shows(page, title, **waiting):
    """Wait for this status."""
    expect(page.locator("#status-title")).to_have_text(re.compile(title), **waiting)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def robot_at(page):
    """Where the robot is drawn, in metres."""
    expect(robot := page.locator("#robot")).to_be_visible()
    return tuple(map(float, re.findall(r"[-\d.e]+(?=[ )])", robot.get_attribute("transform"))[:2]))


def drag(page, start, end):
    """With the mouse, between two points of the map. It is not let go."""
    on_screen = """([x, y]) => {
        const at = new DOMPoint(x, y).matrixTransform(metres.getScreenCTM());
        return [at.x, at.y];
    }"""
    page.mouse.move(*page.evaluate(on_screen, list(start)))
    page.mouse.down()
    page.mouse.move(*page.evaluate(on_screen, list(end)), steps=2)


def until_drawn(page, check):
    """Wait until `check` holds, which may look at the page."""
    for _ in range(1200):
        if check():
            return
        page.wait_for_timeout(100)
    raise AssertionError("waited in vain")
