"""Cross-compile each kind of export, run its vectors on an emulated Cortex-M4F, and hold it to its size note."""

import re

import pytest
from support.exports import STRICT, fitted, forecaster, run

from drillnum.export import export_c

pytestmark = pytest.mark.cortex_m4


def measure(folder):
    """Return the measured flash and stack in bytes. A missing tool fails."""
    out = run("make", "-s", "-C", folder, "check-cortex-m4", f"ARM_CFLAGS=-Os {STRICT}")
    assert "ok: " in out
    text, data, zeroed = map(int, re.search(r"(\d+)\s+(\d+)\s+(\d+).*model\.elf", out).groups())
    assert data + zeroed <= 128  # newlib's errno
    return text + data, int(re.search(r"stack: (\d+)", out)[1])


@pytest.mark.parametrize("precision", ["float", "double"])
@pytest.mark.parametrize(
    "kind", ["rbf", "melm", "gp", "network", "filtration", "published", "monitor", "small field", "small paper"]
)
def test_vectors_pass_and_the_size_note_holds(tmp_path, kind, precision):
    stated = export_c(fitted(kind), tmp_path, precision=precision)
    flash, stack = measure(tmp_path)
    print(f"{kind}, {precision}: flash {flash}, stack {stack}; stated {stated}")
    assert stated.flash * 0.6 < flash <= stated.flash
    assert 0 < stack <= stated.stack


def test_vector_form_passes_on_neon(tmp_path):
    export_c(fitted("small field"), tmp_path)
    sources = "check/main.c", "check/run.c", "drillnum_model.c"
    flags = "-std=c99", "-O2", *STRICT.split(), "-DDN_SIMD", "-static"
    run("aarch64-linux-gnu-gcc", *flags, *sources, "-o", "neon", "-lm", cwd=tmp_path)
    assert run("qemu-aarch64", tmp_path / "neon").startswith("ok")


@pytest.mark.parametrize("kind", ["field", "paper"])
def test_whole_chain_with_the_papers_network_fits_64_kb_of_flash_and_32_kb_of_ram(tmp_path, kind):
    model = forecaster("field", hidden=(12, 16)) if kind == "field" else fitted("paper")
    assert model.network_.architecture_.hidden == (12, 16)
    stated = export_c(model, tmp_path)
    flash, stack = measure(tmp_path)
    print(f"{kind}: flash {flash}, stack {stack}; stated {stated}")
    assert flash <= min(stated.flash, 64_000)
    assert stack <= stated.stack and stated.ram + stack <= 32_000
