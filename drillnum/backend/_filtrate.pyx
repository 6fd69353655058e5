# distutils: sources = csrc/runtime/filtrate.c
"""Bridge to the filtrate step of the runtime."""

import numpy as np

cdef extern from "filtrate.h" nogil:
    ctypedef struct dn_filtrate_settings:
        size_t n_inputs
        int as_published
        const double *input_low
        const double *input_high
        double level_low, level_high, mean_level, trust
        const double *change_scale
        const double *change_weight
        double gap_weight_alone, still_width
        const double *half_width

    ctypedef struct dn_mud_check:
        const double *inputs
        double regression

    ctypedef struct dn_filtrate_estimate:
        double filtrate_ml, low_ml, high_ml
        int out_of_range, basis

    dn_filtrate_estimate dn_estimate_filtrate(const dn_filtrate_settings *, const dn_mud_check *, double,
                                              const dn_mud_check *)


def estimate_filtrate(settings, now, const double[::1] last_ml, last):
    cdef const double[:, ::1] inputs = now.inputs, last_inputs = last.inputs
    cdef const double[::1] regression = now.regression, last_regression = last.regression
    cdef const double[::1] low = settings.input_low, high = settings.input_high, half_width = settings.half_width
    cdef const double[::1] scale = settings.change_scale, weight = settings.change_weight
    cdef Py_ssize_t rows = inputs.shape[0], n = inputs.shape[1], i
    if not (
        0 < n == last_inputs.shape[1] == low.shape[0] == high.shape[0] == scale.shape[0] == weight.shape[0] - 3
        and rows == last_inputs.shape[0] == regression.shape[0] == last_regression.shape[0] == last_ml.shape[0]
        and half_width.shape[0] == 3
    ):
        raise ValueError("the checks and the settings disagree in shape")

    cdef dn_filtrate_settings s
    s.n_inputs, s.as_published = n, settings.as_published
    s.input_low, s.input_high = &low[0], &high[0]
    s.level_low, s.level_high = settings.level_low, settings.level_high
    s.mean_level, s.trust = settings.mean_level, settings.trust
    s.change_scale, s.change_weight, s.half_width = &scale[0], &weight[0], &half_width[0]
    s.gap_weight_alone, s.still_width = settings.gap_weight_alone, settings.still_width

    volumes, flags, bases = np.empty((rows, 3)), np.empty(rows, np.uint8), np.empty(rows, np.intp)
    cdef double[:, ::1] volume = volumes
    cdef unsigned char[::1] flag = flags
    cdef Py_ssize_t[::1] basis = bases
    cdef dn_mud_check check, tested
    cdef dn_filtrate_estimate out
    with nogil:
        for i in range(rows):
            check.inputs, check.regression = &inputs[i, 0], regression[i]
            tested.inputs, tested.regression = &last_inputs[i, 0], last_regression[i]
            out = dn_estimate_filtrate(&s, &check, last_ml[i], &tested)
            volume[i, 0], volume[i, 1], volume[i, 2] = out.filtrate_ml, out.low_ml, out.high_ml
            flag[i], basis[i] = out.out_of_range, out.basis
    return volumes, flags.view(np.bool_), bases
