#include "../prefix_model.h"
#include "check.h"
#include "vectors.h"

void run_vectors(check_result *result) {
    for (long row = 0; row < ROWS; row++)
        expect(result, row, prefix_predict(inputs + row * PREFIX_INPUTS), expected[row], TOLERANCE);
}
