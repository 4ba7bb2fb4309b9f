"""An HTTP client that costs a few microseconds a request, so that the server is what is timed."""

import json
import selectors
import socket
from collections.abc import Sequence
from typing import Any


def request(method: str, path: str, body: object = None) -> bytes:
    data = b"" if body is None else json.dumps(body).encode()
    head = f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer bench\r\n"
    head += f"Content-Type: application/json\r\nContent-Length: {len(data)}\r\n\r\n"
    return head.encode() + data


class Connection:
    """To a port on loopback, kept alive."""

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.socket.makefile("rb")

    def receive(self) -> bytes:
        status, length = self.reader.readline(), 0
        while (line := self.reader.readline()).strip():
            if line.lower().startswith(b"content-length:"):
                length = int(line[15:])
        body = self.reader.read(length)
        if b" 200 " not in status:
            raise RuntimeError(f"{status!r}: {body[:500]!r}")
        return body

    def send(self, message: bytes) -> bytes:
        self.socket.sendall(message)
        return self.receive()

    def call(self, method: str, path: str, body: object = None) -> Any:
        return json.loads(self.send(request(method, path, body)))


def send_from_many(port: int, clients: int, messages: Sequence[bytes]) -> list[bytes]:
    """Each client sends the next message as soon as it has a reply. Replies are in their order."""
    replies = [b""] * len(messages)
    waiting = iter(enumerate(messages))
    with selectors.DefaultSelector() as selector:
        sent: dict[Connection, int] = {}

        def send_next(connection: Connection) -> None:
            if following := next(waiting, None):
                sent[connection] = following[0]
                connection.socket.sendall(following[1])

        for connection in (Connection(port) for _ in range(clients)):
            selector.register(connection.socket, selectors.EVENT_READ, connection)
            send_next(connection)
        while sent:
            for key, _ in selector.select():
                replies[sent.pop(key.data)] = key.data.receive()
                send_next(key.data)
    return replies
