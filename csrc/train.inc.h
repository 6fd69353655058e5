/* One epoch of mini-batch Adam, on any number of threads. Reference: reference.training.Trainer.run_epoch.
 *
 * A batch's tiles are dealt into a fixed number of shares, each with its own gradient. Threads claim shares, and
 * whoever finishes a batch's last share adds the gradients in order and steps. So no result depends on the threads.
 */

#define HEARTBEAT_WORK 3e7 /* weights x steps x vectors between heartbeats: tens of milliseconds */

static size_t history_vectors(const dn_network *net) {
    return TILE_VECTORS * plan_layer(net, net->layers).history * STEP_VECTORS;
}

static size_t training_scratch_bytes(const dn_network *net) {
    return (forward_scratch(net) + history_vectors(net) + TILE_VECTORS * plan_backward(net).end) * sizeof(vec);
}

/* Replace a tile's outputs by dL/d(output), and return its part of the batch's loss.
 * Reference: reference.network.loss_and_slope. */
static double loss_and_slope(const dn_training *job, const int64_t *windows, size_t count, size_t batch_size,
                             size_t nv, real *output) {
    const real *y = job->y, *importance = job->importance, *quantiles = job->quantiles;
    double loss = 0;
    for (size_t j = 0; j < job->net.outputs; j++, output += nv * LANES) {
        for (size_t w = 0; w < count; w++) {
            const real error = output[w] - y[windows[w]];
            const real share = importance[windows[w]] / (real)(batch_size * job->net.outputs);
            output[w] = quantiles ? share * ((error > 0) - quantiles[j]) : 2 * share * error;
            loss += (double)output[w] * error / (quantiles ? 1 : 2);
        }
        for (size_t w = count; w < nv * LANES; w++) output[w] = 0;
    }
    return loss;
}

static size_t windows_in_batch(const dn_training *job, size_t batch) {
    const size_t left = job->count - batch * job->batch_size;
    return left < job->batch_size ? left : job->batch_size;
}

/* Add the gradient and the loss of one tile, whose windows begin at `first` in its batch, to those of `share`. */
static void train_tile(dn_training *job, size_t batch, size_t share, size_t first, vec *scratch) {
    const dn_network *net = &job->net;
    const size_t size = windows_in_batch(job, batch), count = size - first < TILE_WINDOWS ? size - first : TILE_WINDOWS;
    const size_t nv = PADDED(count) / LANES;
    const int64_t *windows = job->order + batch * job->batch_size + first;
    int64_t starts[TILE_WINDOWS] = {0};
    for (size_t w = 0; w < count; w++) starts[w] = job->starts[windows[w]];
    vec *work = scratch + forward_scratch(net);
    cell_step *history = (cell_step *)(work + TILE_VECTORS * plan_backward(net).end);
    vec *output = forward_tile(net, nv, job->weights, job->rows, starts, count, scratch, history);
    job->losses[share] += loss_and_slope(job, windows, count, size, nv, (real *)output) * (double)size;
    backward_tile(net, nv, job->weights, scratch, history, output, work, (real *)job->gradients + share * job->stride);
}

/* Sum the shares' gradients into the first, and return the sum's length. */
static double gather_gradient(const dn_training *job) {
    vec *gradient = job->gradients, squares = splat(0);
    const size_t vectors = job->stride / LANES;
    for (size_t j = 0; j < vectors; j++) {
        vec sum = gradient[j];
        for (size_t share = 1; share < job->shares; share++) {
            sum += gradient[share * vectors + j];
            gradient[share * vectors + j] = splat(0);
        }
        gradient[j] = sum;
        squares += sum * sum;
    }
    return sqrt(sum_lanes(squares));
}

/* Clip the gradient, step, and clear it. Reference: reference.adam.clip_gradient and adam_step. */
static void adam_step(dn_training *job, double norm, double rate) {
    const double step = (double)++job->step;
    const real clip = (real)(norm > job->clip_norm ? job->clip_norm / norm : 1);
    const real beta1 = (real)job->beta1, beta2 = (real)job->beta2, epsilon = (real)job->epsilon;
    const real rest1 = (real)(1 - job->beta1), rest2 = (real)(1 - job->beta2), decay = (real)(rate * job->weight_decay);
    const real pace = (real)(rate / (1 - pow(job->beta1, step))), unbias = (real)(1 / (1 - pow(job->beta2, step)));
    vec *weights = job->weights, *gradient = job->gradients, *mean = job->mean, *square = job->square;
    for (size_t j = 0; j < job->stride / LANES; j++) {
        const vec g = gradient[j] * clip, m = beta1 * mean[j] + rest1 * g, s = beta2 * square[j] + rest2 * g * g;
        weights[j] -= pace * m / (vsqrt(s * unbias) + epsilon) + decay * weights[j];
        mean[j] = m;
        square[j] = s;
        gradient[j] = splat(0);
    }
}

static void train(dn_training *job, void *scratch, dn_heartbeat heartbeat, void *listener) {
    const size_t batches = (job->count + job->batch_size - 1) / job->batch_size;
    dn_float_mode mode = dn_flush_denormals();
    double work = 0;
    for (size_t waits = 0, batch; (batch = dn_shared_load(&job->batch)) < batches && !dn_shared_load(&job->stopped);) {
        const size_t claim = dn_shared_load(&job->claimed);
        if (claim / job->shares != batch || !dn_shared_swap(&job->claimed, claim, claim + 1)) {
            dn_wait(waits++);
            continue;
        }
        waits = 0;
        const size_t share = claim % job->shares, size = windows_in_batch(job, batch);
        for (size_t first = share * TILE_WINDOWS; first < size; first += job->shares * TILE_WINDOWS) {
            if (dn_shared_load(&job->stopped)) break;
            train_tile(job, batch, share, first, scratch);
            work += (double)(job->stride * job->net.steps * TILE_VECTORS);
            if (heartbeat && work > HEARTBEAT_WORK) {
                work = 0;
                dn_restore_float_mode(mode);
                if (heartbeat(listener, batch)) dn_shared_add(&job->stopped);
                mode = dn_flush_denormals();
            }
        }
        if (dn_shared_add(&job->finished) == (batch + 1) * job->shares) {
            const double norm = gather_gradient(job);
            if (job->rates) adam_step(job, norm, job->rates[batch]);
            dn_shared_add(&job->batch);
        }
    }
    dn_restore_float_mode(mode);
}
