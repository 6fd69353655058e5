#!/usr/bin/env bash
# Build a copy of the package with GCC's address and undefined-behaviour sanitizers, and run the tests on it.
# usage: scripts/test_sanitized.sh PYTHON [PYTEST ARGUMENTS]
set -euo pipefail
python=$(realpath --no-symlinks "$(command -v "$1")")
shift
copy=build/sanitized
flags='-fsanitize=address,undefined -fno-sanitize-recover=all'

"$python" -m pip install --quiet cython setuptools
CC=gcc CFLAGS="$flags" LDFLAGS="$flags" "$python" setup.py --quiet build --build-base $copy --build-lib $copy/lib
test "$(find $copy/lib -name '*.so' | wc -l)" -eq "$(find drillnum -name '*.pyx' | wc -l)"

# Python itself is not instrumented: preload the runtime, give it every allocation, and ignore Python's leaks.
# -P keeps the checkout off the path, so that the copy is what gets imported.
[ $# -gt 0 ] || set -- tests/backend tests/reference tests/preprocess tests/models tests/circulation tests/filtration
LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)" PYTHONMALLOC=malloc \
    ASAN_OPTIONS=detect_leaks=0 PYTHONPATH=$PWD/$copy/lib "$python" -P -m pytest -q --capture=sys "$@"
