#include "prefix_model.h"

#include "prefix_constants.h"

DN_ASSERT(scratch_must_fit, NETWORK_SCRATCH <= PREFIX_SCRATCH);

void prefix_predict(prefix_work *work, const prefix_real window[PREFIX_STEPS * PREFIX_INPUTS],
                    prefix_real outputs[PREFIX_OUTPUTS]) {
    predict_window(&network, network_weights, window, outputs, work->scratch);
}
