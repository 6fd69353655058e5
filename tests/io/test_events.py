import pytest

from drillnum._base.errors import RigFileError
from drillnum._base.events import Event
from drillnum.io.events import read_events, write_events


@pytest.mark.parametrize("clock", ["utc", "local", "elapsed"])
def test_events_read_back(tmp_path, clock):
    events = [Event(well, "gain", 1.7e9, 1.7e9 + 60, 1.7e9 + 600) for well in ("north, 2", "=A1", "007")]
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
        (b"", "empty"),
        (b"well,kind,begin,end\na,loss,1,2\n", "no column 'start'"),
        (b"well,kind,start,end\n,loss,1,2\n", "line 2: the well is blank"),
        (b"well,kind,start,end\na,loss,2026-03-14,2026-03-15\n", "not a time"),
        (b"well,kind,start,end\na,leak,1,2\n", "line 2: the kind"),
        (b"well,kind,start,end\na,loss,2,1\n", "out of order"),
        (b"well,kind,start,end\na,loss,nan,1\n", "not a time"),
        (b"well,kind,start,end\na,loss,1\n", "fewer cells"),
        (b"well,kind,start,end\na,loss,01/02/2026 10:00,01/02/2026 11:00\n", "--date-order"),
        (b"well,kind,start,end\na,loss,1/3/19 1:00,1/3/19 2:00\nb,loss,1/7/22 1:00,1/7/22 2:00\n", "--date-order"),
        (b"\xff\xfe\x00", "--encoding"),
    ],
)
def test_a_bad_file_is_refused_by_place(tmp_path, text, words):
    (tmp_path / "events.csv").write_bytes(text)
    with pytest.raises(RigFileError, match=words):
        read_events(tmp_path / "events.csv")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffMarch;;;;\r\n;;;;\r\nWell;Kind;Earliest;Start;End\r\na;Loss;;14.03.2026;14.03.2026 00:30\r\n;;;;\r\n",
        "End\tStart\tKind\tWell\tRemark\n3/14/2026 12:30 AM\t3/14/2026 12:00 AM\tloss\ta\tat the shoe\n",
        "well;kind;start;end\na;loss;1773446400,0;1773448200,0\n",
    ],
)
def test_events_as_a_spreadsheet_saves_them(tmp_path, text):
    (tmp_path / "events.csv").write_bytes(text.encode())
    assert read_events(tmp_path / "events.csv") == [Event("a", "loss", 1773446400, 1773446400, 1773448200)]


def test_a_table_of_no_events_reads_back(tmp_path):
    with open(tmp_path / "events.csv", "w") as file:
        write_events([], "utc", file)
    assert read_events(tmp_path / "events.csv") == []


def test_the_command_passes_its_options_and_names_events_that_fit_no_log(cli, tmp_path):
    (tmp_path / "a.csv").write_text("time,pit_volume_m3\n2026-03-04 09:00,80\n2026-03-04 09:01,81\n")
    times = "04/03/2026 09:00;04/03/2026 09:01"
    (tmp_path / "events.csv").write_text(f"well;kind;start;end\na;gain;{times}\nA;loss;{times}\n")
    options = "--events", tmp_path / "events.csv", "--only", "alarms", "--date-order", "dmy"
    done = cli("loss", "evaluate", tmp_path / "a.csv", *options)
    assert done.status == 0
    assert "the events of 'A' are not used" in done.err
