/* Entries that let tests and benchmarks measure a table: its activations' error and its arithmetic peak. */

static void activations(const void *x, size_t count, void *sigmoids, void *tanhs) {
    for (size_t j = 0; j < count; j += LANES) {
        const vec v = load((const real *)x + j);
        store((real *)sigmoids + j, sigmoid(v));
        store((real *)tanhs + j, vtanh(v));
    }
}

static double multiply_add(size_t rounds) {
    enum { CHAINS = REGISTERS * 3 / 4 }; /* independent, so that no operation waits for another */
    volatile real opaque = (real)0.5;
    const vec factor = splat(opaque);
    vec sum[CHAINS];
    UNROLL for (size_t j = 0; j < CHAINS; j++) sum[j] = splat(opaque);
    for (size_t round = 0; round < rounds; round++)
        UNROLL for (size_t j = 0; j < CHAINS; j++) sum[j] = muladd(sum[j], factor, factor);
    UNROLL for (size_t j = 0; j < CHAINS; j++) opaque = sum_lanes(sum[j]);
    return 2.0 * LANES * CHAINS * (double)rounds;
}
