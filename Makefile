# `make demo` and `make test` need only Python 3.11+, make and a C compiler. Both create .venv.

PYTHON ?= python3
BIN := .venv/bin
COMPILED := setup.py pyproject.toml $(shell find csrc drillnum/backend -type f -name '*.[ch]' -o -name '*.pyx' -o -name '*.pxi')

.PHONY: demo test lint test-sanitized test-arm benchmark clean

demo: .venv/installed
	$(BIN)/drillnum demo

test: .venv/installed
	$(BIN)/python -m pytest

lint: .venv/installed
	$(BIN)/pip install --quiet ruff mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The compiled code's tests under the address and undefined-behaviour sanitizers. Needs GCC.
test-sanitized: .venv/installed
	scripts/test_sanitized.sh $(BIN)/python

# The NEON table and the Cortex-M4F export on emulated Arm. The script lists the Debian packages that it needs.
test-arm: .venv/installed
	scripts/test_arm.sh $(BIN)/python

benchmark: .venv/installed
	$(BIN)/pip install --quiet -r scripts/benchmarks/peers.txt
	$(BIN)/python scripts/benchmark.py

clean:
	rm -rf .venv build drillnum-demo.png *.egg-info drillnum/backend/*.so

.venv/installed: $(COMPILED)
	test -d .venv || $(PYTHON) -m venv .venv
	rm -f drillnum/backend/*.so
	$(BIN)/pip install --quiet --editable '.[all,test]'
	touch $@
