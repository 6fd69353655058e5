#include "../prefix_model.h"
#include "check.h"
#include "vectors.h"

/* Window `row` starts at that row of `inputs`. */
void run_vectors(check_result *result) {
    static prefix_work work;
    for (long row = 0; row < ROWS; row++) {
        prefix_real outputs[PREFIX_OUTPUTS];
        prefix_predict(&work, inputs + row * PREFIX_INPUTS, outputs);
        for (int k = 0; k < PREFIX_OUTPUTS; k++)
            expect(result, row, outputs[k], expected[row * PREFIX_OUTPUTS + k], TOLERANCE);
    }
}
