"""A real browser, and a server for it to talk to."""

import shutil
import threading
from functools import cache

import pytest

from tests.web.support import Tab
from warboard.web.server import listen

SCREENS = {"laptop": (1366, 768), "tablet": (768, 1024), "phone": (390, 844)}
BROWSERS = "chromium", "chromium-browser", "google-chrome", "chrome"
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-first-run",
    "--no-proxy-server",
]


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        pytest.skip("needs Chromium or Chrome on the PATH")
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture(scope="module")
def window(browser):
    """By screen. A new one for each test would cost more than most of the tests do."""

    @cache
    def opened(screen):
        width, height = SCREENS[screen]
        size = {"width": width, "height": height}
        context = browser.new_context(viewport=size, has_touch=screen != "laptop")
        context.set_default_timeout(60_000)
        return context.new_page()

    return opened


@pytest.fixture(params=SCREENS)
def screen(request):
    """A test may keep to some of them by parametrising this."""
    return request.param


@pytest.fixture
def tab(window, serve, screen, tmp_path):
    """An error in its scripts fails the test."""
    page, errors = window(screen), []

    def note(error):
        errors.append(error)

    page.on("pageerror", note)
    yield Tab(page, serve, touch=screen != "laptop", folder=tmp_path)
    page.goto("about:blank")
    page.remove_listener("pageerror", note)
    assert errors == []


@pytest.fixture
def serve():
    """Serves a session on a free loopback port, and returns its address."""
    servers = []

    def start(session):
        server = listen(session)
        thread = threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True)
        thread.start()
        servers.append((server, thread))
        return f"http://127.0.0.1:{server.port}/"

    def stop():
        while servers:
            server, thread = servers.pop()
            server.shutdown()
            thread.join()  # it closes the socket, which frees the port

    start.stop = stop
    yield start
    stop()
