#include "prefix_model.h"

#include "prefix_constants.h"

double prefix_predict(const double inputs[PREFIX_INPUTS]) {
    double work[REGRESSOR_WORK];
    return REGRESS(&regressor, inputs, work);
}
