"""`serve`."""

import ctypes
import platform
import socket
import threading
from typing import Annotated, Any

from typer import Option

from ..core.errors import FactraceError, InputError
from . import options

MIN_TOKEN_LENGTH = 16
_M_ARENA_MAX = -8


def serve(
    port: Annotated[int, Option(min=0, max=65_535, help="0 takes any free port.")] = 8765,
    host: Annotated[str, Option(help="Any but loopback needs FACTRACE_TOKEN.")] = "127.0.0.1",
    preload: Annotated[bool, Option("--preload", help="Load every model now; /api/ready says when.")] = False,
    trace: options.Trace = None,
    model: options.Model = None,
    vision_model: options.VisionModel = None,
    corpus: options.Corpus = None,
) -> int:
    """Open the local app, to browse, step through, fork and start runs; and the JSON API, under /api."""
    settings = options.settings_from(locals())
    if host not in ("127.0.0.1", "localhost", "::1") and len(settings.token or "") < MIN_TOKEN_LENGTH:
        raise InputError(
            f"To listen on {host}, set FACTRACE_TOKEN to a secret of {MIN_TOKEN_LENGTH} characters or more."
        )
    import uvicorn

    from . import terminal
    from .web.app import create_app

    _share_one_heap()
    app = create_app(settings)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Can't listen on {host}, port {port}: {error.strerror}.") from None
    # Otherwise a small reply waits 40 ms for its client's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # The access log would hold the words that people search for.
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False))
    failures: list[FactraceError] = []
    if preload:
        app.state.site.ready.clear()
        threading.Thread(target=_load, args=(app.state.site, server, failures), daemon=True).start()
    terminal.note(
        f"factrace is at http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]} (Ctrl-C stops it)"
    )
    server.run(sockets=[listener])
    if failures:
        raise failures[0]
    return 0


def _load(site: Any, server: Any, failures: list[FactraceError]) -> None:
    from ..core.settings import ROLES

    try:
        site.worker.workshop.runner(site.settings).models.warm(ROLES)
        site.ready.set()
    except FactraceError as error:
        failures.append(error)
        server.should_exit = True


def _share_one_heap() -> None:
    """glibc gives threads heaps of their own, which hold on to memory and are slow to grow and shrink."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
