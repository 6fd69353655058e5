# Bridge to csrc/fitness.inc.h and csrc/kmeans.inc.h.

from libc.stdlib cimport free, malloc

cdef extern from "pythread.h" nogil:
    unsigned long PyThread_start_new_thread(void (*)(void *) noexcept nogil, void *)

cdef struct _Scoring:
    const dn_kernels *kernels
    dn_population *job
    double *rmse
    char *scratch
    size_t scratch_bytes, joined, left


cdef void _score_members(void *shared) noexcept nogil:
    cdef _Scoring *scoring = <_Scoring *>shared
    cdef char *scratch = scoring.scratch + (dn_shared_add(&scoring.joined) - 1) * scoring.scratch_bytes
    scoring.kernels.population_fitness(scoring.job, scoring.rmse, _aligned(scratch))
    dn_shared_add(&scoring.left)


cdef void _score_on_threads(_Scoring *scoring, size_t threads) noexcept nogil:
    """A population takes about a millisecond, too little to start a Python thread and pass it the GIL."""
    cdef size_t started = 1, waits = 0
    while started < threads and PyThread_start_new_thread(_score_members, scoring) != <unsigned long>-1:
        started += 1
    _score_members(scoring)
    while dn_shared_load(&scoring.left) < started:
        dn_wait(waits)
        waits += 1


def population_fitness(Table table, const double[:, ::1] members, const double[::1] ridges, rows,
                       bint leave_one_out, hidden, size_t threads=1):
    """Return each member's RMSE. `hidden` holds a MELM's layer widths, and is empty for an RBF network."""
    cdef const double[:, ::1] X = rows.X
    cdef const double[::1] y = rows.y, counts = rows.counts, scatter = rows.scatter
    inputs = X.shape[1]
    widths = tuple(hidden) or (members.shape[1] // (inputs + 1),)
    size = sum([(below + 1) * above for below, above in zip((inputs, *widths), widths)])
    if table.dtype != np.float64 or min(X.shape[0], inputs, members.shape[0], *widths) < 1:
        raise ValueError("fitness needs a float64 table, and rows, inputs, members and units")
    if members.shape[1] != size or ridges.shape[0] != members.shape[0]:
        raise ValueError(f"fitness needs members of {size} values and one ridge each")
    if not X.shape[0] == y.shape[0] == counts.shape[0] == scatter.shape[0]:
        raise ValueError("the columns of rows differ in length")

    cdef const size_t[::1] units = np.array(widths, np.uintp)
    cdef dn_population job = dn_population(
        X.shape[0], X.shape[1], &X[0, 0], &y[0], &counts[0], &scatter[0], len(hidden), &units[0],
        members.shape[0], members.shape[1], &members[0, 0], &ridges[0], leave_one_out, 0)
    result = np.empty(members.shape[0])
    cdef double[::1] rmse = result
    cdef size_t each = DN_ALIGNMENT + table.kernels.fitness_scratch_bytes(&job)
    threads = min(threads, job.members) if DN_THREADS_SHARE and threads else 1
    cdef _Scoring scoring = _Scoring(table.kernels, &job, &rmse[0], <char *>malloc(threads * each), each, 0, 0)
    if scoring.scratch == NULL:
        raise MemoryError()
    with nogil:
        _score_on_threads(&scoring, threads)
        free(scoring.scratch)
    return result


def cluster_sums(Table table, const double[:, ::1] columns, const double[:, ::1] centers):
    """Return, for each centre, the sum of the points nearest to it and then their number."""
    if table.dtype != np.float64 or centers.shape[1] != columns.shape[0]:
        raise ValueError("k-means needs a float64 table, and centres as wide as the points")
    if min(columns.shape[0], columns.shape[1], centers.shape[0]) < 1:
        raise ValueError("k-means needs points and centres")
    result = np.zeros((centers.shape[0], centers.shape[1] + 1))
    cdef double[:, ::1] sums = result
    cdef double[::1] tail = np.zeros(columns.shape[0] * DN_KMEANS_RUN * table.lanes)
    with nogil:
        table.kernels.cluster_sums(&columns[0, 0], columns.shape[1], columns.shape[0], &centers[0, 0],
                                   centers.shape[0], &sums[0, 0], &tail[0])
    return result
