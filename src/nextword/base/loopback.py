"""A port that only this machine can reach."""

import socket

from nextword.base.errors import NextwordError

HOST = "127.0.0.1"


def listen(port: int) -> socket.socket:
    # asyncio turns Nagle's algorithm off only for sockets that name TCP. It would delay each
    # answer by 40 ms.
    listener = socket.socket(proto=socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((HOST, port))
        listener.listen()
    except (OSError, OverflowError):
        listener.close()
        raise NextwordError(f"Port {port} cannot be used: choose another with --port.") from None
    return listener
