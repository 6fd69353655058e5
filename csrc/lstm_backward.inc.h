/* Backpropagation through time over the tile that forward_tile just ran. Reference: reference.network.backward. */

#define INPUT_ROWS (REGISTERS == 32 ? 12 : 6) /* rows of [h, x] whose gradients accumulate in registers together */
#define WEIGHT_ROWS (REGISTERS == 32 ? 6 : 3) /* rows of one unit's weights, likewise */
#define PANEL_STEPS 32 /* steps of dL/dz kept for one pass of the weight gradient: a unit's share stays in L1 */

/* Split `length` rows into the fewest blocks of at most `most`, as evenly as possible; return the first's size. */
DN_INLINE size_t even_block(size_t length, size_t most) {
    const size_t blocks = (length + most - 1) / most;
    return (length + blocks - 1) / blocks;
}

/* Where backward_tile keeps its values, in rows of nv vectors. */
typedef struct {
    size_t d_sequence[2]; /* dL/d(a layer's output sequence), for odd and even layers */
    size_t d_hx, d_cell;  /* dL/d[h, x] and dL/dC at one step */
    size_t d_z, panel;    /* dL/dz at one step, (unit, gate), and over a panel of steps, (unit, step, gate) */
    size_t end;
} backward_plan;

static backward_plan plan_backward(const dn_network *net) {
    const size_t units = dn_most_units(net), width = net->directions * units;
    backward_plan plan;
    plan.d_hx = 0;
    plan.d_cell = plan.d_hx + units + width + 1;
    plan.d_z = plan.d_cell + units;
    plan.panel = plan.d_z + units * GATES;
    plan.d_sequence[0] = plan.panel + units * (even_block(net->steps, PANEL_STEPS) | 1) * GATES;
    plan.d_sequence[1] = plan.d_sequence[0] + net->steps * width;
    plan.end = plan.d_sequence[1] + net->steps * width;
    return plan;
}

/* Differentiate the cell. Reference: reference.lstm.lstm_step_backward. `d_cell` goes from step t to t - 1. */
DN_INLINE void lstm_cell_backward(const cell_step *s, vec cell_prev, vec d_h, vec *d_cell, vec d_z[GATES]) {
    const vec f = s->gate[FORGET], i = s->gate[INPUT], c = s->gate[CANDIDATE], o = s->gate[OUTPUT];
    const vec d_tanh = d_h * o;
    const vec d_next = *d_cell + d_tanh * (1 - s->tanh_cell * s->tanh_cell); /* (7) */
    const vec d_prev = d_next * f, d_c = d_next * i;                         /* (5) */
    d_z[FORGET] = d_prev * cell_prev * (1 - f);                              /* (2) */
    d_z[INPUT] = d_c * c * (1 - i);                                          /* (3) */
    d_z[CANDIDATE] = d_c * (1 - c * c);                                      /* (4) */
    d_z[OUTPUT] = d_tanh * s->tanh_cell * (1 - o);                           /* (6) */
    *d_cell = d_prev;
}

/* d_hx[k] = sum over units and gates of W[unit][k][gate] * d_z[unit][gate], for `count` rows k.
 * Meanwhile, unless `ahead` is NULL, it fetches 2 nv vectors for each unit from there on, `ahead_stride` apart. */
DN_INLINE void input_gradient_block(size_t nv, size_t count, const layer_plan *plan, const real *W, const vec *d_z,
                                    vec *d_hx, const vec *ahead, size_t ahead_stride) {
    const size_t stride = (plan->units + plan->inputs + 1) * GATES;
    vec sum[INPUT_ROWS][TILE_VECTORS];
    UNROLL for (size_t k = 0; k < count; k++)
        UNROLL for (size_t n = 0; n < nv; n++) sum[k][n] = splat(0);
    for (size_t u = 0; u < plan->units; u++, W += stride, d_z += GATES * nv) {
        if (ahead) prefetch(ahead + u * ahead_stride, 2 * nv * sizeof(vec));
        UNROLL for (size_t g = 0; g < GATES; g++)
            UNROLL for (size_t k = 0; k < count; k++) {
                const vec weight = splat(W[k * GATES + g]);
                UNROLL for (size_t n = 0; n < nv; n++) sum[k][n] = muladd(weight, d_z[g * nv + n], sum[k][n]);
            }
    }
    UNROLL for (size_t k = 0; k < count; k++)
        UNROLL for (size_t n = 0; n < nv; n++) d_hx[k * nv + n] = sum[k][n];
}

/* What the backward pass will touch soon: a step of the history, and a step's column of the panel. */
typedef struct {
    const vec *history, *panel;
    size_t panel_stride;
} upcoming;

/* Rows `first` to `last` of dL/d[h, x]. Blocks are of even height, so one row more may be written. */
DN_OWN_FUNCTION void input_gradient(size_t nv, const layer_plan *plan, const real *W, const vec *d_z, size_t first,
                                    size_t last, vec *d_hx, upcoming next) {
    for (size_t k = first, fetched = 0; k < last; fetched += 2) {
        const size_t count = 2 * even_block((last - k + 1) / 2, INPUT_ROWS / 2);
        const size_t stride = fetched < STEP_VECTORS ? 2 * nv : next.panel_stride;
        const vec *ahead = NULL;
        if (fetched < STEP_VECTORS) ahead = next.history + fetched * nv * plan->units;
        else if (fetched < STEP_VECTORS + GATES) ahead = next.panel + (fetched - STEP_VECTORS) * nv;
        UNROLL for (size_t fixed = 2; fixed <= INPUT_ROWS; fixed += 2)
            if (count == fixed)
                WITH_FIXED_NV(input_gradient_block, nv, fixed, plan, W + k * GATES, d_z, d_hx + k * nv, ahead, stride);
        k += count;
    }
}

/* gradient[k][gate] += sum over steps and lanes of v[step][k] * d_z[step][gate], for one unit and `count` rows k.
 * Whole vectors are added, so up to LANES - 1 reals after the block have zero added to them. */
DN_INLINE void weight_gradient_block(size_t nv, size_t count, const vec *v, ptrdiff_t v_stride, const vec *d_z,
                                     size_t steps, real *gradient) {
    vec sum[WEIGHT_ROWS * GATES + 1];
    size_t vectors = count * GATES;
    UNROLL for (size_t j = 0; j < vectors; j++) sum[j] = splat(0);
    for (size_t t = 0; t < steps; t++)
        UNROLL for (size_t n = 0; n < nv; n++)
            UNROLL for (size_t k = 0; k < count; k++)
                UNROLL for (size_t g = 0; g < GATES; g++)
                    sum[k * GATES + g] = muladd((v + (ptrdiff_t)t * v_stride)[k * nv + n], d_z[(t * nv + n) * GATES + g],
                                                sum[k * GATES + g]);
    UNROLL for (size_t level = 0; level < 4; level++)
        if (LANES >> level > 1) {
            sum[vectors] = splat(0);
            vectors = (vectors + 1) / 2;
            UNROLL for (size_t j = 0; j < WEIGHT_ROWS * GATES / 2; j++)
                if (j < vectors) sum[j] = fold(sum[2 * j], sum[2 * j + 1]);
        }
    UNROLL for (size_t j = 0; j < vectors; j++) store(gradient + j * LANES, load(gradient + j * LANES) + sum[j]);
}

/* weight_gradient_block over `rows` rows of v and every unit. */
DN_OWN_FUNCTION void weight_gradient(size_t nv, const layer_plan *plan, size_t rows, const vec *v, ptrdiff_t v_stride,
                               const vec *panel, size_t panel_stride, size_t steps, real *gradient) {
    const size_t stride = (plan->units + plan->inputs + 1) * GATES;
    for (size_t k = 0; k < rows;) {
        const size_t count = even_block(rows - k, WEIGHT_ROWS);
        UNROLL for (size_t fixed = 1; fixed <= WEIGHT_ROWS; fixed++)
            if (count == fixed)
                for (size_t u = 0; u < plan->units; u++)
                    WITH_FIXED_NV(weight_gradient_block, nv, fixed, v + k * nv, v_stride, panel + u * panel_stride, steps,
                                          gradient + u * stride + k * GATES);
        k += count;
    }
}

/* One direction of one layer, from its last turn to its first. On entry the work area's d_hx holds dL/dh from the
 * head, or zero. Layers above the first also add their share of dL/d(input sequence). */
DN_INLINE void backward_direction(size_t nv, const dn_network *net, size_t layer, size_t d, const real *weights,
                                  const vec *sequences, const cell_step *history, vec *work, real *gradient) {
    const layer_plan plan = plan_layer(net, layer);
    const backward_plan at = plan_backward(net);
    const size_t units = plan.units, width = net->directions * units, block = plan.weights + d * plan.block;
    const size_t in_stride = (plan.inputs + 1) * nv, out_stride = (width + 1) * nv;
    const ptrdiff_t onward = d ? -1 : 1;
    vec *d_hx = work + at.d_hx * nv, *d_cell = work + at.d_cell * nv, *d_z = work + at.d_z * nv;
    vec *panel = work + at.panel * nv, *d_in = work + at.d_sequence[(layer + 1) % 2] * nv;
    const vec *d_out = layer + 1 < net->layers ? work + (at.d_sequence[layer % 2] + d * units) * nv : NULL;
    memset(d_cell, 0, units * nv * sizeof(vec));
    for (size_t end = net->steps; end > 0;) {
        const size_t steps = even_block(end, PANEL_STEPS), begin = end - steps;
        const size_t panel_stride = (steps | 1) * GATES * nv; /* odd, so that units fall in different cache sets */
        for (size_t turn = end; turn-- > begin;) {
            const size_t t = dn_step_at(net, d, turn);
            const cell_step *step = history + (plan.history + (d * net->steps + turn) * units) * nv;
            vec *column = panel + (turn - begin) * GATES * nv;
            for (size_t u = units; u-- > 0;)
                UNROLL for (size_t n = 0; n < nv; n++) {
                    const size_t j = u * nv + n;
                    const vec cell_prev = turn ? (step - units * nv)[j].cell : splat(0);
                    const vec d_h = d_out ? d_hx[j] + d_out[t * width * nv + j] : d_hx[j];
                    vec gates[GATES];
                    lstm_cell_backward(step + j, cell_prev, d_h, d_cell + j, gates);
                    UNROLL for (size_t g = 0; g < GATES; g++)
                        d_z[(u * GATES + g) * nv + n] = column[u * panel_stride + n * GATES + g] = gates[g];
                }
            const upcoming next = {(const vec *)(step - (turn < 2 ? turn : 2) * units * nv),
                                   turn > begin ? column - GATES * nv : column, panel_stride};
            input_gradient(nv, &plan, weights + block, d_z, turn ? 0 : units, units + (layer ? plan.inputs : 0), d_hx, next);
            if (!layer) continue;
            vec *d_x = d_in + t * plan.inputs * nv;
            for (size_t j = 0; j < plan.inputs * nv; j++) d_x[j] = d ? d_x[j] + d_hx[units * nv + j] : d_hx[units * nv + j];
        }
        const size_t first = begin ? begin : 1; /* h is zero before the first turn */
        const vec *h_prev = sequences + (plan.out + d * units) * nv + dn_step_at(net, d, first - 1) * out_stride;
        const vec *x = sequences + plan.in * nv + dn_step_at(net, d, begin) * in_stride;
        weight_gradient(nv, &plan, units, h_prev, onward * (ptrdiff_t)out_stride, panel + (first - begin) * GATES * nv,
                        panel_stride, end - first, gradient + block);
        weight_gradient(nv, &plan, plan.inputs + 1, x, onward * (ptrdiff_t)in_stride, panel, panel_stride, steps,
                        gradient + block + units * GATES);
        end = begin;
    }
}

static real sum_lanes(vec v) {
    UNROLL for (size_t width = LANES; width > 1; width /= 2) v = fold(v, v);
    real first;
    memcpy(&first, &v, sizeof first);
    return first;
}

/* Add the tile's gradient to `gradient`, given dL/d(output) as (outputs, nv). Spare lanes must hold zero there. */
static void backward_tile(const dn_network *net, size_t nv, const real *weights, const vec *sequences,
                          const cell_step *history, const vec *d_output, vec *work, real *gradient) {
    const layer_plan head = plan_layer(net, net->layers);
    for (size_t k = 0; k <= head.inputs; k++)
        for (size_t j = 0; j < net->outputs; j++) {
            vec sum = splat(0);
            for (size_t n = 0; n < nv; n++)
                sum += d_output[j * nv + n] * (k < head.inputs ? sequences[final_state(net, &head, k) * nv + n] : splat(1));
            gradient[head.weights + k * net->outputs + j] += sum_lanes(sum);
        }
    for (size_t layer = net->layers; layer-- > 0;)
        for (size_t d = 0; d < net->directions; d++) {
            const size_t units = net->units[layer];
            vec *d_h = work + plan_backward(net).d_hx * nv;
            memset(d_h, 0, units * nv * sizeof(vec));
            for (size_t u = 0; u < units && layer + 1 == net->layers; u++)
                for (size_t j = 0; j < net->outputs; j++)
                    for (size_t n = 0; n < nv; n++)
                        d_h[u * nv + n] += weights[head.weights + (d * units + u) * net->outputs + j] * d_output[j * nv + n];
            WITH_FIXED_NV(backward_direction, nv, net, layer, d, weights, sequences, history, work, gradient);
        }
}
