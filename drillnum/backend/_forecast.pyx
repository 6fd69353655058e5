# distutils: sources = csrc/runtime/denoiser.c
"""Bridge to the forecaster's per-bin steps in csrc/runtime."""

import numpy as np


cdef extern from "denoiser.h" nogil:
    enum: DN_DENOISER_HISTORY
    ctypedef struct dn_denoiser:
        pass
    double dn_denoiser_step(dn_denoiser *, int, double)


def denoise_causal(double[:, ::1] history, int method, const double[:, :] values):
    """As reference.wavelet.denoise_causal."""
    cdef Py_ssize_t rows = values.shape[0], channels = values.shape[1], row, c
    if history.shape[0] != channels or history.shape[1] != DN_DENOISER_HISTORY:
        raise ValueError("The values do not match the denoiser's state.")
    result = np.empty((rows, channels))
    cdef double[:, ::1] out = result
    with nogil:
        for row in range(rows):
            for c in range(channels):
                out[row, c] = dn_denoiser_step(<dn_denoiser *> &history[c, 0], method, values[row, c])
    return result
