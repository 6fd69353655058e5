/* What the RBF, MELM and k-means kernels are given. They exist in the float64 tables only. */
#ifndef DN_FITNESS_H
#define DN_FITNESS_H

#include <stddef.h>

#define DN_KMEANS_RUN 4 /* vectors of points compared with each centre at once */

/* A population to score on a table of distinct inputs (reference.distinct.DistinctRows). */
typedef struct {
    size_t rows, inputs;
    const double *X; /* (rows, inputs) */
    const double *y, *counts, *scatter;

    size_t layers;       /* of a MELM; 0 for an RBF network */
    const size_t *units; /* of each layer; for an RBF network, one entry: its centres */

    size_t members, member_size;
    const double *parameters; /* (members, member_size), laid out as in reference.rbf and reference.melm */
    const double *ridges;     /* (members) */
    int leave_one_out;

    size_t claimed; /* members that some thread has taken; zero on entry */
} dn_population;

#endif
