"""Correlations, distances and error metrics."""
