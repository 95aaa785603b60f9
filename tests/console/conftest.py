import pytest

from helpers.processes import wait_for

PATIENCE = 120_000  # ms


@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("rclpy")
    playwright = pytest.importorskip("playwright.sync_api")
    from browser import CHROMIUM, chromium

    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    playwright.expect.set_options(timeout=PATIENCE)
    with chromium() as made:
        yield made


@pytest.fixture
def visit(browser):
    """Open a process's console. No script on it may fail, nor ask another server for anything."""
    from browser import ADDRESS

    contexts, faults = [], []

    def visit(process, **device):
        address = wait_for(lambda: ADDRESS.search(process.out))[1]
        contexts.append(browser.new_context(**{"viewport": {"width": 900, "height": 600}} | device))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda r: r.url.startswith(address) or faults.append(r.url))
        page.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults
