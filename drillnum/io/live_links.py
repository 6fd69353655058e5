"""Bytes from standard input, a TCP server or a serial port, with reconnection."""

import queue
import re
import socket
import sys
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from functools import partial
from typing import Any, Protocol
from urllib.parse import urlsplit

from drillnum._base.errors import InputError
from drillnum._base.extras import require

# A feed gives the bytes that came, b"" after a tick with none, and None when the link is lost.
Feed = Generator[bytes | None, None, None]

KEEP_ALIVE_FRAME = b"&&\r\n0111-9999\r\n!!\r\n"  # Pason answers each frame that it receives
_DEAD_LINK_TICKS = 120  # a peer that loses power closes nothing, so a long silence counts as a drop
_CONNECT_SECONDS = 5.0
_READ_SIZE = 2**16
_SERIAL = re.compile(r"serial://([^?]+)(?:\?baud=([1-9][0-9]{1,6}))?")


class _Link(Protocol):
    def receive(self) -> bytes:
        """Wait at most one tick for bytes. Raise OSError when the link is lost."""

    def send(self, data: bytes) -> None: ...

    def close(self) -> None: ...


class _TcpLink:
    def __init__(self, host: str, port: int, tick: float) -> None:
        self._socket = socket.create_connection((host, port), _CONNECT_SECONDS)
        self._socket.settimeout(tick)

    def receive(self) -> bytes:
        try:
            data = self._socket.recv(_READ_SIZE)
        except TimeoutError:
            return b""
        if not data:
            raise ConnectionError("closed by the sender")
        return data

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def close(self) -> None:
        self._socket.close()


class _SerialLink:
    def __init__(self, serial: Any, device: str, baud: int, tick: float) -> None:
        try:
            self._port = serial.Serial(device, baud, timeout=tick, write_timeout=tick, exclusive=True)
        except ValueError as error:
            raise InputError(f"{device}: {error}. Give a speed that the port has, as in ?baud=9600.") from error

    def receive(self) -> bytes:
        return self._port.read(self._port.in_waiting or 1)

    def send(self, data: bytes) -> None:
        self._port.write(data)

    def close(self) -> None:
        self._port.close()


def is_live(source: object) -> bool:
    """Whether `source` names standard input, a TCP server or a serial port."""
    return isinstance(source, str) and (source == "-" or source.startswith(("tcp://", "serial://")))


def open_feed(source: Any, tick: float, keep_alive: bool, notify: Callable[[str], None]) -> Feed:
    """Check `source` now; it is opened when the feed is first read."""
    if not isinstance(source, str) or source == "-":
        if keep_alive:
            raise InputError("--keep-alive needs a tcp:// or serial:// source, which can be written to.")
        file = sys.stdin.buffer if isinstance(source, str) else source
        return _file_feed(getattr(file, "raw", file), tick)
    if serial_address := _SERIAL.fullmatch(source):
        serial = require("serial", "serial", "Reading a serial port")
        connect: Callable[[], _Link] = partial(
            _SerialLink, serial, serial_address[1], int(serial_address[2] or 9600), tick
        )
    else:
        connect = partial(_TcpLink, *_tcp_address(source), tick)
    return _link_feed(source, connect, tick, keep_alive, notify)


def _tcp_address(source: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(source)
        if parts.scheme == "tcp" and parts.hostname and parts.port and parts.hostname.encode("idna"):
            return parts.hostname, parts.port
    raise InputError(
        f"{source!r} is no live source. Use -, tcp://HOST:PORT, serial://DEVICE or serial://DEVICE?baud=N."
    )


def _file_feed(file: Any, tick: float) -> Feed:
    """A thread does the reading, because a pipe cannot be given a timeout on every system."""
    chunks: queue.Queue[bytes | Exception] = queue.Queue(maxsize=4)

    def pump() -> None:
        try:
            while chunk := file.read(_READ_SIZE):
                chunks.put(chunk)
            chunks.put(b"")
        except Exception as error:  # raised again in the consumer's thread
            chunks.put(error)

    threading.Thread(target=pump, daemon=True).start()
    while True:
        try:
            chunk = chunks.get(timeout=tick)
        except queue.Empty:
            yield b""
            continue
        if isinstance(chunk, Exception):
            raise chunk
        if not chunk:
            return
        yield chunk


def _link_feed(
    source: str, connect: Callable[[], _Link], tick: float, keep_alive: bool, notify: Callable[[str], None]
) -> Feed:
    fault = ""  # told once, not at every attempt
    while True:
        try:
            with closing(connect()) as link:
                for data in _listen(link, tick, keep_alive):
                    if data and fault:
                        notify(f"{source}: receiving again.")
                        fault = ""
                    yield data
        except OSError as error:
            if fault != (cause := str(error.strerror or error)):
                notify(f"{source}: {cause}. Trying again until it answers.")
            fault = cause
        yield None
        time.sleep(tick)


def _listen(link: _Link, tick: float, keep_alive: bool) -> Generator[bytes, None, None]:
    quiet_ticks, next_send = 0, 0.0
    while quiet_ticks < _DEAD_LINK_TICKS:
        if keep_alive and time.monotonic() >= next_send:
            link.send(KEEP_ALIVE_FRAME)
            next_send = time.monotonic() + tick
        data = link.receive()
        quiet_ticks = 0 if data else quiet_ticks + 1
        yield data
    raise TimeoutError(f"nothing came for {_DEAD_LINK_TICKS * tick:g} s")
