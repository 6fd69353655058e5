# distutils: sources = csrc/runtime/regressors.c
"""Bridge to csrc/runtime/regressors.c. The models have checked every shape; X has at least one row."""

from libc.stdint cimport int32_t

import numpy as np


cdef extern from "regressors.h" nogil:
    ctypedef struct dn_input_scaling:
        size_t inputs
        const double *center
        const double *gain

    ctypedef struct dn_rbf:
        dn_input_scaling scaler
        size_t count
        const double *centers
        const double *widths
        const double *weights
        double intercept

    ctypedef struct dn_melm:
        dn_input_scaling scaler
        size_t layers
        const int32_t *hidden
        const double *hidden_weights
        const double *weights
        double intercept

    ctypedef struct dn_gp:
        dn_input_scaling scaler
        size_t count
        const double *points
        const double *lengths
        const double *weights
        double intercept

    double dn_rbf_predict(const dn_rbf *model, const double *x, double *work)
    double dn_melm_predict(const dn_melm *model, const double *x, double *work)
    double dn_gp_predict(const dn_gp *model, const double *x, double *work)


def rbf_predict(const double[:, ::1] X, const double[::1] center, const double[::1] gain,
                const double[:, ::1] centers, const double[::1] widths, const double[::1] weights, double intercept):
    cdef dn_rbf model = dn_rbf(dn_input_scaling(X.shape[1], &center[0], &gain[0]),
                               centers.shape[0], &centers[0, 0], &widths[0], &weights[0], intercept)
    result = np.empty(X.shape[0])
    cdef double[::1] out = result, work = np.empty(X.shape[1])
    cdef Py_ssize_t row
    with nogil:
        for row in range(X.shape[0]):
            out[row] = dn_rbf_predict(&model, &X[row, 0], &work[0])
    return result


def melm_predict(const double[:, ::1] X, const double[::1] center, const double[::1] gain,
                 const double[::1] hidden_weights, hidden, const double[::1] weights, double intercept):
    cdef const int32_t[::1] units = np.array(hidden, dtype=np.int32)
    cdef dn_melm model = dn_melm(dn_input_scaling(X.shape[1], &center[0], &gain[0]),
                                 units.shape[0], &units[0], &hidden_weights[0], &weights[0], intercept)
    result = np.empty(X.shape[0])
    cdef double[::1] out = result, work = np.empty(X.shape[1] + sum(hidden))
    cdef Py_ssize_t row
    with nogil:
        for row in range(X.shape[0]):
            out[row] = dn_melm_predict(&model, &X[row, 0], &work[0])
    return result


def gp_predict(const double[:, ::1] X, const double[::1] center, const double[::1] gain,
               const double[:, ::1] points, const double[::1] lengths, const double[::1] weights, double intercept):
    cdef dn_gp model = dn_gp(dn_input_scaling(X.shape[1], &center[0], &gain[0]),
                             points.shape[0], &points[0, 0], &lengths[0], &weights[0], intercept)
    result = np.empty(X.shape[0])
    cdef double[::1] out = result, work = np.empty(2 * X.shape[1])
    cdef Py_ssize_t row
    with nogil:
        for row in range(X.shape[0]):
            out[row] = dn_gp_predict(&model, &X[row, 0], &work[0])
    return result
