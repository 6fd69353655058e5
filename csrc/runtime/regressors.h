/* One prediction of a fitted RBF network, MELM or Gaussian process.
 *
 * Fields carry the names of the Python models' fitted attributes; matrices are row by row. `x` is one row of
 * inputs in the units the model was fitted on, and `work` is scratch space. Sums are always taken in double,
 * because large output weights cancel. NaN propagates. Reentrant.
 */
#ifndef DN_REGRESSORS_H
#define DN_REGRESSORS_H

#include "runtime.h"

/* [LC] Eq. (1) as (x - center) * gain: the Python model's scaler_.center and input_gain. */
typedef struct {
    size_t inputs;
    const double *center, *gain; /* (inputs) */
} dn_input_scaling;

typedef struct {
    dn_input_scaling scaler;
    size_t count;
    const dn_real *centers;          /* (count, inputs) */
    const dn_real *widths, *weights; /* (count) */
    double intercept;
} dn_rbf;

typedef struct {
    dn_input_scaling scaler;
    size_t layers;
    const int32_t *hidden;         /* (layers) units of each */
    const dn_real *hidden_weights; /* each layer in turn: W (below, units), then b (units) */
    const dn_real *weights;        /* (units of the last layer) */
    double intercept;
} dn_melm;

typedef struct {
    dn_input_scaling scaler;
    size_t count;
    const dn_real *points;  /* (count, inputs) */
    const dn_real *lengths; /* (inputs) */
    const dn_real *weights; /* (count) */
    double intercept;
} dn_gp;

/* work: (inputs). Reference: reference.rbf.rbf_predict. */
DN_API double dn_rbf_predict(const dn_rbf *model, const double *x, double *work);

/* work: (inputs + the sum of hidden). Reference: reference.melm.melm_predict. */
DN_API double dn_melm_predict(const dn_melm *model, const double *x, double *work);

/* work: (2 * inputs). Reference: reference.gaussian_process.gp_predict. */
DN_API double dn_gp_predict(const dn_gp *model, const double *x, double *work);

#endif
