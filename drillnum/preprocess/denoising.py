"""Wavelet denoising, [LC] Section 3.3: of a whole series as published, and causally as a forecast needs."""

import math

import numpy as np
from numpy.typing import ArrayLike

from drillnum._base.errors import InputError
from drillnum._base.types import Array
from drillnum._base.validation import as_numbers, check_choice, check_finite, check_whole
from drillnum.backend.loader import compiled
from drillnum.reference import wavelet as twin
from drillnum.reference.wavelet import HISTORY, LEVELS, METHODS, WAVELET


def denoise(signal: ArrayLike, method: str = "fixed", wavelet: str = WAVELET, levels: int = LEVELS) -> Array:
    """Denoise a whole series, (rows,) or (rows, channels), by the "hard", "soft" or "fixed" threshold.

    Each output depends on later rows, so this must never feed a forecast: use `denoise_causal`. NaN stays NaN, and
    the stretches between are denoised apart. A stretch too short for `levels` gets as many as it supports.
    """
    import pywt

    check_choice(method, "method", METHODS)
    check_choice(wavelet, "wavelet", pywt.wavelist(kind="discrete"))
    check_whole(levels, "levels")
    values = _as_signal(signal)
    result = values.T.copy()
    if result.size and np.isfinite(result).all():
        return twin.denoise(result, method, wavelet, levels).T
    for series in np.atleast_2d(result):
        series[np.isinf(series)] = np.nan
        for start, stop in twin.finite_stretches(series):
            series[start:stop] = twin.denoise(series[start:stop], method, wavelet, levels)
    return result.T


def denoise_causal(signal: ArrayLike, method: str = "fixed") -> Array:
    """Denoise (rows,) or (rows, channels) so that no output depends on a later row.

    Output t is the last value of `denoise` applied to the 128 rows up to t (db4, three levels). The first value
    stands in for rows before the start; NaN stays NaN and starts the filter afresh.
    """
    check_choice(method, "method", METHODS)
    values = _as_signal(signal)
    table = values if values.ndim == 2 else values[:, None]
    history = np.full((table.shape[1], HISTORY), np.nan)
    run = (compiled("_forecast") or twin).denoise_causal
    return run(history, METHODS.index(method), table).reshape(values.shape)


def snr_db(raw: ArrayLike, denoised: ArrayLike) -> float:
    """The paper's signal-to-noise ratio: the raw signal's energy over that of what was removed, in decibels.

    Like `removed_rmse`, it rewards removing nothing, so it describes a denoiser and cannot choose one.
    """
    removed = removed_rmse(raw, denoised)
    if removed == 0:
        return math.inf
    level = np.sqrt(np.mean(as_numbers(raw, "raw") ** 2))
    return 20 * math.log10(level / removed) if level else -math.inf


def removed_rmse(raw: ArrayLike, denoised: ArrayLike) -> float:
    """The root mean square of what the denoiser removed."""
    before = check_finite(as_numbers(raw, "raw"), "raw")
    after = check_finite(as_numbers(denoised, "denoised"), "denoised")
    if before.shape != after.shape or before.size == 0:
        raise InputError(f"raw is {before.shape} and denoised is {after.shape}. Give one signal before and after.")
    return float(np.sqrt(np.mean((before - after) ** 2)))


def _as_signal(signal: ArrayLike) -> Array:
    values = as_numbers(signal, "signal")
    if values.ndim not in (1, 2):
        raise InputError(f"signal has shape {values.shape}. Give (rows,) or (rows, channels).")
    return values
