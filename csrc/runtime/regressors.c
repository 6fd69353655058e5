#include "regressors.h"

/* As in the reference, exponents stop here: smaller values no longer count, and underflow is slow. */
#define DN_LEAST_EXPONENT (-100.0)

static double dn_decay(double exponent) { return exp(exponent < DN_LEAST_EXPONENT ? DN_LEAST_EXPONENT : exponent); }

static void dn_scale_inputs(const dn_input_scaling *scaler, const double *x, double *scaled) {
    for (size_t j = 0; j < scaler->inputs; j++) scaled[j] = (x[j] - scaler->center[j]) * scaler->gain[j];
}

DN_API double dn_rbf_predict(const dn_rbf *model, const double *x, double *work) {
    const size_t inputs = model->scaler.inputs;
    double sum = 0;
    dn_scale_inputs(&model->scaler, x, work);
    for (size_t k = 0; k < model->count; k++) {
        const double width = model->widths[k];
        double squared = 0;
        for (size_t j = 0; j < inputs; j++) {
            const double gap = work[j] - model->centers[k * inputs + j];
            squared += gap * gap;
        }
        sum += model->weights[k] * dn_decay(squared * (-0.5 / (width * width)));
    }
    return sum + model->intercept;
}

DN_API double dn_melm_predict(const dn_melm *model, const double *x, double *work) {
    const dn_real *W = model->hidden_weights;
    size_t below = model->scaler.inputs;
    double sum = 0;
    dn_scale_inputs(&model->scaler, x, work);
    for (size_t layer = 0; layer < model->layers; layer++) {
        const size_t units = (size_t)model->hidden[layer];
        double *above = work + below;
        for (size_t unit = 0; unit < units; unit++) {
            double z = W[below * units + unit];
            for (size_t j = 0; j < below; j++) z += work[j] * W[j * units + unit];
            above[unit] = z;
        }
        for (size_t unit = 0; unit < units; unit++) above[unit] = 1 / (1 + exp(-above[unit]));
        W += (below + 1) * units;
        work = above;
        below = units;
    }
    for (size_t unit = 0; unit < below; unit++) sum += model->weights[unit] * work[unit];
    return sum + model->intercept;
}

DN_API double dn_gp_predict(const dn_gp *model, const double *x, double *work) {
    const size_t inputs = model->scaler.inputs;
    double *per_length = work + inputs, sum = 0;
    dn_scale_inputs(&model->scaler, x, work);
    for (size_t j = 0; j < inputs; j++) per_length[j] = 1.0 / model->lengths[j];
    for (size_t k = 0; k < model->count; k++) {
        double squared = 0;
        for (size_t j = 0; j < inputs; j++) {
            const double gap = (work[j] - model->points[k * inputs + j]) * per_length[j];
            squared += gap * gap;
        }
        sum += model->weights[k] * dn_decay(-sqrt(squared));
    }
    return sum + model->intercept;
}
