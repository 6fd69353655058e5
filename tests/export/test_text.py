"""Numbers survive as C literals, and names stay names."""

import dataclasses
import re

import numpy as np
import pytest
from support.exports import STRICT, fitted, make, need, run

from drillnum import FiltrationModel, InputError, LossForecaster
from drillnum.datasets import simulate_mud, simulate_well
from drillnum.export import export_c
from drillnum.export.c_text import Source

AWKWARD = [
    '"}; oops /*',
    "*/ oops",
    "a\\",
    "??/",
    "two\n#error lines",
    "%n",
    "密度",
    "泥浆",
    "a b",
    "a-b",
    "@ram@ prefix_x",
]


def print_with_c(folder, definitions, statement):
    (folder / "print.c").write_text(
        f"#include <math.h>\n#include <stdio.h>\n{definitions}\nint main(void) {{{statement}}}\n"
    )
    run(need("cc"), "-std=c99", *STRICT.split(), "print.c", "-o", "print", "-lm", cwd=folder)
    return bytes.fromhex(run(folder / "print"))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_literals_round_trip(tmp_path, dtype):
    info = np.finfo(dtype)
    values = np.frombuffer(np.random.default_rng(0).bytes(8000), dtype)
    edges = [0.0, -0.0, 1, 6.67e-8, 1e16, 123456789, info.max, info.tiny, info.smallest_subnormal, np.inf, -np.inf]
    values = np.concatenate([values[np.isfinite(values)], np.array(edges, dtype)])
    source = Source()
    with np.printoptions(precision=2, legacy="1.13"):  # the user's settings must not reach the export
        source.array("values", values)
    dump = 'for (size_t k = 0; k < sizeof values; k++) printf("%02x", ((const unsigned char *)values)[k]);'
    assert print_with_c(tmp_path, source, dump) == values.tobytes()


def test_column_names_stay_text(tmp_path):
    checks = simulate_mud(wells=4, checks=120)
    further = {name: np.random.default_rng(k).random(len(checks)) for k, name in enumerate(AWKWARD)}
    checks = dataclasses.replace(checks, name=AWKWARD[0], columns={**checks.columns, **further})
    export_c(FiltrationModel("rbf", further_inputs=AWKWARD, screen=False).fit(checks), tmp_path)
    assert make(tmp_path, "check", f"CFLAGS={STRICT}").startswith("ok")
    dump = """for (int j = 2; j < DRILLNUM_INPUTS; j++)
        for (const char *c = drillnum_input_names[j]; *c; c++) printf("%02x", (unsigned char)*c);"""
    assert print_with_c(tmp_path, '#include "drillnum_model.c"', dump).decode() == "".join(AWKWARD)


def test_channel_and_well_names_stay_text(tmp_path):
    log, names = simulate_well(4, step_s=20).log, [*AWKWARD, "Pit Volume"]
    channels = {**log.channels, **dict.fromkeys(names, log.channels["torque"])}
    model = LossForecaster(inputs=names, hidden=(2,), window=4, epochs=1)
    export_c(model.fit(dataclasses.replace(log, name=AWKWARD[1], channels=channels)), tmp_path)
    assert make(tmp_path, "check", f"CFLAGS={STRICT}").startswith("ok")
    assert re.search(r"enum {\s+DRILLNUM_INPUT_PIT_VOLUME,", (tmp_path / "drillnum_model.h").read_text())


@pytest.mark.parametrize("prefix", [*AWKWARD, "", "7a", "_a", "a__b", "a_", "a\n", "../a", "a" * 25, None])
def test_prefix_must_be_a_c_name(tmp_path, prefix):
    with pytest.raises(InputError, match="prefix"):
        export_c(fitted("rbf"), tmp_path / "out", prefix=prefix)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("prefix", ["dn", "DN", "dn_monitor", "lstm", "math", "int", "monitor", "network", "Rig_7"])
def test_prefix_either_builds_or_is_refused(tmp_path, prefix):
    try:
        export_c(fitted("small field"), tmp_path, prefix=prefix)
    except InputError as error:
        assert prefix.lower().startswith(("dn", "lstm", "monitor")) and "Choose another prefix" in str(error)
    else:
        sources = f"{prefix}_model.c", "example.c"
        assert run(need("cc"), "-std=c99", *STRICT.split(), "-I.", "-fsyntax-only", *sources, cwd=tmp_path) == ""
