/* Population fitness: hidden layer, ridge solve and RMSE of every member. Reference: reference.ridge.output_rmse.
 *
 * Table rows lie in the lanes. The design matrix P holds the hidden units, the intercept and then y, each row
 * times sqrt(count), so that one Gram matrix P'P holds both sides of the normal equations. Padding is zero.
 */

#define FIT_BLOCK 4                        /* columns of P in a register tile */
#define FIT_RUN (REGISTERS == 32 ? 4 : 2)  /* the tile's other side: vectors of rows, or more columns */
#define FIT_PANEL 72                       /* vectors of rows whose products are taken while they are in cache */
#define ROUND_UP(count, step) (((count) + (step) - 1) / (step) * (step))

typedef struct {
    size_t units, columns; /* hidden outputs; columns of P with padding */
    size_t vectors, pitch; /* in a column; between columns, odd so that they do not share cache sets */
    size_t width, widest;  /* reals in a row of U; most units in a layer */
    size_t run_columns;
} fit_plan;

typedef struct {
    vec *X, *root_count, *per_count, *scatter, *P;
    vec *run;        /* (run_columns, FIT_RUN): two MELM layers, or the substitution, for one run of rows */
    real *U;         /* the upper triangle of A = P'P + ridge, replaced by its Cholesky factor: A = U'U */
    real *per_pivot; /* 1 / U[j][j]; 1 for y and 0 for padding */
    real *solution;
} fit_buffers;

static fit_plan plan_fit(const dn_population *job) {
    fit_plan plan = {.units = job->units[job->layers ? job->layers - 1 : 0]};
    plan.columns = ROUND_UP(plan.units + 2, FIT_BLOCK);
    plan.vectors = ROUND_UP(PADDED(job->rows) / LANES, FIT_RUN);
    plan.pitch = plan.vectors + 1;
    plan.width = ROUND_UP(plan.columns, FIT_RUN * LANES) + LANES;
    for (size_t layer = 0; layer < job->layers; layer++)
        if (job->units[layer] > plan.widest) plan.widest = job->units[layer];
    plan.run_columns = 2 * plan.widest + plan.columns;
    return plan;
}

static size_t fitness_scratch_bytes(const dn_population *job) {
    const fit_plan plan = plan_fit(job);
    return ((job->inputs + 3 + plan.columns) * plan.pitch + plan.run_columns * FIT_RUN) * sizeof(vec) +
           (plan.columns + 2) * plan.width * sizeof(real);
}

/* Divide the scratch space and fill in what all members share. */
static fit_buffers load_table(const dn_population *job, const fit_plan *plan, vec *scratch) {
    fit_buffers b = {.X = scratch};
    b.root_count = b.X + job->inputs * plan->pitch;
    b.per_count = b.root_count + plan->pitch;
    b.scatter = b.per_count + plan->pitch;
    b.P = b.scatter + plan->pitch;
    b.run = b.P + plan->columns * plan->pitch;
    b.U = (real *)(b.run + plan->run_columns * FIT_RUN);
    b.per_pivot = b.U + plan->columns * plan->width;
    b.solution = b.per_pivot + plan->width;
    memset(scratch, 0, (job->inputs + 3) * plan->pitch * sizeof(vec));
    memset(b.P + plan->units * plan->pitch, 0, (plan->columns - plan->units) * plan->pitch * sizeof(vec));
    memset(b.per_pivot, 0, plan->width * sizeof(real));
    b.per_pivot[plan->units + 1] = 1;
    real *ones = (real *)(b.P + plan->units * plan->pitch), *y = ones + plan->pitch * LANES;
    for (size_t row = 0; row < job->rows; row++) {
        for (size_t j = 0; j < job->inputs; j++) ((real *)(b.X + j * plan->pitch))[row] = job->X[row * job->inputs + j];
        ones[row] = ((real *)b.root_count)[row] = sqrt(job->counts[row]);
        y[row] = ones[row] * job->y[row];
        ((real *)b.per_count)[row] = 1 / job->counts[row];
        ((real *)b.scatter)[row] = job->scatter[row];
    }
    return b;
}

/* Reference: reference.rbf.rbf_hidden. */
static void rbf_columns(const dn_population *job, const fit_plan *plan, const fit_buffers *b, const real *member) {
    const size_t inputs = job->inputs, pitch = plan->pitch, vectors = plan->vectors;
    const vec *X = b->X, *root_count = b->root_count;
    for (size_t k = 0; k < plan->units; k++) {
        const vec falloff = splat(-0.5 * exp(-2 * member[plan->units * inputs + k]));
        vec *column = b->P + k * pitch;
        for (size_t v = 0; v < vectors; v += FIT_RUN) {
            vec squared[FIT_RUN];
            UNROLL for (size_t r = 0; r < FIT_RUN; r++) squared[r] = splat(0);
            for (size_t j = 0; j < inputs; j++)
                UNROLL for (size_t r = 0; r < FIT_RUN; r++) {
                    const vec gap = X[j * pitch + v + r] - splat(member[k * inputs + j]);
                    squared[r] = muladd(gap, gap, squared[r]);
                }
            UNROLL for (size_t r = 0; r < FIT_RUN; r++) squared[r] = vexp(squared[r] * falloff) * root_count[v + r];
            UNROLL for (size_t r = 0; r < FIT_RUN; r++) column[v + r] = squared[r];
        }
    }
}

/* Reference: reference.melm.melm_activations. A run of rows goes through all layers at once. */
static void melm_columns(const dn_population *job, const fit_plan *plan, const fit_buffers *b, const real *member) {
    for (size_t v = 0; v < plan->vectors; v += FIT_RUN) {
        const real *W = member;
        const vec *in = b->X + v;
        size_t below = job->inputs, in_pitch = plan->pitch;
        for (size_t layer = 0; layer < job->layers; layer++) {
            const size_t units = job->units[layer];
            vec *out = b->run + layer % 2 * plan->widest * FIT_RUN;
            for (size_t unit = 0; unit < units; unit++) {
                vec z[FIT_RUN];
                UNROLL for (size_t r = 0; r < FIT_RUN; r++) z[r] = splat(W[below * units + unit]);
                for (size_t j = 0; j < below; j++)
                    UNROLL for (size_t r = 0; r < FIT_RUN; r++)
                        z[r] = muladd(in[j * in_pitch + r], splat(W[j * units + unit]), z[r]);
                UNROLL for (size_t r = 0; r < FIT_RUN; r++) out[unit * FIT_RUN + r] = sigmoid(z[r]);
            }
            W += (below + 1) * units;
            in = out, in_pitch = FIT_RUN, below = units;
        }
        for (size_t unit = 0; unit < below; unit++)
            UNROLL for (size_t r = 0; r < FIT_RUN; r++)
                b->P[unit * plan->pitch + v + r] = in[unit * FIT_RUN + r] * b->root_count[v + r];
    }
}

/* U = the upper triangle of P'P. */
static void gram_matrix(const fit_plan *plan, const vec *P, real *U) {
    enum { TILE = FIT_BLOCK * FIT_RUN };
    const size_t pitch = plan->pitch;
    memset(U, 0, plan->columns * plan->width * sizeof(real));
    for (size_t first = 0; first < plan->vectors; first += FIT_PANEL) {
        const size_t last = first + FIT_PANEL < plan->vectors ? first + FIT_PANEL : plan->vectors;
        for (size_t i = 0; i < plan->columns; i += FIT_BLOCK)
            for (size_t j = i; j < plan->columns; j += FIT_RUN) {
                vec sum[TILE];
                UNROLL for (size_t t = 0; t < TILE; t++) sum[t] = splat(0);
                for (size_t v = first; v < last; v++)
                    UNROLL for (size_t t = 0; t < TILE; t++)
                        sum[t] = muladd(P[(i + t / FIT_RUN) * pitch + v], P[(j + t % FIT_RUN) * pitch + v], sum[t]);
                /* Folding pairs until one lane stands for each sum leaves the sums in order. */
                UNROLL for (size_t folded = 2; folded <= LANES; folded *= 2)
                    UNROLL for (size_t t = 0; t < TILE / folded; t++) sum[t] = fold(sum[2 * t], sum[2 * t + 1]);
                real tile[TILE];
                UNROLL for (size_t t = 0; t < TILE / LANES; t++) store(tile + t * LANES, sum[t]);
                UNROLL for (size_t t = 0; t < TILE; t++) U[(i + t / FIT_RUN) * plan->width + j + t % FIT_RUN] += tile[t];
            }
    }
}

/* Factor in place, a row at a time; y's column becomes inv(U')P'y. Entries below the diagonal mean nothing.
 * Returns 0 if rounding has left A without a positive pivot. */
static int factor_gram(const fit_plan *plan, const fit_buffers *b, real ridge) {
    const size_t width = plan->width;
    for (size_t i = 0; i <= plan->units; i++) {
        real *row = b->U + i * width;
        const size_t first = i / (FIT_RUN * LANES) * (FIT_RUN * LANES);
        if (i < plan->units) row[i] += ridge;
        for (size_t j = first; j < plan->columns; j += FIT_RUN * LANES) {
            vec rest[FIT_RUN];
            UNROLL for (size_t r = 0; r < FIT_RUN; r++) rest[r] = load(row + j + r * LANES);
            for (const real *above = b->U; above < row; above += width)
                UNROLL for (size_t r = 0; r < FIT_RUN; r++)
                    rest[r] = muladd(splat(-above[i]), load(above + j + r * LANES), rest[r]);
            UNROLL for (size_t r = 0; r < FIT_RUN; r++) store(row + j + r * LANES, rest[r]);
        }
        if (row[i] <= 0) return 0;
        b->per_pivot[i] = 1 / sqrt(row[i]);
        for (size_t j = first; j < plan->columns; j += LANES) store(row + j, load(row + j) * splat(b->per_pivot[i]));
    }
    return 1;
}

static real training_squares(const fit_plan *plan, const fit_buffers *b) {
    const size_t y = plan->units + 1;
    for (size_t i = y; i-- > 0;) {
        const real *row = b->U + i * plan->width;
        real rest = row[y];
        for (size_t j = y - 1; j > i; j--) rest -= row[j] * b->solution[j];
        b->solution[i] = rest * b->per_pivot[i];
    }
    vec total = splat(0);
    for (size_t v = 0; v < plan->vectors; v += FIT_RUN) {
        vec residual[FIT_RUN];
        UNROLL for (size_t r = 0; r < FIT_RUN; r++) residual[r] = b->P[y * plan->pitch + v + r];
        for (size_t i = 0; i < y; i++)
            UNROLL for (size_t r = 0; r < FIT_RUN; r++)
                residual[r] = muladd(splat(-b->solution[i]), b->P[i * plan->pitch + v + r], residual[r]);
        UNROLL for (size_t r = 0; r < FIT_RUN; r++) total += muladd(residual[r], residual[r], b->scatter[v + r]);
    }
    return sum_lanes(total);
}

/* Forward substitution turns a row p of P into q = inv(U')p: |q|^2 is its leverage, and y becomes its residual. */
static real leave_one_out_squares(const fit_plan *plan, const fit_buffers *b) {
    const size_t y = plan->units + 1, width = plan->width;
    vec *q = b->run, total = splat(0);
    for (size_t v = 0; v < plan->vectors; v += FIT_RUN) {
        vec leverage[FIT_RUN];
        UNROLL for (size_t r = 0; r < FIT_RUN; r++) leverage[r] = splat(0);
        for (size_t i = 0; i < plan->columns; i += FIT_BLOCK) {
            vec rest[FIT_BLOCK][FIT_RUN];
            UNROLL for (size_t c = 0; c < FIT_BLOCK; c++)
                UNROLL for (size_t r = 0; r < FIT_RUN; r++) rest[c][r] = b->P[(i + c) * plan->pitch + v + r];
            for (size_t k = 0; k < i; k++)
                UNROLL for (size_t c = 0; c < FIT_BLOCK; c++)
                    UNROLL for (size_t r = 0; r < FIT_RUN; r++)
                        rest[c][r] -= splat(b->U[k * width + i + c]) * q[k * FIT_RUN + r];
            UNROLL for (size_t c = 0; c < FIT_BLOCK; c++)
                UNROLL for (size_t r = 0; r < FIT_RUN; r++) {
                    UNROLL for (size_t k = 0; k < c; k++) rest[c][r] -= splat(b->U[(i + k) * width + i + c]) * rest[k][r];
                    q[(i + c) * FIT_RUN + r] = rest[c][r] *= splat(b->per_pivot[i + c]);
                    if (i + c < y) leverage[r] = muladd(rest[c][r], rest[c][r], leverage[r]);
                }
        }
        UNROLL for (size_t r = 0; r < FIT_RUN; r++) {
            const vec residual = q[y * FIT_RUN + r], least = splat(1e-9); /* reference.ridge.MIN_SLACK */
            vec slack = 1 - leverage[r] * b->per_count[v + r];
            slack = where_less(slack, least, least, slack);
            total += muladd(residual, residual, b->scatter[v + r]) / (slack * slack);
        }
    }
    return sum_lanes(total);
}

static void population_fitness(dn_population *job, double *rmse, void *scratch) {
    const dn_float_mode mode = dn_flush_denormals();
    const fit_plan plan = plan_fit(job);
    const fit_buffers b = load_table(job, &plan, scratch);
    double rows = 0;
    for (size_t row = 0; row < job->rows; row++) rows += job->counts[row];
    for (size_t m; (m = dn_shared_add(&job->claimed) - 1) < job->members;) {
        (job->layers ? melm_columns : rbf_columns)(job, &plan, &b, job->parameters + m * job->member_size);
        gram_matrix(&plan, b.P, b.U);
        if (factor_gram(&plan, &b, job->ridges[m]))
            rmse[m] = sqrt((job->leave_one_out ? leave_one_out_squares : training_squares)(&plan, &b) / rows);
        else
            rmse[m] = INFINITY;
    }
    dn_restore_float_mode(mode);
}
