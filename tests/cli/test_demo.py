import re

import pytest


def test_the_demo_shows_both_jobs_and_a_picture(cli, tmp_path):
    pytest.importorskip("matplotlib")
    done = cli("demo", "-o", tmp_path / "demo.png")
    assert done.status == 0
    assert "SIMULATED" in done.out
    fixed, ours = (
        re.search(rf"{name} +(\d+) +([\d.]+) min", done.out).groups() for name in ("fixed 5 bbl limit", "drillnum")
    )
    assert int(ours[0]) < int(fixed[0])
    assert float(ours[1]) < 10
    error, no_change = re.search(r"Mean error ([\d.]+) m3, against ([\d.]+)", done.out).groups()
    assert float(error) < float(no_change)
    filtrate, low, high = map(float, re.search(r"([\d.]+) mL \(80% interval ([\d.]+) to ([\d.]+)\)", done.out).groups())
    assert low < filtrate < high
    assert (tmp_path / "demo.png").read_bytes().startswith(b"\x89PNG")
