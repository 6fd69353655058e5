/* Reads mud checks as `drillnum convert` writes them, one well after another and oldest first.
 * Prints an estimate for each, from its readings and its well's last earlier test.
 */
#include "csv.h"
#include "prefix_model.h"

int main(void) {
    static csv_reader csv;
    static char well[sizeof csv.text];
    double check[PREFIX_INPUTS], last_check[PREFIX_INPUTS] = {0}, last_ml = NAN;
    int column[PREFIX_INPUTS];

    csv_open(&csv);
    const int well_column = csv_find(&csv, "well"), test_column = csv_find(&csv, "filtrate_ml");
    for (int j = 0; j < PREFIX_INPUTS; j++) {
        column[j] = csv_require(&csv, prefix_input_names[j]);
        check[j] = NAN;
    }
    puts("filtrate_ml,low_ml,high_ml,out_of_range,basis");
    while (csv_next(&csv)) {
        const int new_well = well_column >= 0 && strcmp(well, csv.cell[well_column]) != 0;
        if (new_well) {
            strcpy(well, csv.cell[well_column]);
            last_ml = NAN;
        }
        for (int j = 0; j < PREFIX_INPUTS; j++) { /* a further input keeps its last value until it is measured again */
            const double value = csv_number(&csv, column[j]);
            if (!isnan(value) || new_well || j <= PREFIX_INPUT_FUNNEL_VISCOSITY) check[j] = value;
        }

        const prefix_estimate estimate = prefix_predict(check, last_ml, last_check);
        csv_print(estimate.filtrate_ml, ',');
        csv_print(estimate.low_ml, ',');
        csv_print(estimate.high_ml, ',');
        printf("%d,%s\n", estimate.out_of_range, prefix_basis_names[estimate.basis]);

        const double test_ml = csv_number(&csv, test_column);
        if (!isnan(test_ml)) {
            last_ml = test_ml;
            memcpy(last_check, check, sizeof check);
        }
    }
    return 0;
}
