"""Bridges to the C code, and the choice between it and the NumPy reference."""
