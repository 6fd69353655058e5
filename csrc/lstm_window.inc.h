/* Predict from one window, with the units in the lanes. Reference: reference.network.forward.
 *
 * The weights are the reference's flat vector with each LSTM row padded to whole vectors, so with one lane they
 * are that vector unchanged; `drillnum export` copies this file. Sums run in the order of lstm_forward.inc.h
 * (bias, x, h), so a window gives the same bits alone and in a batch.
 */

#ifndef WINDOW_CHUNK /* an export sets both */
#define WINDOW_CHUNK (REGISTERS == 32 ? 6 : 3) /* steps whose projected inputs accumulate in registers together */
/* Steps projected at a time. Projecting pushes the recurrent weights out of cache; one lane saves memory instead. */
#define WINDOW_AHEAD (LANES == 1 ? WINDOW_CHUNK : 30)
#endif

#define WINDOW_CACHE_BYTES 32768 /* a first-level cache */

/* Reals of scratch: for one direction's state, and for a whole network whose widest layer has `units`. */
#define DIRECTION_SCRATCH(units) ((WINDOW_AHEAD + 1) * PADDED(GATES * (units)) + 2 * PADDED(units) + LANES)
#define WINDOW_SCRATCH(steps, directions, units) ((directions) * (DIRECTION_SCRATCH(units) + 2 * (steps) * (units)))

/* z[r][:width] = from[r][:width] + sum over k of v[r][k] W[k][:width], for `rows` rows; widths are in vectors. */
DN_INLINE void window_block(size_t rows, size_t width, const real *const *v, size_t depth, const real *W, size_t stride,
                            const real *from, real *z) {
    vec sum[WINDOW_CHUNK][REGISTERS / 2];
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
    const size_t widest = rows == 1 ? REGISTERS / 2 : 4;
    for (size_t j = 0; j < stride;) {
        const size_t left = (stride - j) / LANES;
        const size_t width = left <= widest ? left : left < 2 * widest ? (left + 1) / 2 : widest;
        UNROLL for (size_t fixed = 1; fixed <= widest; fixed++)
            if (width == fixed) window_block(rows, fixed, v, depth, W + j, stride, from + j, z + j);
        j += width * LANES;
    }
}

DN_OWN_FUNCTION void project_inputs(const real *const *x, size_t depth, const real *W, size_t stride, real *z) {
    window_product(WINDOW_CHUNK, x, depth, W, stride, W + depth * stride, z);
}

DN_OWN_FUNCTION void add_recurrence(const real *h, size_t depth, const real *W, size_t stride, const real *from, real *z) {
    window_product(1, &h, depth, W, stride, from, z);
}

/* One step of one direction. x and out are the layer's whole input and output, (steps, values). */
static void window_step(const dn_network *net, size_t layer, size_t direction, size_t turn, const real *W,
                        const real *x, real *out, real *state) {
    const size_t units = net->units[layer], inputs = dn_layer_inputs(net, layer), stride = PADDED(GATES * units);
    real *projected = state, *cell = projected + WINDOW_AHEAD * stride, *h = cell + PADDED(units), *z = h + PADDED(units);
    if (turn == 0) memset(cell, 0, (2 * PADDED(units) + stride + LANES) * sizeof(real));
    const size_t ahead = turn % WINDOW_AHEAD ? 0 : WINDOW_AHEAD;
    for (size_t next = turn; next < turn + ahead && next < net->steps; next += WINDOW_CHUNK) {
        const real *rows[WINDOW_CHUNK];
        for (size_t r = 0; r < WINDOW_CHUNK; r++)
            rows[r] = x + dn_step_at(net, direction, next + r < net->steps ? next + r : next) * inputs;
        project_inputs(rows, inputs, W + units * stride, stride, projected + (next - turn) * stride);
    }
    add_recurrence(h, units, W, stride, projected + turn % WINDOW_AHEAD * stride, z);
    /* Lanes past the last unit compute on their neighbours' values, and nothing reads them. */
    for (size_t u = 0; u < units; u += LANES) {
        cell_step step;
        UNROLL for (size_t g = 0; g < GATES; g++) step.gate[g] = load(z + g * units + u);
        lstm_gates(&step);
        store(h + u, lstm_state(&step, load(cell + u)));
        store(cell + u, step.cell);
    }
    memcpy(out + (dn_step_at(net, direction, turn) * net->directions + direction) * units, h, units * sizeof(real));
}

/* x is (steps, inputs), oldest step first; `output` gets net->outputs values. NaN propagates. Reentrant. */
static void predict_window(const dn_network *net, const real *W, const real *x, real *output, real *scratch) {
    const size_t most = dn_most_units(net);
    real *sequences = scratch + net->directions * DIRECTION_SCRATCH(most);
    for (size_t layer = 0; layer < net->layers; layer++) {
        const size_t units = net->units[layer], stride = PADDED(GATES * units);
        const size_t block = (units + dn_layer_inputs(net, layer) + 1) * stride;
        /* A step waits for the one before, so the directions take turns if both their weights stay in cache. */
        const size_t burst = 2 * units * stride * sizeof(real) <= WINDOW_CACHE_BYTES ? 1 : net->steps;
        real *out = sequences + layer % 2 * net->steps * net->directions * most;
        for (size_t first = 0; first < net->steps; first += burst)
            for (size_t d = 0; d < net->directions; d++)
                for (size_t turn = first; turn < first + burst; turn++)
                    window_step(net, layer, d, turn, W + d * block, x, out, scratch + d * DIRECTION_SCRATCH(most));
        W += net->directions * block;
        x = out;
    }
    const size_t units = net->units[net->layers - 1];
    for (size_t j = 0; j < net->outputs; j++) {
        vec sum = splat(W[net->directions * units * net->outputs + j]);
        for (size_t d = 0; d < net->directions; d++) {
            const real *last = x + dn_step_at(net, d, net->steps - 1) * net->directions * units;
            for (size_t k = d * units; k < (d + 1) * units; k++)
                sum = muladd(splat(W[k * net->outputs + j]), splat(last[k]), sum);
        }
        memcpy(output + j, &sum, sizeof(real));
    }
}
