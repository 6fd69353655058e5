import os
import socket
import threading
import time
import tracemalloc
from contextlib import closing, contextmanager
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.rig_files import as_file, epoch, frame, log_from

from drillnum._base.errors import InputError, RigFileError
from drillnum._base.records import Log
from drillnum.io.live import Silence, stream_log
from drillnum.io.live_links import KEEP_ALIVE_FRAME

START = epoch("2026-03-14T09:00")
OPTIONS = {"wits_units": "metric", "tick": 0.02}


def stamped(second, volume):
    return frame("0105260314", f"010609{second // 60:02}{second % 60:02}", f"0126{volume}").encode()


def samples(items):
    """(seconds after START, volume) of each sample; fails instead of waiting for ever."""
    for item in items:
        if isinstance(item, Log):
            yield from zip((item.time - START).tolist(), item.channels["pit_volume"].tolist(), strict=True)
        else:
            assert item.seconds < 10


class Pieces:
    """A file that hands over its bytes in the given pieces."""

    def __init__(self, pieces):
        self.pieces = filter(None, pieces)

    def read(self, _):
        return next(self.pieces, b"")


@contextmanager
def server(*sessions):
    """A loopback server that runs one function for each connection and then closes it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(10)

        def serve():
            for session in sessions:
                with listener.accept()[0] as connection:
                    connection.settimeout(10)
                    session(connection)

        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        yield f"tcp://127.0.0.1:{listener.getsockname()[1]}"
        thread.join(10)


@pytest.mark.parametrize(
    "content",
    [
        b"26.5\r\n!!\r\n" + b"".join(stamped(20 * i, 80 + i) for i in range(4)),
        "Rig 9\r\nTime;总池体积\r\n;m3\r\n".encode()
        + b"".join(b"2026-03-14 09:00:%d;8%d,5\r\n" % (10 + i, i) for i in range(4)),
    ],
    ids=["wits", "csv"],
)
@given(cuts=st.lists(st.integers(0, 200), max_size=30))
def test_a_stream_split_anywhere_gives_the_samples_of_the_file(content, cuts):
    edges = [0, *sorted(cuts), len(content)]
    pieces = Pieces(content[edges[i] : edges[i + 1]] for i in range(len(edges) - 1))
    expected = list(samples([log_from(content, wits_units="metric")]))
    assert list(samples(stream_log(pieces, **OPTIONS))) == expected
    assert len(expected) == 4


def test_a_dropped_link_is_reopened_and_no_frame_spans_the_drop():
    sessions = [
        lambda c: c.sendall(stamped(0, 80) + stamped(20, 8111)[:-8]),
        lambda c: c.sendall(b"99\r\n!!\r\n" + stamped(40, 82)),
    ]
    notes = []
    with server(*sessions) as address, closing(stream_log(address, notify=notes.append, **OPTIONS)) as stream:
        assert list(islice(samples(stream), 2)) == [(0, 80), (40, 82)]
    for fact in ("closed by the sender", "unfinished frame", "receiving again"):
        assert fact in "\n".join(notes)


def test_csv_may_or_may_not_repeat_its_headings_after_a_drop():
    head, row = b"Time,TVA (m3)\n", b"2026-03-14 09:00:%d,%d\n"
    parts = [head + row % (10, 80) + b"2026-03-14 09:00:20,8", row % (30, 82), head + row % (40, 83)]
    sessions = [lambda c, part=part: c.sendall(part) for part in parts]
    with server(*sessions) as address, closing(stream_log(address, **OPTIONS)) as stream:
        assert list(islice(samples(stream), 3)) == [(10, 80), (30, 82), (40, 83)]


def test_silence_is_told_on_the_senders_clock_and_nothing_is_sent():
    speak, received = threading.Event(), []

    def session(connection):
        speak.wait(10)
        connection.sendall(stamped(0, 80))
        received.append(connection.recv(99))  # ends when the client closes

    with server(session) as address, closing(stream_log(address, **OPTIONS)) as stream:
        assert next(stream).time is None
        speak.set()
        assert next(samples(stream)) == (0, 80)
        first, second = next(stream), next(stream)
    assert 0 < first.seconds < second.seconds
    assert second.time == pytest.approx(START + second.seconds, abs=1e-5)
    assert received == [b""]


def test_a_link_that_stays_silent_is_given_up_for_a_new_one():
    sessions = [lambda c: c.recv(1), lambda c: c.sendall(stamped(0, 80))]
    with server(*sessions) as address, closing(stream_log(address, wits_units="metric", tick=0.002)) as stream:
        assert next(samples(stream)) == (0, 80)


def test_pason_is_asked_for_frames_which_are_stamped_on_arrival():
    received = []

    def session(connection):
        for volume in (80, 81):
            received.append(connection.recv(len(KEEP_ALIVE_FRAME)))
            connection.sendall(frame("1984PASON/EDR", f"0126{volume}").encode())
        while connection.recv(99):
            pass

    before = time.time()
    with server(session) as address, closing(stream_log(address, keep_alive=True, **OPTIONS)) as stream:
        (first, _), (second, volume) = islice(samples(stream), 2)
    assert received == [b"&&\r\n0111-9999\r\n!!\r\n"] * 2
    assert before - 0.01 < START + first < START + second < time.time() + 0.01
    assert volume == 81


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_serial_port_with_split_frames_noise_silence_a_clock_jump_and_an_unplugged_cable(tmp_path):
    pytest.importorskip("serial")
    device = tmp_path / "port"

    def plug_in():
        ours, theirs = os.openpty()
        device.unlink(missing_ok=True)
        device.symlink_to(os.ttyname(theirs))
        os.close(theirs)
        return ours

    def wait(stream):
        assert all(isinstance(item, Silence) for item in islice(stream, 4))

    cable, notes = plug_in(), []
    with closing(stream_log(f"serial://{device}?baud=19200", notify=notes.append, **OPTIONS)) as stream:
        wait(stream)
        os.write(cable, b"\xff\xfe\r\n" + stamped(600, 80)[:20])
        wait(stream)
        os.write(cable, stamped(600, 80)[20:] + stamped(0, 81))
        assert list(islice(samples(stream), 2)) == [(600, 80), (0, 81)]
        old, cable = cable, plug_in()
        os.close(old)
        wait(stream)
        os.write(cable, stamped(20, 82))
        assert next(samples(stream)) == (20, 82)
    os.close(cable)
    assert "Trying again" in notes[0]


def test_a_clock_set_back_starts_a_new_chunk_and_interleaving_does_not():
    content = b"".join(stamped(second, 80) for second in (600, 602, 601, 603, 0, 3000))
    chunks = [
        (item.time - START).round(3).tolist() for item in stream_log(as_file(content), wits_units="metric", tick=9)
    ]
    assert chunks == [[600, 602, 602.001, 603], [0, 3000]]


def test_nulls_pass_as_missing_but_other_records_do_not():
    other = frame("1205260314", "1206090002", "121377").encode()
    content = stamped(0, 80) + other + stamped(1, 81) + stamped(20, "-9999.00")
    np.testing.assert_array_equal(
        list(samples(stream_log(as_file(content), **OPTIONS))), [(0, 80), (1, 81), (20, np.nan)]
    )


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        (stamped(0, 80), "--wits-units"),
        (b"Time (s),SPP (bar)\n0,1\n", "--map pit_volume="),
        (b"Time,TVA (m3)\n01/01/2026 10:00:00,80\n", "--date-order"),
        (b"1,2\n" * 200, "headings"),
        (b"", "empty"),
    ],
    ids=range(5),
)
def test_what_a_stream_leaves_open_is_refused_at_its_start(content, remedy):
    with pytest.raises(RigFileError, match=remedy):
        list(stream_log(as_file(content), required=["pit_volume"]))


@pytest.mark.parametrize(
    "source", ["tcp://127.0.0.1", "tcp://127.0.0.1:99999", "tcp://:1", "serial://", "serial://a?baud=x"]
)
def test_a_malformed_address_is_refused_before_anything_is_opened(source):
    with pytest.raises(InputError, match="tcp://HOST:PORT"):
        stream_log(source)


def test_memory_stays_flat_even_through_a_line_that_never_ends():
    def peak(pieces):
        def feed():
            yield b"Time (s),TVA (m3)\n0,80\n"
            yield from (b"x" * 2**16 for _ in range(pieces))
            yield from (b"\n" + b"".join(b"%d,80\nbad\n" % (100 * i + j) for j in range(1, 101)) for i in range(pieces))

        tracemalloc.start()
        count = sum(len(item) for item in stream_log(Pieces(feed())) if isinstance(item, Log))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert count == 100 * pieces + 1
        return size

    assert peak(60) < peak(15) + 500_000  # keeping the long line alone would take 3 MB more
