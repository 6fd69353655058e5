"""Errors, checks, shared records and model files: what every other layer builds on."""
