# Prediction and training of LSTM networks.

from cpython.exc cimport PyErr_CheckSignals
from libc.stdlib cimport free, malloc

cdef object _INDEX = np.dtype(np.int64)


cdef class _Network:
    """A network's sizes as C sees them."""

    cdef Table table
    cdef dn_network net
    cdef size_t[::1] units
    cdef object shape

    cdef _describe(self, Table table, shape):
        if min(shape.inputs, shape.outputs, *shape.hidden) < 1 or not shape.hidden or shape.directions not in (1, 2):
            raise ValueError(f"impossible network: {shape}")
        self.table, self.shape, self.units = table, shape, np.array(shape.hidden, np.uintp)
        self.net.inputs, self.net.outputs, self.net.directions = shape.inputs, shape.outputs, shape.directions
        self.net.layers, self.net.units = len(shape.hidden), &self.units[0]

    cdef _place(self, blocks, size_t spare=0):
        """Join weight blocks in aligned memory, with at least `spare` zeros after them."""
        flat = np.concatenate([block.ravel() for block in blocks])
        placed = _aligned_zeros((len(flat) + spare + DN_ALIGNMENT - 1) // DN_ALIGNMENT * DN_ALIGNMENT, self.table.dtype)
        placed[: len(flat)] = flat
        return placed

    cdef _in_tile_order(self, weights):
        """Reorder each LSTM from (row, gate, unit) to (unit, row, gate)."""
        *lstms, head = self.shape.blocks(weights)
        return [*[block.reshape(len(block), 4, -1).transpose(2, 0, 1) for block in lstms], head]

    cdef _in_window_order(self, weights):
        """Pad each LSTM's rows to whole vectors."""
        *lstms, head = self.shape.blocks(weights)
        padding = [np.zeros((len(block), -block.shape[1] % self.table.lanes)) for block in lstms]
        return [*[np.hstack(pair) for pair in zip(lstms, padding)], head]

    cdef const int64_t *_starts(self, rows, starts, Py_ssize_t steps) except? NULL:
        """Return the windows' start rows, once every window is known to lie inside `rows`."""
        cdef const int64_t *first = <const int64_t *>_data(starts, _INDEX)
        cdef int64_t last = len(rows) - steps
        cdef Py_ssize_t k
        if steps < 1 or rows.shape != (len(rows), self.net.inputs):
            raise ValueError(f"rows of shape {rows.shape} and {steps} steps do not fit the network")
        for k in range(len(starts)):
            if not 0 <= first[k] <= last:
                raise ValueError(f"window {k} lies outside the rows")
        return first


cdef class Predictor(_Network):
    """Fixed weights, laid out for both prediction kernels. Any number of threads may share one."""

    cdef object weights, tile_weights, window_weights

    def __cinit__(self, Table table, shape, weights):
        self._describe(table, shape)
        self.weights = weights

    def predict(self, rows, starts, Py_ssize_t steps, out):
        """Fill `out` (windows, outputs)."""
        cdef const dn_kernels *kernels = self.table.kernels
        cdef const int64_t *first = self._starts(rows, starts, steps)
        cdef size_t count = len(starts)
        cdef dn_network net = self.net
        net.steps = steps
        dtype = self.table.dtype
        cdef bint few = 3 * count < kernels.lanes or count == 1  # too few to be worth a vector of windows
        if few and self.window_weights is None:
            self.window_weights = self._place(self._in_window_order(self.weights))
        if not few and self.tile_weights is None:
            self.tile_weights = self._place(self._in_tile_order(self.weights))
        placed = self.window_weights if few else self.tile_weights
        cdef dn_predict kernel = kernels.predict_each if few else kernels.predict_batch
        cdef const void *weights = _data(placed, dtype)
        cdef const void *values = _data(rows, dtype)
        cdef void *outputs = _data(out, dtype, count * net.outputs)
        cdef void *scratch = malloc(DN_ALIGNMENT + (kernels.window_scratch_bytes(&net) if few else kernels.batch_scratch_bytes(&net)))
        if scratch == NULL:
            raise MemoryError
        with nogil:
            kernel(&net, weights, values, first, count, outputs, _aligned(scratch))
            free(scratch)


cdef class Trainer(_Network):
    """One training run: `begin` an epoch, let each thread `work` on it, then `finish`."""

    cdef dn_training job
    cdef object task, order, rates, heartbeat, failure, source, state, scratch
    cdef readonly size_t threads

    def __cinit__(self, Table table, task, weights, adam, size_t threads):
        self._describe(table, task.shape)
        self.task = task
        windows, dtype = task.windows, table.dtype
        cdef dn_training *job = &self.job
        job.starts = self._starts(windows.rows, windows.starts, windows.steps)
        job.net = self.net
        job.net.steps = windows.steps
        job.rows = _data(windows.rows, dtype)
        job.y, job.importance = _data(task.y, dtype, len(windows)), _data(task.importance, dtype, len(windows))
        job.quantiles = NULL if task.quantiles is None else _data(task.quantiles, dtype, job.net.outputs)
        job.beta1, job.beta2, job.epsilon = adam
        job.clip_norm, job.weight_decay = task.clip_norm, task.weight_decay
        job.shares = max(1, min(DN_MAX_SHARES, (min(task.batch_size, len(windows)) - 1) // table.tile_windows + 1))

        self.source = np.concatenate([block.ravel() for block in self._in_tile_order(np.arange(len(weights)))])
        placed = self._place([weights[self.source]], table.lanes)
        job.stride = len(placed)
        self.state = [placed, *[_aligned_zeros(n * job.stride, dtype) for n in (1, 1, job.shares)]]
        job.weights, job.mean = _data(self.state[0], dtype), _data(self.state[1], dtype)
        job.square, job.gradients = _data(self.state[2], dtype), _data(self.state[3], dtype)
        self.threads = min(threads, job.shares) if DN_THREADS_SHARE else 1
        size = table.kernels.training_scratch_bytes(&job.net) // dtype.itemsize
        self.scratch = [_aligned_zeros(size, dtype) for _ in range(self.threads)]

    def begin(self, order, rates, heartbeat):
        """Set up an epoch over the windows in `order`; with `rates` None, one gradient of them all and no step."""
        cdef dn_training *job = &self.job
        if not (len(order) and 0 <= order.min() and order.max() < len(self.task.windows)):
            raise ValueError("the order names no window, or one that does not exist")
        self.order, self.rates, self.heartbeat, self.failure = order, rates, heartbeat, None
        job.order, job.count = <const int64_t *>_data(order, _INDEX), len(order)
        job.batch_size = job.count if rates is None else min(self.task.batch_size, job.count)
        job.rates = NULL if rates is None else <double *>_data(rates, np.float64, (job.count - 1) // job.batch_size + 1)
        job.batch = job.claimed = job.finished = job.stopped = 0
        for share in range(job.shares):
            job.losses[share] = 0
        self.state[3][:] = 0

    def work(self, size_t thread, bint listens):
        """Work on the epoch until it is over. The thread that `listens` hears Ctrl-C and gives the heartbeat."""
        cdef void *scratch = _data(self.scratch[thread], self.table.dtype)
        cdef dn_heartbeat heartbeat = NULL
        if listens:
            heartbeat = _beat
        with nogil:
            self.table.kernels.train(&self.job, scratch, heartbeat, <void *>self)

    def finish(self):
        """Return the epoch's mean loss, or raise what stopped it."""
        failure, self.failure = self.failure, None
        if failure is not None:
            raise failure
        return sum([self.job.losses[share] for share in range(self.job.shares)]) / self.job.count

    def weights(self):
        return self._in_reference_order(self.state[0])

    def gradient(self):
        return self._in_reference_order(self.state[3])

    cdef _in_reference_order(self, placed):
        flat = np.empty(len(self.source), placed.dtype)
        flat[self.source] = placed[: len(flat)]
        return flat


cdef int _beat(void *listener, size_t batches) noexcept with gil:
    cdef Trainer trainer = <Trainer>listener
    try:
        PyErr_CheckSignals()
        trainer.heartbeat(batches)
    except BaseException as failure:
        trainer.failure = failure
        return 1
    return 0
