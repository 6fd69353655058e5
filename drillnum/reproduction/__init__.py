"""Rerun both papers' experiments, under their own protocols and leak-free ones, and judge their claims."""
