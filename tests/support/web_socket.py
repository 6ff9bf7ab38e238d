"""Just enough of RFC 6455 to exchange JSON with a served run."""

import json
import socket
import struct


class WebSocket:
    def __init__(self, host, port, path):
        self.socket = socket.create_connection((host, port), timeout=120)
        self.socket.sendall(
            f"GET {path} HTTP/1.1\r\nHost: {host}:{port}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n".encode()
        )
        self.input = self.socket.makefile("rb")
        assert b" 101 " in self.input.readline()
        while self.input.readline().strip():
            pass

    def close(self):
        self.input.close()
        self.socket.close()

    def send(self, message):
        text = json.dumps(message).encode()
        assert len(text) < 126
        self.socket.sendall(bytes([0x81, 0x80 | len(text), 0, 0, 0, 0]) + text)

    def receive(self):
        """The next text message."""
        text = b""
        while True:
            kind, size = self.input.read(2)
            if size >= 126:
                (size,) = (
                    struct.unpack(">H", self.input.read(2)) if size == 126 else struct.unpack(">Q", self.input.read(8))
                )
            payload = self.input.read(size)
            if kind & 0x0F in (0, 1):
                text += payload
                if kind & 0x80:
                    return json.loads(text)
