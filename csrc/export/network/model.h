/* A fitted drillnum LSTM network. Compile prefix_model.c and link with libm. */
#ifndef PREFIX_MODEL_H
#define PREFIX_MODEL_H

#ifdef __cplusplus
extern "C" {
#endif

@declarations@

/* Scratch space. It carries nothing between calls; each thread needs its own. */
typedef struct {
    prefix_real scratch[PREFIX_SCRATCH];
} prefix_work;

/* Predict from one window: PREFIX_STEPS rows of PREFIX_INPUTS values, oldest first, scaled as in training.
 * `outputs` gets the prediction, or one value for each quantile. NaN propagates.
 */
void prefix_predict(prefix_work *work, const prefix_real window[PREFIX_STEPS * PREFIX_INPUTS],
                    prefix_real outputs[PREFIX_OUTPUTS]);

#ifdef __cplusplus
}
#endif

#endif
