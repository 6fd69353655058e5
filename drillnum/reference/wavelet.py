"""Wavelet shrinkage, [LC] Section 3.3. `denoise_causal` is the twin of csrc/runtime/denoiser.c.

Deviation: the paper names three methods but no wavelet, depth or threshold rule. We read them as in MATLAB's
`wden`: hard and soft use the heuristic SURE threshold at unit noise, and fixed is soft shrinkage at the universal
threshold, scaled by the noise in the finest details.
"""

import math

import numpy as np

from drillnum._base.types import Array

METHODS = ("hard", "soft", "fixed")  # in the order of the C enum
WAVELET, LEVELS = "db4", 3
HISTORY = 128  # samples that the causal filter looks back on
_BLOCK = 2048  # histories transformed at once, which bounds the memory


def finite_stretches(series: Array) -> Array:
    """Return (start, stop) of each unbroken run of finite values."""
    return np.flatnonzero(np.diff(np.isfinite(series), prepend=False, append=False)).reshape(-1, 2)


def shrink(details: Array, threshold: Array, *, soft: bool) -> Array:
    """Zero what is within the threshold; soft shrinkage also moves the rest towards zero by it.

    PyWavelets' own soft rule divides by the coefficient, so it turns a flat signal into NaN.
    """
    if soft:
        return details - np.clip(details, -threshold, threshold)
    return np.where(np.abs(details) > threshold, details, 0.0)


def median_size(details: Array) -> Array:
    """The median of |details| along the last axis; `np.median` takes several times as long."""
    middle = details.shape[-1] // 2
    sizes = np.abs(details)
    sizes.partition(middle)
    upper = sizes[..., middle : middle + 1]
    return upper if details.shape[-1] % 2 else (sizes[..., :middle].max(axis=-1, keepdims=True) + upper) / 2


def heuristic_sure(details: Array) -> Array:
    """Stein's threshold for unit noise, or the universal one where the level holds little but noise."""
    n = details.shape[-1]
    squares = np.sort(details**2)
    k = np.arange(1, n + 1)
    risk = n - 2 * k + squares.cumsum(axis=-1) + (n - k) * squares
    stein = np.sqrt(np.take_along_axis(squares, risk.argmin(axis=-1, keepdims=True), axis=-1))
    universal = math.sqrt(2 * math.log(n))
    sparse = (squares.sum(axis=-1, keepdims=True) - n) / n < math.log2(n) ** 1.5 / math.sqrt(n)
    return np.where(sparse, universal, np.minimum(universal, stein))


def denoise(signals: Array, method: str, wavelet: str, levels: int) -> Array:
    """Denoise along the last axis. Every output depends on later samples too."""
    import pywt

    length = signals.shape[-1]
    levels = min(levels, pywt.dwt_max_level(length, wavelet))
    if levels == 0:
        return signals.copy()
    approximation, *details = pywt.wavedec(signals, wavelet, mode="symmetric", level=levels)
    if method == "fixed":
        noise = median_size(details[-1]) / 0.6745
        count = sum(part.shape[-1] for part in [approximation, *details])
        thresholds = [noise * math.sqrt(2 * math.log(count))] * levels
    else:
        thresholds = [heuristic_sure(level) for level in details]
    shrunk = [shrink(d, t, soft=method != "hard") for d, t in zip(details, thresholds, strict=True)]
    # An odd length comes back one sample longer, at the end.
    return pywt.waverec([approximation, *shrunk], wavelet, mode="symmetric")[..., :length]


def denoise_causal(history: Array, method: int, values: Array) -> Array:
    """Give each of `values` (rows, channels) the last sample of its own denoised history.

    `history` (channels, HISTORY) is carried between calls. NaN empties it, and the next value fills it.
    """
    result = np.full(values.shape, np.nan)
    for past, column, out in zip(history, values.T, result.T, strict=True):
        for start, stop in finite_stretches(column):
            if start > 0 or np.isnan(past[-1]):
                past[:] = column[start]
            series = np.concatenate([past[1:], column[start:stop]])
            views = np.lib.stride_tricks.sliding_window_view(series, HISTORY)
            for first in range(0, len(views), _BLOCK):
                block = views[first : first + _BLOCK].copy()
                out[start + first :][: len(block)] = denoise(block, METHODS[method], WAVELET, LEVELS)[:, -1]
            past[:] = views[-1]
        if len(column) and not np.isfinite(column[-1]):
            past[:] = np.nan
    return result
