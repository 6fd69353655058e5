/* The forward pass over a tile of windows, one window per lane. Reference: reference.network.forward.
 *
 * A tile is `nv` vectors of windows, 1 or 2. Weights are broadcast, so no layer size needs padding. Each LSTM's
 * weights are ordered (unit, row, gate), with the reference's rows h, x, bias: the forward product, the input
 * gradient and the weight gradient all walk that one order. The head's are as in the reference.
 */

#define TILE_VECTORS 2
#define TILE_WINDOWS (TILE_VECTORS * LANES)
#define STEP_VECTORS (sizeof(cell_step) / sizeof(vec))
#define FORWARD_UNITS (REGISTERS == 32 ? 3 : 1) /* units whose four gates accumulate in registers together */

/* Call a kernel with `nv` as a constant. */
#define WITH_FIXED_NV(kernel, nv, ...) ((nv) == 1 ? kernel(1, __VA_ARGS__) : kernel(2, __VA_ARGS__))

/* A training tile's history outgrows the caches, so ask for it while a product keeps the processor busy. */
DN_INLINE void prefetch(const void *address, size_t bytes) {
    for (size_t offset = 0; offset < bytes; offset += 64) dn_prefetch((const char *)address + offset);
}

/* One layer's place in the weights and in a tile's scratch. A sequence is (step, value, nv), and each step ends
 * in a row of ones, which gives the bias its gradient. */
typedef struct {
    size_t units, inputs;
    size_t weights;   /* offset of the forward direction's weights; the backward direction's follow */
    size_t block;     /* weights in one direction */
    size_t in, out;   /* offsets of the input and output sequences, in rows of nv vectors */
    size_t history;   /* offset of the forward direction's steps, in rows of nv cell_steps */
} layer_plan;

/* Plan `layer`. Layer `net->layers` is the head: its `weights`, `in`, and the totals in `out` and `history`. */
static layer_plan plan_layer(const dn_network *net, size_t layer) {
    layer_plan plan = {0};
    for (size_t l = 0; l <= layer; l++) {
        plan.weights += net->directions * plan.block;
        plan.history += net->directions * net->steps * plan.units;
        plan.units = l < net->layers ? net->units[l] : 0;
        plan.inputs = dn_layer_inputs(net, l);
        plan.block = plan.units * (plan.units + plan.inputs + 1) * GATES;
        plan.in = plan.out;
        plan.out += net->steps * (plan.inputs + 1);
    }
    return plan;
}

/* Vectors of scratch for forward_tile: the sequences, the outputs and one step of one direction. */
static size_t forward_scratch(const dn_network *net) {
    return TILE_VECTORS * (plan_layer(net, net->layers).out + net->outputs + dn_most_units(net) * STEP_VECTORS);
}

/* sum[unit][gate][:] += W[unit][k][gate] * v[k][:], over `depth` rows k. */
DN_INLINE void add_rows(size_t nv, size_t count, const real *W, size_t unit_stride, const vec *v, size_t depth,
                        vec sum[][GATES][TILE_VECTORS]) {
    for (size_t k = 0; k < depth; k++)
        UNROLL for (size_t u = 0; u < count; u++)
            UNROLL for (size_t g = 0; g < GATES; g++) {
                const vec weight = splat(W[u * unit_stride + k * GATES + g]);
                UNROLL for (size_t n = 0; n < nv; n++) sum[u][g][n] = muladd(weight, v[k * nv + n], sum[u][g][n]);
            }
}

/* z = W [h, x] + b for `count` units, into their steps' gates. `h_prev` is NULL at the first step, where h is zero. */
DN_INLINE void preactivate_block(size_t nv, size_t count, const layer_plan *plan, const real *W, const vec *h_prev,
                                 const vec *x, cell_step *steps) {
    const size_t bias = (plan->units + plan->inputs) * GATES, stride = bias + GATES;
    vec sum[FORWARD_UNITS][GATES][TILE_VECTORS];
    UNROLL for (size_t u = 0; u < count; u++)
        UNROLL for (size_t g = 0; g < GATES; g++)
            UNROLL for (size_t n = 0; n < nv; n++) sum[u][g][n] = splat(W[u * stride + bias + g]);
    add_rows(nv, count, W + plan->units * GATES, stride, x, plan->inputs, sum);
    add_rows(nv, count, W, stride, h_prev, h_prev ? plan->units : 0, sum);
    UNROLL for (size_t u = 0; u < count; u++)
        UNROLL for (size_t n = 0; n < nv; n++)
            UNROLL for (size_t g = 0; g < GATES; g++) steps[u * nv + n].gate[g] = sum[u][g][n];
}

DN_OWN_FUNCTION void preactivate(size_t nv, size_t count, const layer_plan *plan, const real *W, const vec *h_prev,
                                 const vec *x, cell_step *steps) {
    UNROLL for (size_t fixed = 1; fixed <= FORWARD_UNITS; fixed++)
        if (count == fixed) WITH_FIXED_NV(preactivate_block, nv, fixed, plan, W, h_prev, x, steps);
}

/* One step of one direction. `before` holds the last step, and may be `steps` itself; at first it is NULL. */
static void forward_step(size_t nv, const layer_plan *plan, const real *W, const vec *h_prev, const vec *x,
                         const cell_step *before, cell_step *steps, vec *h) {
    const size_t stride = (plan->units + plan->inputs + 1) * GATES;
    for (size_t u = 0; u < plan->units; u += FORWARD_UNITS) {
        const size_t count = plan->units - u < FORWARD_UNITS ? plan->units - u : FORWARD_UNITS;
        if (before != steps) prefetch(steps + u * nv, count * nv * sizeof *steps);
        prefetch(h + u * nv, count * nv * sizeof *h);
        preactivate(nv, count, plan, W + u * stride, h_prev, x, steps + u * nv);
    }
    for (size_t j = 0; j < plan->units * nv; j++) lstm_gates(steps + j);
    for (size_t j = 0; j < plan->units * nv; j++) h[j] = lstm_state(steps + j, before ? before[j].cell : splat(0));
}

/* Copy `count` windows into the lanes of the input sequence; spare lanes repeat the first window. */
static void gather_windows(const dn_network *net, size_t nv, const real *rows, const int64_t *starts, size_t count,
                           vec *sequence) {
    const size_t width = nv * LANES;
    for (size_t lane = 0; lane < width; lane++) {
        const real *from = rows + (size_t)starts[lane < count ? lane : 0] * net->inputs;
        real *to = (real *)sequence + lane;
        for (size_t t = 0; t < net->steps; t++, to += width)
            for (size_t k = 0; k < net->inputs; k++, to += width) *to = *from++;
    }
}

/* The row of the last layer's sequence that holds the head's input k: its direction's final state. */
DN_INLINE size_t final_state(const dn_network *net, const layer_plan *head, size_t k) {
    const size_t direction = k >= net->units[net->layers - 1];
    return head->in + dn_step_at(net, direction, net->steps - 1) * (head->inputs + 1) + k;
}

/* Run the windows that begin at `starts` through the network; return their outputs, (outputs, nv) in `scratch`. */
static vec *forward_tile(const dn_network *net, size_t nv, const real *weights, const real *rows,
                         const int64_t *starts, size_t count, vec *scratch, cell_step *history) {
    const layer_plan head = plan_layer(net, net->layers);
    vec *output = scratch + head.out * nv;
    cell_step *only_step = (cell_step *)(output + net->outputs * nv);
    gather_windows(net, nv, rows, starts, count, scratch);
    for (size_t layer = 0; layer < net->layers; layer++) {
        const layer_plan plan = plan_layer(net, layer);
        const size_t in_stride = (plan.inputs + 1) * nv, out_stride = (net->directions * plan.units + 1) * nv;
        for (size_t d = 0; d < net->directions; d++) {
            const vec *h_prev = NULL;
            const cell_step *before = NULL;
            for (size_t turn = 0; turn < net->steps; turn++) {
                const size_t t = dn_step_at(net, d, turn);
                vec *x = scratch + plan.in * nv + t * in_stride;
                vec *h = scratch + (plan.out + d * plan.units) * nv + t * out_stride;
                cell_step *steps = history ? history + (plan.history + (d * net->steps + turn) * plan.units) * nv : only_step;
                for (size_t n = 0; n < nv; n++) x[plan.inputs * nv + n] = splat(1);
                forward_step(nv, &plan, weights + plan.weights + d * plan.block, h_prev, x, before, steps, h);
                before = steps;
                h_prev = h;
            }
        }
    }
    const real *W = weights + head.weights;
    for (size_t j = 0; j < net->outputs; j++)
        for (size_t n = 0; n < nv; n++) {
            vec sum = splat(W[head.inputs * net->outputs + j]);
            for (size_t k = 0; k < head.inputs; k++)
                sum = muladd(splat(W[k * net->outputs + j]), scratch[final_state(net, &head, k) * nv + n], sum);
            output[j * nv + n] = sum;
        }
    return output;
}
