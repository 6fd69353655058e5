# distutils: sources = csrc/runtime/denoiser.c csrc/runtime/paper_inputs.c csrc/runtime/field_inputs.c csrc/runtime/interval.c
"""Bridge to the forecaster's per-bin steps in csrc/runtime. Each function is as its twin in drillnum/reference."""

from libc.math cimport isnan

import numpy as np


cdef extern from "denoiser.h" nogil:
    enum: DN_DENOISER_HISTORY
    ctypedef struct dn_denoiser:
        pass
    double dn_denoiser_step(dn_denoiser *, int, double)

cdef extern from "paper_inputs.h" nogil:
    ctypedef struct dn_paper_settings:
        int channels
        int method
        const double *center
        const double *gain
        const double *fill
    double dn_paper_step(const dn_paper_settings *, dn_denoiser *, const double *, double *)

cdef extern from "field_inputs.h" nogil:
    enum: DN_PUMP_SIGNALS
    enum: DN_FIELD_COLUMNS
    ctypedef struct dn_field_settings:
        double step_s
        int extras
    ctypedef struct dn_field:
        pass
    ctypedef struct dn_field_extra:
        pass
    double dn_field_step(const dn_field_settings *, dn_field *, dn_field_extra *, const double *, double *)

cdef extern from "interval.h" nogil:
    ctypedef struct dn_interval_settings:
        int horizon
        int answers
        double gain
        double offset[3]
        double rate
    ctypedef struct dn_interval:
        pass
    ctypedef struct dn_pending:
        pass
    void dn_interval_step(const dn_interval_settings *, dn_interval *, dn_pending *, double, double, const double *,
                          double *)


cdef int _require(bint shapes_agree) except -1:
    if not shapes_agree:
        raise ValueError("The arrays do not match the state.")
    return 0


def denoise_causal(double[:, ::1] history, int method, const double[:, :] values):
    cdef Py_ssize_t bins = values.shape[0], channels = values.shape[1], index, c
    _require(history.shape[0] == channels and history.shape[1] == DN_DENOISER_HISTORY)
    result = np.empty((bins, channels))
    cdef double[:, ::1] out = result
    with nogil:
        for index in range(bins):
            for c in range(channels):
                out[index, c] = dn_denoiser_step(<dn_denoiser *> &history[c, 0], method, values[index, c])
    return result


def paper_rows(double[:, ::1] history, int method, const double[::1] center, const double[::1] gain,
               const double[::1] fill, const double[:, ::1] values):
    cdef Py_ssize_t bins = values.shape[0], channels = values.shape[1], index, c
    _require(0 < channels == history.shape[0] == center.shape[0] == gain.shape[0] == fill.shape[0])
    _require(history.shape[1] == DN_DENOISER_HISTORY)
    cdef dn_paper_settings settings = dn_paper_settings(channels, method, &center[0], &gain[0], &fill[0])
    result = np.empty((bins, channels), np.float32), np.empty(bins)
    cdef float[:, ::1] rows = result[0]
    cdef double[::1] units = result[1], row = np.empty(channels)
    with nogil:
        for index in range(bins):
            units[index] = dn_paper_step(&settings, <dn_denoiser *> &history[0, 0], &values[index, 0], &row[0])
            for c in range(channels):
                rows[index, c] = <float> row[c]
    return result


def field_rows(double[::1] state, double step_s, const double[:, ::1] values):
    cdef Py_ssize_t bins = values.shape[0], extras = values.shape[1] - 1 - DN_PUMP_SIGNALS, index, c
    _require(extras >= 0 and state.shape[0] * sizeof(double) == sizeof(dn_field) + extras * sizeof(dn_field_extra))
    cdef dn_field_settings settings = dn_field_settings(step_s, extras)
    cdef dn_field *field = <dn_field *> &state[0]
    result = np.empty((bins, DN_FIELD_COLUMNS + extras), np.float32), np.empty(bins)
    cdef float[:, ::1] rows = result[0]
    cdef double[::1] units = result[1], row = np.empty(rows.shape[1])
    with nogil:
        for index in range(bins):
            units[index] = dn_field_step(&settings, field, <dn_field_extra *> (field + 1), &values[index, 0], &row[0])
            for c in range(rows.shape[1]):
                rows[index, c] = <float> row[c]
    return result


def finish_forecasts(double[::1] state, double gain, const double[::1] offset, double rate, const double[::1] pit,
                     const double[::1] units, const double[:, ::1] answers):
    cdef Py_ssize_t bins = pit.shape[0], index
    cdef dn_interval_settings settings
    settings.horizon, settings.answers = (state.shape[0] - 2) // 3, answers.shape[1]
    _require(settings.horizon > 0 and 0 <= state[1] < settings.horizon and settings.answers in (1, 6))
    _require(offset.shape[0] == 3 and bins == units.shape[0] == answers.shape[0])
    settings.gain, settings.rate = gain, rate
    for index in range(3):
        settings.offset[index] = offset[index]
    result = np.empty((bins, 3))
    cdef double[:, ::1] out = result
    cdef const double *answer
    with nogil:
        for index in range(bins):
            answer = &answers[index, 0]
            if isnan(answer[0]):
                answer = NULL
            dn_interval_step(&settings, <dn_interval *> &state[0], <dn_pending *> &state[2], pit[index], units[index],
                             answer, &out[index, 0])
    return result
