"""An HTTP client that costs a few microseconds a request, so that the server is what is timed."""

import json
import selectors
import socket
from collections.abc import Sequence
from typing import Any


def head(method: str, path: str, kind: str, length: int) -> bytes:
    text = f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer bench\r\n"
    return f"{text}Content-Type: application/{kind}\r\nContent-Length: {length}\r\n\r\n".encode()


def request(method: str, path: str, body: object = None) -> bytes:
    data = b"" if body is None else json.dumps(body).encode()
    return head(method, path, "json", len(data)) + data


class Connection:
    """To a port on loopback, kept alive."""

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.socket.makefile("rb")

    def body_length(self) -> int:
        """Reads the head of a reply, which must be a success."""
        status, length = self.reader.readline(), 0
        while (line := self.reader.readline()).strip():
            if line.lower().startswith(b"content-length:"):
                length = int(line[15:])
        if b" 20" not in status:
            raise RuntimeError(f"{status!r}: {self.reader.read(length)[:500]!r}")
        return length

    def receive(self) -> bytes:
        return self.reader.read(self.body_length())

    def upload(self, path: str, content: bytearray) -> None:
        self.socket.sendall(head("PUT", path, "octet-stream", len(content)))
        self.socket.sendall(content)
        self.receive()

    def download(self, path: str, place: bytearray) -> None:
        self.socket.sendall(request("GET", path))
        self.reader.readinto(memoryview(place)[: self.body_length()])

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
