"""The slips that people make in Python: each is named, or does no harm."""

import numpy as np
import pytest

from drillnum import FiltrationModel, Monitor, RBFRegressor, load, read_log, read_mud_checks
from drillnum._base.errors import InputError
from drillnum.datasets import simulate_mud
from drillnum.filtration.evaluation import evaluate


def test_a_frame_with_its_columns_in_another_order_is_refused(tmp_path):
    pandas = pytest.importorskip("pandas")
    X = pandas.DataFrame({"density": [1100.0, 1200, 1300], "funnel": [40.0, 55, 45]})
    RBFRegressor(optimizer=None).fit(X, [5, 6, 7]).save(tmp_path / "model.npz")
    model = load(tmp_path / "model.npz")
    with pytest.raises(InputError, match=r"Pass X\[\['density', 'funnel'\]\]"):
        model.predict(X[["funnel", "density"]])
    assert np.array_equal(model.predict(X), model.predict(X.to_numpy()))


def test_every_level_of_an_index_is_a_column():
    pandas = pytest.importorskip("pandas")
    checks = {"well": ["a", "b"], "date": ["1970-01-02", "1970-01-03"], "density_sg": [1.1, 1.2], "funnel": [40, 45]}
    read = read_mud_checks(pandas.DataFrame(checks).set_index(["well", "date"]), required=["density"])
    assert (read.well.tolist(), read.time.tolist()) == (["a", "b"], [86400, 172800])


@pytest.mark.parametrize("raw", ["table.csv", {"density": [1200]}, np.ones((3, 2))])
def test_data_that_has_not_been_read_is_sent_to_its_reader(raw):
    fitted = FiltrationModel("rbf", screen=False).fit(simulate_mud(wells=2, checks=12))
    for call in (FiltrationModel().fit, fitted.predict, evaluate):
        with pytest.raises(InputError, match="read_mud_checks"):
            call(raw)
    for call in (Monitor().replay, Monitor().push):
        with pytest.raises(InputError, match="read_log"):
            call(raw)
    with pytest.raises(InputError, match="LastTest"):
        fitted.predict_check("10ppg", 45, last=6.5)


def test_a_sample_under_csv_headings_is_refused_but_never_stops_a_running_monitor():
    monitor, sample = Monitor(), {"pit_volume": 80.0, "flow_out_m3_per_s": 0.03}
    with pytest.raises(InputError, match="Name it 'flow_out'"):
        monitor.update(1, sample)
    for time in (1, 21):
        monitor.update(time, {"pit_volume": 80.0, "standpipe_pressure": 1e7, "remark": None})
    assert monitor.update(22, sample) == []


@pytest.mark.parametrize(
    ("volume", "pressure", "note"),
    [
        ("bbl", "kPa", None),
        ("gal", "kPa", "pit_volume is mostly under 2 m3"),
        ("bbl", "bar", "pressure is mostly over"),
    ],
)
def test_a_unit_that_gives_sizes_no_rig_has_is_pointed_out(volume, pressure, note):
    columns = {"time_s": [0, 1, 2, 3], "pit_volume": [0, 0, 500, 501], "standpipe_pressure": [0, 0, 0, 15000]}
    notes = read_log(columns, units={"pit_volume": volume, "standpipe_pressure": pressure}).notes
    assert [note in text for text in notes] == ([True] if note else [])
