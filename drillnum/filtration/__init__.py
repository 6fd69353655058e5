"""Filtration: the filtrate model, outlier screening and the analyses of [FV]."""
