/* A fitted drillnum regressor. Compile prefix_model.c and link with libm. */
#ifndef PREFIX_MODEL_H
#define PREFIX_MODEL_H

#ifdef __cplusplus
extern "C" {
#endif

@declarations@

/* Predict from one row, in the columns and units of the training data. NaN propagates. Reentrant. */
double prefix_predict(const double inputs[PREFIX_INPUTS]);

#ifdef __cplusplus
}
#endif

#endif
