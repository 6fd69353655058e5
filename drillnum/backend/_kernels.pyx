# distutils: sources = csrc/dispatch.c csrc/isa/scalar_f32.c csrc/isa/scalar_f64.c csrc/isa/base_f32.c csrc/isa/base_f64.c csrc/isa/avx2_f32.c csrc/isa/avx2_f64.c csrc/isa/avx512_f32.c csrc/isa/avx512_f64.c
"""Bridge to the vector kernels' function tables. It checks every size before C sees a pointer."""

from libc.stdint cimport int64_t, uintptr_t

import numpy as np

cdef extern from "kernels.h" nogil:
    enum: DN_ALIGNMENT, DN_KMEANS_RUN, DN_MAX_SHARES, DN_MAX_SETS, DN_THREADS_SHARE

    ctypedef struct dn_network:
        size_t inputs, steps, layers, directions, outputs
        const size_t *units

    ctypedef struct dn_training:
        dn_network net
        const void *rows
        const void *y
        const void *importance
        const void *quantiles
        const int64_t *starts
        const int64_t *order
        const double *rates
        void *weights
        void *mean
        void *square
        void *gradients
        double beta1, beta2, epsilon, clip_norm, weight_decay
        double losses[DN_MAX_SHARES]
        size_t count, batch_size, stride, shares, step, batch, claimed, finished, stopped

    ctypedef struct dn_population:
        size_t rows, inputs
        const double *X
        const double *y
        const double *counts
        const double *scatter
        size_t layers
        const size_t *units
        size_t members, member_size
        const double *parameters
        const double *ridges
        int leave_one_out
        size_t claimed

    ctypedef int (*dn_heartbeat)(void *, size_t) noexcept nogil
    ctypedef void (*dn_predict)(
        const dn_network *, const void *, const void *, const int64_t *, size_t, void *, void *) noexcept nogil

    ctypedef struct dn_kernels:
        size_t lanes, tile_windows
        size_t (*batch_scratch_bytes)(const dn_network *) noexcept nogil
        dn_predict predict_batch
        size_t (*window_scratch_bytes)(const dn_network *) noexcept nogil
        dn_predict predict_each
        size_t (*training_scratch_bytes)(const dn_network *) noexcept nogil
        void (*train)(dn_training *, void *, dn_heartbeat, void *) noexcept nogil
        void (*activations)(const void *, size_t, void *, void *) noexcept nogil
        double (*multiply_add)(size_t) noexcept nogil
        size_t (*fitness_scratch_bytes)(const dn_population *) noexcept nogil
        void (*population_fitness)(dn_population *, double *, void *) noexcept nogil
        void (*cluster_sums)(const double *, size_t, size_t, const double *, size_t, double *, double *) noexcept nogil

    ctypedef struct dn_instruction_set:
        const char *name
        const dn_kernels *float32
        const dn_kernels *float64

    size_t dn_instruction_sets(dn_instruction_set *)
    size_t dn_shared_load(size_t *)
    size_t dn_shared_add(size_t *)
    void dn_wait(size_t)


cdef dn_instruction_set _sets[DN_MAX_SETS]
cdef size_t _set_count = dn_instruction_sets(_sets)
TABLES = tuple([_sets[k].name.decode() for k in range(_set_count)])


cdef class Table:
    """The kernels of one instruction set and floating-point type."""

    cdef const dn_kernels *kernels
    cdef readonly str name
    cdef readonly object dtype
    cdef readonly size_t lanes, tile_windows

    def __cinit__(self, str name, dtype):
        cdef size_t k = TABLES.index(name)
        self.name, self.dtype = name, np.dtype(dtype)
        if self.dtype not in (np.float32, np.float64):
            raise TypeError(f"no kernels for {self.dtype}")
        self.kernels = _sets[k].float32 if self.dtype == np.float32 else _sets[k].float64
        self.lanes, self.tile_windows = self.kernels.lanes, self.kernels.tile_windows

    def activations(self, x):
        """Return the table's sigmoid and tanh of each value."""
        padded = np.resize(np.asarray(x, self.dtype), len(x) + self.lanes - len(x) % self.lanes)
        sigmoids, tanhs = np.empty_like(padded), np.empty_like(padded)
        self.kernels.activations(_data(padded, self.dtype), len(padded), _data(sigmoids, self.dtype), _data(tanhs, self.dtype))
        return sigmoids[: len(x)], tanhs[: len(x)]

    def multiply_add(self, size_t rounds):
        """Do nothing but fused multiply-adds; return how many floating-point operations that was."""
        return self.kernels.multiply_add(rounds)


cdef extern from "Python.h":
    int PyObject_GetBuffer(object, Py_buffer *, int) except -1
    void PyBuffer_Release(Py_buffer *)
    enum: PyBUF_C_CONTIGUOUS


cdef void *_data(array, dtype, Py_ssize_t at_least=0) except? NULL:
    """Return the address of a C-ordered array of `dtype`, which the caller keeps alive."""
    cdef Py_buffer view
    if (array.dtype is not dtype and array.dtype != dtype) or array.size < at_least:
        raise ValueError(f"expected at least {at_least} of {dtype}, got {array.size} of {array.dtype}")
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    cdef void *address = view.buf
    PyBuffer_Release(&view)
    return address


cdef inline void *_aligned(void *address) noexcept nogil:
    return <void *>((<uintptr_t>address + DN_ALIGNMENT - 1) // DN_ALIGNMENT * DN_ALIGNMENT)


cdef _aligned_zeros(size_t count, dtype):
    block = np.zeros(count * dtype.itemsize + DN_ALIGNMENT, np.uint8)
    cdef char *address = <char *>_data(block, block.dtype)
    cdef size_t offset = <char *>_aligned(address) - address
    return block[offset : offset + count * dtype.itemsize].view(dtype)


include "_network.pxi"
include "_fitness.pxi"
