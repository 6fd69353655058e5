/* Reference: drillnum.FiltrationModel.predict_check. */
#include "prefix_model.h"

#include "prefix_constants.h"

/* Copy a check to `inputs` with its blanks filled. The regression is NaN if a value is missing or impossible. */
static dn_mud_check regress(const double *check, const double *for_blanks, double *inputs) {
    double work[REGRESSOR_WORK];
    dn_mud_check result = {inputs, NAN};
    int possible = 1;
    for (int j = 0; j < PREFIX_INPUTS; j++) {
        inputs[j] = isnan(check[j]) ? for_blanks[j] : check[j];
        possible = possible && isfinite(inputs[j]) && least_possible[j] <= inputs[j] && inputs[j] <= most_possible[j];
    }
    if (possible) result.regression = REGRESS(&regressor, inputs, work);
    return result;
}

prefix_estimate prefix_predict(const double check[PREFIX_INPUTS], double last_ml, const double *last_check) {
    double inputs[PREFIX_INPUTS], last_inputs[PREFIX_INPUTS];
    dn_mud_check now = regress(check, typical_inputs, inputs), last = {last_inputs, NAN};
    if (!filtrate.as_published && !isnan(last_ml) && last_check &&
        !(isnan(last_check[PREFIX_INPUT_DENSITY]) && isnan(last_check[PREFIX_INPUT_FUNNEL_VISCOSITY]))) {
        last = regress(last_check, inputs, last_inputs);
        if (isnan(last.regression)) now.regression = NAN;
    }
    const dn_filtrate_estimate found = dn_estimate_filtrate(&filtrate, &now, last_ml, &last);
    const prefix_estimate estimate = {found.filtrate_ml, found.low_ml, found.high_ml, found.out_of_range, found.basis};
    return estimate;
}
