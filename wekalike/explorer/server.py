"""Starting the web server, on this machine's own address only."""

import secrets
import socket
import threading
import webbrowser
from contextlib import suppress

from wekalike.explorer.state.session import Session
from wekalike.runtime.errors import WekalikeError, import_extra

_ADDRESS = "127.0.0.1"
# How long a page may lose its socket, as when a laptop sleeps, before it has to load again.
_RECONNECT_SECONDS = 30


def serve(session: Session, port: int = 0, open_browser: bool = True) -> None:
    """Print the link to the page of ``session``, and serve it until Ctrl-C. Port 0 is any free one."""
    ui = import_extra("nicegui", "explorer").ui
    import fastapi
    import uvicorn

    from wekalike.explorer.gate import Gate
    from wekalike.explorer.screens.page import ICON, show_page

    try:
        listener = socket.create_server((_ADDRESS, port))
    except OSError as error:
        raise WekalikeError(f"cannot listen on port {port}: {error.strerror}. Leave out -port.") from error
    host, token = f"{_ADDRESS}:{listener.getsockname()[1]}", secrets.token_urlsafe(24)
    app = fastapi.FastAPI(openapi_url=None)
    ui.page("/")(lambda: show_page(session))
    ui.run_with(
        app,
        mount_path=f"/{token}",
        title="wekalike Explorer",
        favicon=ICON,
        language="en-US",
        tailwind=False,
        reconnect_timeout=_RECONNECT_SECONDS,
        gzip_middleware_factory=None,  # Nothing leaves the machine, so packing would only take time.
        show_welcome_message=False,
    )
    config = uvicorn.Config(
        Gate(app, host, token), log_level="error", proxy_headers=False, timeout_graceful_shutdown=1
    )
    link = f"http://{host}/{token}/"
    print(f"The Explorer is at {link}\nKeep the link to yourself. Ctrl-C ends it.", flush=True)
    threading.Thread(target=session.warm_up, daemon=True).start()
    if open_browser:
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
