#include <stdio.h>

#include "check.h"

int main(void) {
    check_result result = {0, 0, 0, 0};
    run_vectors(&result);
    if (result.wrong)
        printf("FAILED: %ld of %ld values differ from Python's, first in row %ld of the expected answers\n",
               result.wrong, result.values, result.first_wrong_row);
    else
        printf("ok: %ld values agree with Python's; the largest difference is %.2g\n", result.values, result.worst);
    return result.wrong != 0;
}
