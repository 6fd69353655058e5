# distutils: depends = csrc/runtime/binner.c
"""Bridge to csrc/runtime/binner.c."""

import numpy as np


# Included, not linked, so that the two calls for each sample are inlined.
cdef extern from * nogil:
    """
    #define DN_API static inline
    #include "binner.c"
    """
    ctypedef struct dn_binner_settings:
        double step_s
        int hold_bins
        int channels
    ctypedef struct dn_binner:
        pass
    ctypedef struct dn_binner_channel:
        pass
    int dn_binner_close(const dn_binner_settings *, dn_binner *, dn_binner_channel *, double,
                        double *, double *, unsigned char *)
    void dn_binner_add(const dn_binner_settings *, dn_binner *, dn_binner_channel *,
                       const double *)


def push(double[::1] state, double step_s, int hold_bins, const double[:] time, list columns):
    """As reference.binning.push."""
    cdef int channels = (state.shape[0] - 2) // 4
    cdef Py_ssize_t rows = time.shape[0], row = 0, filled, room, c
    cdef bint adding = columns is not None
    if channels < 1 or (adding and [len(each_column) for each_column in columns] != [rows] * channels):
        raise ValueError("The samples do not match the binner's state.")
    # The columns are read where they lie: gathering them first would take as long as the binning.
    cdef const double[:] column
    cdef Py_ssize_t[::1] address = np.empty(channels, np.intp), stride = np.empty(channels, np.intp)
    for c in range(channels if adding else 0):
        column = columns[c]
        address[c], stride[c] = <Py_ssize_t> &column[0], column.strides[0]
    cdef dn_binner_settings settings = dn_binner_settings(step_s, hold_bins, channels)
    cdef dn_binner *binner = <dn_binner *> &state[0]
    cdef dn_binner_channel *each = <dn_binner_channel *> &state[2]
    cdef double[::1] sample = np.empty(channels), bin_time
    cdef double[:, ::1] values
    cdef unsigned char[:, ::1] status

    # Enough for an unbroken log; gaps and clock jumps may take further blocks.
    room = 16 + (<Py_ssize_t> min(abs(time[rows - 1] - time[0]) / step_s, 2.0 * rows) if rows else 0)
    blocks = []
    while row < rows or not blocks:
        block = np.empty(room), np.empty((room, channels)), np.empty((room, channels), np.uint8)
        bin_time, values, status = block
        filled = 0
        with nogil:
            while row < rows and filled < room:
                if dn_binner_close(&settings, binner, each, time[row], &bin_time[filled],
                                   &values[filled, 0], &status[filled, 0]):
                    filled += 1
                    continue
                if adding:
                    for c in range(channels):
                        sample[c] = (<const double *> (address[c] + row * stride[c]))[0]
                    dn_binner_add(&settings, binner, each, &sample[0])
                row += 1
        blocks.append(tuple([part[:filled] for part in block]))
        room *= 2
    if len(blocks) == 1:
        return blocks[0]
    return tuple([np.concatenate(parts) for parts in zip(*blocks)])
