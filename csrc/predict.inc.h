/* The table's prediction entries; kernels.h states their contracts. */

static size_t batch_scratch_bytes(const dn_network *net) { return forward_scratch(net) * sizeof(vec); }

static size_t window_scratch_bytes(const dn_network *net) {
    return WINDOW_SCRATCH(net->steps, net->directions, dn_most_units(net)) * sizeof(real);
}

static void predict_batch(const dn_network *net, const void *weights, const void *rows, const int64_t *starts,
                          size_t count, void *outputs, void *scratch) {
    const dn_float_mode mode = dn_flush_denormals();
    for (size_t first = 0; first < count; first += TILE_WINDOWS) {
        const size_t windows = count - first < TILE_WINDOWS ? count - first : TILE_WINDOWS, nv = PADDED(windows) / LANES;
        const real *lanes = (const real *)forward_tile(net, nv, weights, rows, starts + first, windows, scratch, NULL);
        for (size_t w = 0; w < windows; w++)
            for (size_t j = 0; j < net->outputs; j++)
                ((real *)outputs)[(first + w) * net->outputs + j] = lanes[j * nv * LANES + w];
    }
    dn_restore_float_mode(mode);
}

static void predict_each(const dn_network *net, const void *weights, const void *rows, const int64_t *starts,
                         size_t count, void *outputs, void *scratch) {
    const dn_float_mode mode = dn_flush_denormals();
    for (size_t w = 0; w < count; w++)
        predict_window(net, weights, (const real *)rows + (size_t)starts[w] * net->inputs,
                       (real *)outputs + w * net->outputs, scratch);
    dn_restore_float_mode(mode);
}
