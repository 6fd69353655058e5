/* The costly half of a k-means step, with points in the lanes. Reference: reference.kmeans.cluster_sums. */

/* Write the index of each point's nearest centre, the first of any that tie. columns is (inputs, pitch). */
DN_INLINE void nearest_in_run(const real *columns, size_t pitch, size_t inputs, const real *centers, size_t count,
                              real *nearest) {
    vec least[DN_KMEANS_RUN], index[DN_KMEANS_RUN];
    UNROLL for (size_t r = 0; r < DN_KMEANS_RUN; r++) least[r] = splat(INFINITY), index[r] = splat(0);
    for (size_t k = 0; k < count; k++) {
        vec squared[DN_KMEANS_RUN];
        UNROLL for (size_t r = 0; r < DN_KMEANS_RUN; r++) squared[r] = splat(0);
        for (size_t j = 0; j < inputs; j++)
            UNROLL for (size_t r = 0; r < DN_KMEANS_RUN; r++) {
                const vec gap = load(columns + j * pitch + r * LANES) - splat(centers[k * inputs + j]);
                squared[r] = muladd(gap, gap, squared[r]);
            }
        UNROLL for (size_t r = 0; r < DN_KMEANS_RUN; r++) {
            index[r] = where_less(squared[r], least[r], splat((real)k), index[r]);
            least[r] = where_less(squared[r], least[r], squared[r], least[r]);
        }
    }
    UNROLL for (size_t r = 0; r < DN_KMEANS_RUN; r++) store(nearest + r * LANES, index[r]);
}

static void cluster_sums(const double *columns, size_t points, size_t inputs, const double *centers, size_t count,
                         double *sums, double *tail) {
    enum { RUN_POINTS = DN_KMEANS_RUN * LANES };
    for (size_t first = 0; first < points; first += RUN_POINTS) {
        const real *run = columns + first;
        size_t pitch = points, filled = RUN_POINTS;
        real nearest[RUN_POINTS];
        if (points - first < RUN_POINTS) {
            filled = points - first;
            for (size_t j = 0; j < inputs; j++) memcpy(tail + j * RUN_POINTS, run + j * points, filled * sizeof(real));
            run = tail, pitch = RUN_POINTS;
        }
        nearest_in_run(run, pitch, inputs, centers, count, nearest);
        for (size_t point = 0; point < filled; point++) {
            real *sum = sums + (ptrdiff_t)nearest[point] * (ptrdiff_t)(inputs + 1);
            for (size_t j = 0; j < inputs; j++) sum[j] += run[j * pitch + point];
            sum[inputs] += 1;
        }
    }
}
