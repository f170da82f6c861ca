"""Real Chromium for the pages' tests. Import both fixtures where a test needs `page`.

It is the headless shell, in which a new tab costs a tenth of what it does in the whole browser.
"""

import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.needs import TIMEOUT, unavailable

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
ON_AIR = ".graphic:not(.leaving)"
"""After a slow answer, an overlay's graphic enters again while its twin is still leaving."""


# Not for the session: while Playwright runs, it holds this thread's event loop.
@pytest.fixture(scope="module")
def browser():
    name = os.environ.get("BACKCOURT_TEST_CHROMIUM", "chromium-headless-shell")
    if (program := shutil.which(name)) is None:
        unavailable(f"no {name} on PATH; BACKCOURT_TEST_CHROMIUM can name another program")
    expect.set_options(timeout=TIMEOUT * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OFFLINE)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A new tab. A script error, or an attempt to reach another host, fails the test."""
    faults = []

    def stays_here(request):
        if urlsplit(request.url).hostname not in ("127.0.0.1", None):  # a file has none
            faults.append(request.url)

    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(TIMEOUT * 1000)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", stays_here)
        page.on("websocket", stays_here)
        yield page
    assert faults == []
