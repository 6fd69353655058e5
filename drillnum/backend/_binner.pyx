# distutils: sources = csrc/runtime/binner.c
"""Bridge to csrc/runtime/binner.c."""

import numpy as np


cdef extern from "binner.h" nogil:
    ctypedef struct dn_binner_settings:
        double step_s
        int hold_bins
        int channels
    ctypedef struct dn_binner:
        double open
    ctypedef struct dn_binner_channel:
        pass
    int dn_binner_close(const dn_binner_settings *, dn_binner *, dn_binner_channel *, double, double *, double *,
                        unsigned char *)
    void dn_binner_add_series(dn_binner *, dn_binner_channel *, const double *, size_t, Py_ssize_t)


def push(double[::1] state, double step_s, int hold_bins, const double[::1] time, list columns):
    """As reference.binning.push. The columns must be aligned."""
    cdef int channels = (state.shape[0] - 2) // 4
    cdef Py_ssize_t rows = time.shape[0], row = 0, stop, filled, room, c
    cdef int added = 0 if columns is None else channels
    if channels < 1 or (added and [len(values) for values in columns] != [rows] * channels):
        raise ValueError("The samples do not match the binner's state.")
    cdef dn_binner_settings settings = dn_binner_settings(step_s, hold_bins, channels)
    cdef dn_binner *binner = <dn_binner *> &state[0]
    cdef dn_binner_channel *each = <dn_binner_channel *> &state[2]

    # The columns are read where they lie: gathering them first would take as long as the binning.
    cdef const double[:] column
    cdef Py_ssize_t[::1] address = np.empty(channels, np.intp), stride = np.empty(channels, np.intp)
    for c in range(added):
        column = columns[c]
        address[c], stride[c] = <Py_ssize_t> &column[0], column.strides[0] // <Py_ssize_t> sizeof(double)

    cdef double[::1] bin_time
    cdef double[:, ::1] means
    cdef unsigned char[:, ::1] status
    # Enough for an unbroken log; gaps and clock jumps may take further blocks.
    room = 16 + (<Py_ssize_t> min(abs(time[rows - 1] - time[0]) / step_s, 2.0 * rows) if rows else 0)
    blocks = []
    while row < rows or not blocks:
        block = np.empty(room), np.empty((room, channels)), np.empty((room, channels), np.uint8)
        bin_time, means, status = block
        filled = 0
        with nogil:
            while row < rows and filled < room:
                if dn_binner_close(&settings, binner, each, time[row], &bin_time[filled], &means[filled, 0],
                                   &status[filled, 0]):
                    filled += 1
                    continue
                stop = row + 1
                while stop < rows and time[row] <= time[stop] and time[stop] / step_s <= binner.open:
                    stop += 1
                for c in range(added):
                    dn_binner_add_series(binner, &each[c], <const double *> address[c] + row * stride[c], stop - row,
                                         stride[c])
                row = stop
        blocks.append(tuple([part[:filled] for part in block]))
        room *= 2
    if len(blocks) == 1:
        return blocks[0]
    return tuple([np.concatenate(parts) for parts in zip(*blocks)])
