#include "../prefix_model.h"
#include "check.h"
#include "vectors.h"

void run_vectors(check_result *result) {
    for (long row = 0; row < ROWS; row++) {
        const prefix_estimate got =
            prefix_predict(checks + row * PREFIX_INPUTS, last_tests[row], last_checks + row * PREFIX_INPUTS);
        const double *wanted = expected + row * 5;
        expect(result, row, got.filtrate_ml, wanted[0], TOLERANCE);
        expect(result, row, got.low_ml, wanted[1], TOLERANCE);
        expect(result, row, got.high_ml, wanted[2], TOLERANCE);
        expect(result, row, got.out_of_range, wanted[3], 0);
        expect(result, row, got.basis, wanted[4], 0);
    }
}
