"""The shipped nginx configuration before a real server. Only its paths and ports are changed."""

import ssl
import subprocess
from contextlib import suppress
from http.client import HTTPSConnection
from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from backcourt_models.records import MatchStart, Team
from tests.browser import browser
from tests.deploy.compose import ROOT, need, tool
from tests.needs import TIMEOUT
from tests.ports import spare_port
from tests.stream.api.club import TOKENS, serve
from tests.stream.processes import eventually

__all__ = ["browser"]

TOKEN = quote(TOKENS.broadcast)


class Proxy:
    def __init__(self, folder):
        self.folder, self.port = folder, spare_port()
        self.url = f"https://127.0.0.1:{self.port}"
        new = (
            "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=club"
        )
        tool("openssl", *new.split(), "-addext", "subjectAltName=IP:127.0.0.1", cwd=folder)
        self.tls = ssl.create_default_context(cafile=folder / "certificate.pem")

    def start(self, server_url):
        site = (ROOT / "deploy/nginx/backcourt.conf").read_text()
        site = site.replace("listen 8443", f"listen 127.0.0.1:{self.port}")
        site = site.replace("http://127.0.0.1:8765", server_url)
        for path in "/etc/backcourt", "/var/log/nginx":
            site = site.replace(path, str(self.folder))
        kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        main = "daemon off; master_process off; pid pid; events {}"
        (file := self.folder / "nginx.conf").write_text(
            f"{main} http {{access_log off; {paths}\n{site}}}"
        )
        return subprocess.Popen([need("nginx"), "-p", self.folder, "-c", file])

    def get(self, path):
        """One request, so that a redirect is seen and not followed."""
        connection = HTTPSConnection("127.0.0.1", self.port, timeout=TIMEOUT, context=self.tls)
        with suppress(ConnectionRefusedError):
            connection.request("GET", path, headers={"Connection": "close"})
            with connection.getresponse() as response:
                return response
        return None


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    proxy = Proxy(tmp_path_factory.mktemp("nginx"))
    with serve(None, access=TOKENS, compile_first=False) as club, proxy.start(club.url) as nginx:
        try:
            eventually(lambda: nginx.poll() is not None or proxy.get("/healthz"))
            club.send([MatchStart(match="m", teams=(Team("a", "Alpha"), Team("b", "Beta")))])
            yield proxy
        finally:
            nginx.terminate()


def test_nothing_is_redirected_or_cached_and_no_token_is_logged(proxy):
    for path in "overlay", "overlay/", "operator", "playbook", "matches", "overlay/main.js":
        answer = proxy.get(f"/{path}?token={TOKEN}")
        assert (answer.status, answer.headers["Cache-Control"]) == (200, "no-cache")
    assert proxy.get(f"/api/vmix/?token={TOKEN}").status == 404
    eventually(lambda: "/api/vmix/" in (proxy.folder / "backcourt.log").read_text())
    assert "token" not in (proxy.folder / "backcourt.log").read_text()


def test_the_pages_work_on_the_proxys_port_and_invite_to_it(proxy, browser):
    with browser.new_context(ignore_https_errors=True) as context:
        page = context.new_page()
        page.goto(f"{proxy.url}/overlay?token={TOKEN}")
        expect(page.locator("body")).to_have_attribute("data-state", "ready")
        page.goto(f"{proxy.url}/#token={TOKEN}")
        expect(page.locator("#home-name")).to_have_text("Alpha")
        with page.expect_response("**/api/invitation*") as answer:
            page.get_by_role("button", name="Join").click()
        assert answer.value.json()["url"] == f"{proxy.url}/#token={TOKEN}"


def test_a_page_of_another_host_is_still_refused(proxy):
    url = f"wss://127.0.0.1:{proxy.port}/feed?token={TOKEN}"
    with pytest.raises(InvalidStatus, match="403"):
        connect(
            url, ssl=proxy.tls, proxy=None, origin=f"https://localhost:{proxy.port}"
        ).__enter__()
