"""Sections of scripts/benchmark.py. Each has `run(options)`, which yields rows and notes."""
