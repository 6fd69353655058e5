/* The function table: one for each instruction set and floating-point type, all built from the same bodies.
 *
 * `void` pointers hold the table's type. Weights, optimizer state and scratch are aligned to DN_ALIGNMENT, and
 * buffers must not overlap. Kernels never allocate or print, leave the floating-point mode as they found it,
 * and pass NaN on. They check nothing: the Cython bridge does.
 */
#ifndef DN_KERNELS_H
#define DN_KERNELS_H

#include "fitness.h"
#include "network.h"
#include "platform.h"

#define DN_ALIGNMENT 64
#define DN_MAX_SHARES 8

/* One epoch. Window k is the `net.steps` rows from starts[k]. Weights are in lstm_forward.inc.h's order. */
typedef struct {
    dn_network net;
    const void *rows, *y, *importance;
    const void *quantiles; /* NULL for squared error */
    const int64_t *starts;
    const int64_t *order;  /* the `count` windows to visit */
    size_t count, batch_size;
    const double *rates;   /* per batch; NULL leaves one batch's gradient in `gradients` and takes no step */
    double beta1, beta2, epsilon, clip_norm, weight_decay;

    size_t stride;         /* reals in each array below: the weights, then zeros up to and for one whole vector */
    void *weights, *mean, *square;
    void *gradients;       /* (shares, stride), zero on entry */
    size_t shares;         /* parts into which a batch is split, at most DN_MAX_SHARES */
    size_t step;           /* Adam steps taken so far */

    /* Zero on entry. */
    double losses[DN_MAX_SHARES]; /* each share's loss, summed over its windows */
    size_t batch, claimed, finished, stopped;
} dn_training;

/* Told the number of finished batches now and then; returns nonzero to stop the epoch. */
typedef int (*dn_heartbeat)(void *listener, size_t batches);

/* Write (count, net->outputs) values for the windows that begin at rows `starts`. */
typedef void (*dn_predict)(const dn_network *net, const void *weights, const void *rows, const int64_t *starts,
                           size_t count, void *outputs, void *scratch);

typedef struct {
    size_t lanes, tile_windows;

    size_t (*batch_scratch_bytes)(const dn_network *net);
    dn_predict predict_batch; /* weights in lstm_forward.inc.h's order */
    size_t (*window_scratch_bytes)(const dn_network *net);
    dn_predict predict_each; /* weights in lstm_window.inc.h's order */

    size_t (*training_scratch_bytes)(const dn_network *net);
    /* Work on the epoch until it is over. Any number of threads may call this, each with its own scratch. */
    void (*train)(dn_training *job, void *scratch, dn_heartbeat heartbeat, void *listener);

    void (*activations)(const void *x, size_t count, void *sigmoids, void *tanhs); /* count: whole vectors */
    double (*multiply_add)(size_t rounds); /* does nothing else; returns the operations done */

    /* In the float64 tables only. */
    size_t (*fitness_scratch_bytes)(const dn_population *job);
    /* Write each member's RMSE with its output weights solved; infinity where rounding defeats the solve. */
    /* Any number of threads may call it on one job, each with its own scratch; they claim members in turn. */
    void (*population_fitness)(dn_population *job, double *rmse, void *scratch);
    /* Add each of the points in columns (inputs, points), and a 1, to its nearest centre's row of sums
     * (count, inputs + 1). tail is scratch for (inputs, DN_KMEANS_RUN * lanes) values. */
    void (*cluster_sums)(const double *columns, size_t points, size_t inputs, const double *centers, size_t count,
                         double *sums, double *tail);
} dn_kernels;

typedef struct {
    const char *name;
    const dn_kernels *float32, *float64;
} dn_instruction_set;

/* The instruction sets that this processor runs, fastest first; returns how many, at most DN_MAX_SETS. */
#define DN_MAX_SETS 4
size_t dn_instruction_sets(dn_instruction_set *sets);

#endif
