"""Cut, reordered and garbled input gives data or our own error. Input past a limit is refused."""

import contextlib
import gzip
import random

import numpy as np
import pytest
from support.rig_files import as_file, checks_from, frame, las, log_from, witsml, witsml_log, xlsx

from drillnum._base.errors import InputError, RigFileError
from drillnum._base.records import Log
from drillnum.io import limits
from drillnum.io.live import stream_log

ROUNDS = 120
ROWS = [(f"2026-03-14T09:15:{10 + i}Z", f"8{i}.5", f"15{i}00") for i in range(6)]
SEEDS = {
    "csv": 'Rig 9\nDate,Time,"TVA (m3)",SPP\n,,,kPa\n'
    + "".join(f"3/14/2026,9:15:1{i} AM,8{i}.5,1\n" for i in range(6)),
    "semicolons": "Time (s);TVA (m3);钻时(min/m)\n" + "".join(f"{i};1.08{i},5;{i}\n" for i in range(6)),
    "las": las(["TIME.", "TVA.m3", "SPPA.kPa"], map(" ".join, ROWS)),
    "witsml": witsml(witsml_log(["T", "TVA", "SPPA"], ["s", "m3", "kPa"], map(",".join, ROWS))).replace("><", ">\n<"),
    "wits": "".join(frame("0105260314", f"010609151{i}", f"01268{i}.5") for i in range(6)),
    "mud": "Well,Date,Time,MW (ppg),Vis,WL\nA,5/13/2025,6:00HRS,9.4,48,7\n,,1800,9.5,51,6\nB,5/14/2025,6am,9,50,5\n",
}
JUNK = [b'"', b",", b";", b"\n", b"\r", b"\0", b"\xff", b"-", b".", b":", b" ", b"9" * 30, b"1e999", b"1e308", b"&&\n",
        b"~A\n", b"<", b"(", b"0", b"/", "\u0130\u0663\u00b2".encode()]  # fmt: skip


def damage(content, rng):
    for _ in range(rng.randint(1, 4)):
        at, lines = rng.randint(0, len(content)), content.splitlines(keepends=True)
        content = rng.choice(
            [
                content[:at],
                content[at:],
                content[:at] + content[at + rng.randint(1, 9) :],
                *(content[:at] + rng.choice(JUNK) + content[at + skip :] for skip in (0, 0, 1, 1)),
                b"".join(rng.sample(lines, len(lines))),
                content + content[:at],
            ]
        )
    return content


def assert_sound(log):
    assert len(log) and np.isfinite(log.time).all() and (np.diff(log.time) > 0).all()
    assert all(len(values) == len(log) and not np.isinf(values).any() for values in log.channels.values())


@pytest.mark.parametrize("kind", [*SEEDS, "gzip", "xlsx"])
def test_damaged_files(kind):
    if kind in ("las", "xlsx"):
        pytest.importorskip({"las": "lasio", "xlsx": "python_calamine"}[kind])
    packed = {"gzip": gzip.compress(SEEDS["csv"].encode(), mtime=0), "xlsx": xlsx([["Time", "TVA (m3)", "x"], *ROWS])}
    seed, rng = packed.get(kind) or SEEDS[kind].encode(), random.Random(kind)
    for content in [seed, *(damage(seed, rng) for _ in range(ROUNDS))]:
        with contextlib.suppress(*[InputError] * (content is not seed)):
            if kind == "mud":
                assert np.isfinite(checks_from(content).columns["density"]).all()
            else:
                assert_sound(log_from(content, wits_units="metric"))


@pytest.mark.parametrize("kind", ["csv", "semicolons", "wits"])
def test_damaged_streams(kind):
    rng = random.Random(kind)
    for _ in range(ROUNDS):
        with contextlib.suppress(InputError):
            for item in stream_log(as_file(damage(SEEDS[kind].encode(), rng)), wits_units="metric"):
                if isinstance(item, Log):
                    assert_sound(item)


@pytest.mark.parametrize(
    "make",
    [
        lambda: "Time (s),TVA (m3)\n" + "1" * (limits.MAX_LINE + 1),
        lambda: "a," * limits.MAX_COLUMNS + "a\n1\n",
        lambda: "&&\n" + "01261\n" * (limits.MAX_FRAME_ITEMS + 1),
        lambda: "<logs>" + "<a>" * limits.MAX_XML_DEPTH,
        lambda: "<logs>" + "1" * (2 * limits.MAX_LINE) + "</logs>",
        lambda: "<logs a='" + "1" * (20 * limits.MAX_LINE),
        lambda: gzip.compress(b"<logs>" + (b"<a/>" + b" " * 2**16) * 300),
        lambda: gzip.compress(b"Time (s),TVA (m3)\n0,1\n" + b"1,2\n" * (2 * limits.PACKING_RATIO_FROM)),
    ],
)
def test_input_past_a_limit_is_refused(make):
    with pytest.raises(RigFileError, match="past the limit"):
        log_from(make())


@pytest.mark.parametrize(
    "make",
    [lambda: xlsx([["a"]], dimension="A1:XFD1048576"), lambda: xlsx([["a" * (limits.PACKING_RATIO_FROM + 1)]])],
)
def test_a_workbook_past_a_limit_is_refused(make):
    pytest.importorskip("python_calamine")
    with pytest.raises(RigFileError, match="past the limit"):
        log_from(make())
