import pytest

from drillnum._base.errors import RigFileError
from drillnum._base.events import Event
from drillnum.io.events import read_events, write_events


@pytest.mark.parametrize("clock", ["utc", "local", "elapsed"])
def test_events_read_back(tmp_path, clock):
    events = [Event("north, 2", "gain", 1.7e9, 1.7e9 + 60, 1.7e9 + 600)]
    with open(tmp_path / "events.csv", "w") as file:
        write_events(events, clock, file)
    assert read_events(tmp_path / "events.csv") == events


def test_earliest_is_optional_and_a_zone_is_honoured(tmp_path):
    (tmp_path / "events.csv").write_text(
        "Well, Kind, Start, End\na, Kick, 1970-01-02T08:00:00+08:00, 1970-01-02 00:10\n"
    )
    assert read_events(tmp_path / "events.csv") == [Event("a", "gain", 86400, 86400, 87000)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b"", "no column 'well'"),
        (b"well,kind,start,end\na,leak,1,2\n", "line 2: the kind"),
        (b"well,kind,start,end\na,loss,2,1\n", "out of order"),
        (b"well,kind,start,end\na,loss,nan,1\n", "not a time"),
        (b"well,kind,start,end\na,loss,1\n", "not a time"),
        (b"well,kind,start,end\na,loss,01/02/2026 10:00,01/02/2026 11:00\n", "not a time"),
        (b"\xff\xfe\x00", "UTF-8"),
    ],
)
def test_a_bad_file_is_refused_by_place(tmp_path, text, words):
    (tmp_path / "events.csv").write_bytes(text)
    with pytest.raises(RigFileError, match=words):
        read_events(tmp_path / "events.csv")
