# distutils: sources = csrc/runtime/monitor.c csrc/runtime/balance.c
"""Bridge to csrc/runtime/monitor.c."""

import numpy as np


cdef extern from "binner.h":
    enum: DN_MEASURED

cdef extern from "monitor.h" nogil:
    enum: DN_IN_PIT_VOLUME
    enum: DN_MONITOR_INPUTS
    ctypedef struct dn_monitor_settings:
        double sensitivity, limit, wide_limit, transfer_rate, hole_area
    ctypedef struct dn_monitor_reading:
        int state, cause
        double volume_m3, rate_m3_per_h
    ctypedef struct dn_monitor:
        pass
    void dn_monitor_reset(dn_monitor *)
    dn_monitor_reading dn_monitor_step(const dn_monitor_settings *, dn_monitor *, double,
                                       const double *, int)


def new_state():
    """As reference.monitor.new_state."""
    state = np.empty(sizeof(dn_monitor) // sizeof(double))
    cdef double[::1] flat = state
    dn_monitor_reset(<dn_monitor *> &flat[0])
    return state


def push(double[::1] flat, settings, const double[:] time, const double[:, ::1] values,
         const unsigned char[:, :] status):
    """As reference.monitor.push."""
    cdef Py_ssize_t bins = time.shape[0], row
    if (flat.shape[0] * sizeof(double) != sizeof(dn_monitor) or values.shape[0] != bins
            or status.shape[0] != bins or values.shape[1] != DN_MONITOR_INPUTS
            or status.shape[1] != DN_MONITOR_INPUTS):
        raise ValueError("The bins do not match the monitor's state.")
    cdef dn_monitor_settings fixed
    fixed.sensitivity, fixed.limit, fixed.wide_limit, fixed.transfer_rate, fixed.hole_area = settings
    result = np.empty(bins, np.uint8), np.empty(bins, np.uint8), np.empty(bins), np.empty(bins)
    cdef unsigned char[::1] state = result[0], cause = result[1]
    cdef double[::1] volume = result[2], rate = result[3]
    cdef dn_monitor_reading reading
    with nogil:
        for row in range(bins):
            reading = dn_monitor_step(&fixed, <dn_monitor *> &flat[0], time[row], &values[row, 0],
                                      status[row, DN_IN_PIT_VOLUME] == DN_MEASURED)
            state[row], cause[row] = reading.state, reading.cause
            volume[row], rate[row] = reading.volume_m3, reading.rate_m3_per_h
    return result
