"""Every kind of export builds cleanly, passes its vectors, and keeps the rules of embedded C."""

import re
import subprocess

import pytest
from support.exports import SANITIZED, STRICT, fitted, make, need, network, run

from drillnum.export import export_c
from drillnum.export.c_export import CSRC

SMALL = [
    "rbf",
    "melm",
    "gp",
    "network",
    "quantiles",
    "filtration",
    "published",
    "monitor",
    "small field",
    "small paper",
]
GLUE = ["rbf", "network", "filtration", "small field"]  # one for each folder of csrc/export


@pytest.mark.parametrize("kind", SMALL)
@pytest.mark.parametrize(("compiler", "precision"), [("gcc", "float"), ("clang", "double")])
def test_vectors_pass_under_the_sanitizers(tmp_path, kind, compiler, precision):
    export_c(fitted(kind), tmp_path, precision=precision)
    assert make(tmp_path, "check", f"CC={need(compiler)}", f"CFLAGS={SANITIZED}").startswith("ok")


@pytest.mark.parametrize("kind", [*GLUE, "small paper"])
@pytest.mark.parametrize(("compiler", "precision"), [("gcc", "double"), ("clang", "float")])
def test_each_compiler_accepts_the_other_precision_and_the_example(tmp_path, kind, compiler, precision):
    export_c(fitted(kind), tmp_path, precision=precision)
    sources = tmp_path / "drillnum_model.c", tmp_path / "example.c"
    assert run(need(compiler), "-std=c99", *STRICT.split(), "-Wvla", "-fsyntax-only", *sources) == ""


@pytest.mark.parametrize(
    ("hidden", "precision", "compiler"),
    [((5, 3), "float", "gcc"), ((4, 8), "float", "clang"), ((5, 3), "double", "gcc")],
)
def test_vector_form_reads_the_same_weights(tmp_path, hidden, precision, compiler):
    """These rows of weights fill vectors of up to 16, 64 and 32 bytes."""
    export_c(network(hidden=hidden), tmp_path, precision=precision)
    flags = f"CC={need(compiler)}", f"CFLAGS={SANITIZED}", "CPPFLAGS=-DDN_SIMD -march=native"
    assert make(tmp_path, "check", *flags).startswith("ok")


@pytest.mark.parametrize(
    ("kind", "constant"),
    [
        ("rbf", r"\.intercept = "),
        ("network", r"network_weights\[\d+\] = {\s+"),
        ("filtration", r"\.mean_level = "),
        ("small field", r"\.gain = "),
        ("monitor", r"\.sensitivity = "),
    ],
)
def test_check_fails_when_a_constant_is_wrong(tmp_path, kind, constant):
    export_c(fitted(kind), tmp_path)
    constants = tmp_path / "drillnum_constants.h"
    constants.write_text(re.sub(f"({constant})", r"\1 0.5 + ", constants.read_text(), count=1))
    with pytest.raises(AssertionError, match="FAILED"):
        make(tmp_path, "check", "CFLAGS=")


def test_models_link_together_into_cpp_with_no_heap_or_globals(tmp_path):
    kinds = dict(zip("abcde", [*GLUE, "small paper"], strict=True))
    for prefix, kind in kinds.items():
        export_c(fitted(kind), tmp_path / prefix, prefix=prefix, precision="double" if prefix == "e" else None)
        run(need("gcc"), "-c", "-fno-pic", "-fno-stack-protector", f"{prefix}/{prefix}_model.c", cwd=tmp_path)
        for line in run(need("nm"), tmp_path / f"{prefix}_model.o").splitlines():
            section, name = line.split()[-2:]
            assert section in "tr" or (section in "TR" and name.startswith(f"{prefix}_")) or section == "U", line
            assert section != "U" or re.fullmatch(
                r"mem(cpy|move|set)|(ceil|copysign|exp|expm1|floor|fmax|fmin|log|log1p|log2|pow|sqrt|tanh|asinh)f?",
                name,
            )
    (tmp_path / "main.cpp").write_text(
        "".join(f'#include "{prefix}/{prefix}_model.h"\n' for prefix in kinds)
        + """
        static d_state one; static e_state other; static b_work work;
        int main() {
            const double mud[] = {1100, 45}; b_real window[B_STEPS * B_INPUTS] = {0}, output;
            d_reset(&one); e_reset(&other); b_predict(&work, window, &output);
            return !(a_predict(mud) < 1e9 && c_predict(mud, 5, 0).basis == C_BASIS_TEST_ALONE);
        }
        """
    )
    objects = [f"{prefix}_model.o" for prefix in kinds]
    run(need("g++"), *STRICT.split(), "-no-pie", "main.cpp", *objects, "-o", "main", cwd=tmp_path)
    run(tmp_path / "main")


def test_fast_math_is_refused(tmp_path):
    export_c(fitted("monitor"), tmp_path)
    command = [need("gcc"), "-ffast-math", "-fsyntax-only", tmp_path / "drillnum_model.c"]
    assert "nulls are NaN" in subprocess.run(command, capture_output=True, text=True).stderr


def test_runtime_is_copied_unchanged(tmp_path):
    export_c(fitted("small paper"), tmp_path)
    copies = [path.relative_to(tmp_path / "csrc") for path in (tmp_path / "csrc").rglob("*.[ch]")]
    assert {"lstm_window.inc.h", "denoiser.c", "monitor.c"} <= {path.name for path in copies}
    assert all((tmp_path / "csrc" / path).read_text() == (CSRC / path).read_text() for path in copies)
