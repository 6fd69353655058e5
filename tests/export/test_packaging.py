"""A built package carries the C that an export copies."""

import shutil
import sys
from pathlib import Path

import pytest
from support.exports import fitted, run

from drillnum.export import export_c

ROOT = Path(__file__).parents[2]


def test_package_built_without_a_compiler_exports_the_same_files(tmp_path):
    pytest.importorskip("setuptools")
    pytest.importorskip("Cython")
    source = tmp_path / "source"
    for name in "drillnum", "csrc":  # without the bridges, as when no compiler is found
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("*.pyx", "*.so", "__pycache__"))
    for name in "setup.py", "pyproject.toml", "MANIFEST.in", "README.md":
        shutil.copy(ROOT / name, source)
    run(sys.executable, "setup.py", "--quiet", "build", "--build-lib", tmp_path / "site", cwd=source)
    shutil.rmtree(source)

    fitted("small field").save(tmp_path / "model.npz")
    run(sys.executable, "-m", "drillnum", "export", "../model.npz", "-o", "../built", cwd=tmp_path / "site")
    export_c(fitted("small field"), tmp_path / "here")
    built, here = ((tmp_path / name / "SHA256SUMS").read_text().splitlines() for name in ("built", "here"))
    assert [line for line in built if "vectors.h" not in line] == [line for line in here if "vectors.h" not in line]
