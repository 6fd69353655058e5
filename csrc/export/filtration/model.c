/* Reference: drillnum.FiltrationModel.predict. */
#include "prefix_model.h"

#include "prefix_constants.h"

/* Copy a check to `inputs` with its blanks filled, and regress on it. An impossible value clears `possible`. */
static dn_mud_check regress(const double *check, double *inputs, int *possible) {
    double work[REGRESSOR_WORK];
    for (int j = 0; j < PREFIX_INPUTS; j++) {
        inputs[j] = isnan(check[j]) ? typical_inputs[j] : check[j];
        if (isinf(inputs[j]) || inputs[j] < least_possible[j] || inputs[j] > most_possible[j]) *possible = 0;
    }
    return (dn_mud_check){inputs, REGRESS(&regressor, inputs, work)};
}

prefix_estimate prefix_predict(const double check[PREFIX_INPUTS], double last_ml, const double *last_check) {
    double inputs[PREFIX_INPUTS], last_inputs[PREFIX_INPUTS];
    int possible = 1;
    dn_mud_check now = regress(check, inputs, &possible), last = {last_inputs, NAN};
    if (!filtrate.as_published && !isnan(last_ml) && last_check) last = regress(last_check, last_inputs, &possible);
    if (!possible) now.regression = NAN;
    const dn_filtrate_estimate found = dn_estimate_filtrate(&filtrate, &now, last_ml, &last);
    return (prefix_estimate){found.filtrate_ml, found.low_ml, found.high_ml, found.out_of_range, found.basis};
}
