/* Predict from one window, with the units in the lanes. Reference: reference.network.forward.
 *
 * The weights are the reference's flat vector with each LSTM row padded to whole vectors, so with one lane they
 * are that vector unchanged; `drillnum export` copies this file. Sums run in the order of lstm_forward.inc.h
 * (bias, x, h), so a window gives the same bits alone and in a batch.
 */

#define WINDOW_CHUNK (REGISTERS == 32 ? 6 : 3) /* steps whose inputs are projected together */

/* Reals of scratch for a network whose widest layer has `units`. */
#define WINDOW_SCRATCH(steps, directions, units) \
    (2 * (steps) * ((directions) * (units) + LANES) + (WINDOW_CHUNK + 1) * PADDED(GATES * (units)) + 2 * PADDED(units) + LANES)

/* z[r][:width] = from[r][:width] + sum over k of v[r][k] W[k][:width], for `rows` rows; widths are in vectors. */
DN_INLINE void window_block(size_t rows, size_t width, const real *const *v, size_t depth, const real *W, size_t stride,
                            const real *from, real *z) {
    vec sum[WINDOW_CHUNK][8];
    UNROLL for (size_t r = 0; r < rows; r++)
        UNROLL for (size_t j = 0; j < width; j++) sum[r][j] = load(from + j * LANES);
    for (size_t k = 0; k < depth; k++)
        UNROLL for (size_t r = 0; r < rows; r++)
            UNROLL for (size_t j = 0; j < width; j++)
                sum[r][j] = muladd(load(W + k * stride + j * LANES), splat(v[r][k]), sum[r][j]);
    UNROLL for (size_t r = 0; r < rows; r++)
        UNROLL for (size_t j = 0; j < width; j++) store(z + r * stride + j * LANES, sum[r][j]);
}

/* window_block over whole rows of W, in the widest blocks that the registers hold. */
DN_INLINE void window_product(size_t rows, const real *const *v, size_t depth, const real *W, size_t stride,
                              const real *from, real *z) {
    const size_t widest = rows == 1 ? 8 : 4;
    for (size_t j = 0; j < stride;) {
        const size_t left = (stride - j) / LANES;
        const size_t width = left <= widest ? left : left < 2 * widest ? (left + 1) / 2 : widest;
        UNROLL for (size_t fixed = 1; fixed <= widest; fixed++)
            if (width == fixed) window_block(rows, fixed, v, depth, W + j, stride, from + j, z + j);
        j += width * LANES;
    }
}

/* One direction of one layer: x has `x_stride` reals a step, and each h goes to its step's row of `out`. */
static void window_direction(const dn_network *net, size_t layer, size_t direction, const real *W, const real *x,
                             size_t x_stride, real *out, size_t out_stride, real *scratch) {
    const size_t units = net->units[layer], inputs = dn_layer_inputs(net, layer), stride = PADDED(GATES * units);
    real *projected = scratch, *cell = projected + WINDOW_CHUNK * stride, *h = cell + PADDED(units);
    real *z = h + PADDED(units);
    const real *h_row = h;
    memset(cell, 0, (2 * PADDED(units) + stride + LANES) * sizeof(real));
    for (size_t turn = 0; turn < net->steps; turn++) {
        if (turn % WINDOW_CHUNK == 0) {
            const real *rows[WINDOW_CHUNK];
            for (size_t r = 0; r < WINDOW_CHUNK; r++)
                rows[r] = x + dn_step_at(net, direction, turn + r < net->steps ? turn + r : turn) * x_stride;
            window_product(WINDOW_CHUNK, rows, inputs, W + units * stride, stride, W + (units + inputs) * stride,
                           projected);
        }
        window_product(1, &h_row, units, W, stride, projected + turn % WINDOW_CHUNK * stride, z);
        /* Lanes past the last unit compute on their neighbours' values, and nothing reads them. */
        for (size_t u = 0; u < units; u += LANES) {
            vec state = load(cell + u);
            const vec next = lstm_cell(load(z + FORGET * units + u), load(z + INPUT * units + u),
                                       load(z + CANDIDATE * units + u), load(z + OUTPUT * units + u), &state, NULL);
            store(cell + u, state);
            store(h + u, next);
            store(out + dn_step_at(net, direction, turn) * out_stride + u, next);
        }
    }
}

/* x is (steps, inputs), oldest step first; `output` gets net->outputs values. NaN propagates. Reentrant. */
static void predict_window(const dn_network *net, const real *W, const real *x, real *output, real *scratch) {
    const size_t stride = net->directions * dn_most_units(net) + LANES;
    real *states = scratch + WINDOW_SCRATCH(0, 0, dn_most_units(net));
    size_t x_stride = net->inputs;
    for (size_t layer = 0; layer < net->layers; layer++) {
        const size_t units = net->units[layer];
        real *out = states + layer % 2 * net->steps * stride;
        for (size_t d = 0; d < net->directions; d++) {
            window_direction(net, layer, d, W, x, x_stride, out + d * units, stride, scratch);
            W += (units + dn_layer_inputs(net, layer) + 1) * PADDED(GATES * units);
        }
        x = out;
        x_stride = stride;
    }
    const size_t units = net->units[net->layers - 1];
    for (size_t j = 0; j < net->outputs; j++) {
        vec sum = splat(W[net->directions * units * net->outputs + j]);
        for (size_t d = 0; d < net->directions; d++) {
            const real *last = x + dn_step_at(net, d, net->steps - 1) * stride;
            for (size_t k = d * units; k < (d + 1) * units; k++)
                sum = muladd(splat(W[k * net->outputs + j]), splat(last[k]), sum);
        }
        memcpy(output + j, &sum, sizeof(real));
    }
}
