/* A fitted drillnum filtrate model. Compile prefix_model.c and link with libm.
 *
 * A check is PREFIX_INPUTS numbers, indexed by PREFIX_INPUT_*: density in kg/m3, Marsh funnel viscosity in s/qt, then
 * any further inputs in the units of the training table. A further input that is NAN takes its training median.
 */
#ifndef PREFIX_MODEL_H
#define PREFIX_MODEL_H

#ifdef __cplusplus
extern "C" {
#endif

@declarations@

/* The heading of each input in the CSV that `drillnum convert` writes. */
extern const char *const prefix_input_names[PREFIX_INPUTS];
extern const char *const prefix_basis_names[PREFIX_BASES];

typedef struct {
    double filtrate_ml;
    double low_ml, high_ml; /* an 80% interval */
    int out_of_range;       /* an input or the last test lies outside the training data */
    int basis;              /* a PREFIX_BASIS_*: no test, a test on unknown mud, or a test and the change since */
} prefix_estimate;

/* Estimate the API filtrate of one check. Reentrant.
 *
 * last_ml     the last filter-press test on this well, or NAN; the models of the paper ignore it
 * last_check  the mud that it was run on; NULL, or NAN for its density or viscosity, if that is unknown
 *
 * A `check` without its density or viscosity, or any value that no mud has (such as a density in ppg), gives NAN
 * volumes and sets out_of_range.
 */
prefix_estimate prefix_predict(const double check[PREFIX_INPUTS], double last_ml, const double *last_check);

#ifdef __cplusplus
}
#endif

#endif
