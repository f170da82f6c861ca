"""The workbench on the project's own server: loopback only, and closed to other sites' pages.

Streamlit's server would answer such a page by asking the internet for this machine's address.
Here their requests are refused before Streamlit sees them.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec

from prometheus_client import CollectorRegistry
from starlette.datastructures import MutableHeaders
from starlette.routing import Mount
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from backcourt_models.errors import BackcourtError
from backcourt_offline.reports.look import FLOOR, HOME, INK
from backcourt_stream.api.access import LOOPBACK
from backcourt_stream.api.http_server import hosting, listen
from backcourt_stream.runtime.health import Health
from backcourt_stream.runtime.lifetime import Service

MAX_UPLOAD_MB = 500
"""A match's export with every column is about 200 MB."""
SETTINGS = {
    "browser.gatherUsageStats": False,
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    "logger.level": "warning",
    "server.address": LOOPBACK.host,
    "server.baseUrlPath": "",
    "server.fileWatcherType": "none",
    "server.headless": True,
    "server.maxUploadSize": MAX_UPLOAD_MB,
    "theme.base": "light",
    "theme.primaryColor": HOME,
    "theme.secondaryBackgroundColor": FLOOR,
    "theme.textColor": INK,
}
"""These outrank the user's own Streamlit configuration."""
POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'"
"""Has the browser itself refuse to load anything from elsewhere."""


@asynccontextmanager
async def serving(port: int) -> AsyncIterator[Service]:
    """Serve the app. Raises BackcourtError without Streamlit, or if the port is taken."""
    if find_spec("streamlit") is None:
        raise BackcourtError("the workbench needs Streamlit: pip install 'backcourt[workbench]'")
    with listen(LOOPBACK, port) as listener:
        import streamlit
        from streamlit.web.bootstrap import load_config_options

        from backcourt_offline.assessment.workbench.app import show_workbench

        app = streamlit.App(show_workbench)
        load_config_options({**SETTINGS, "server.port": listener.getsockname()[1]})
        routes = [Mount("/", _with_policy(app))]
        server = hosting(listener, LOOPBACK, CollectorRegistry(), Health(), routes)
        async with app.lifespan()(app), server as service:
            yield service


def _with_policy(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("content-security-policy", POLICY)
            await send(message)

        await app(scope, receive, stamped)

    return guarded
