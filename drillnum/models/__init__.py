"""The four regressors: arrays in, arrays out."""
