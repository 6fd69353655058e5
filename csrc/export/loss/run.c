#include "../prefix_model.h"
#include "check.h"
#include "vectors.h"

/* Compare `count` readings with the expected ones from `row` on, and return the next row. */
static long compare(check_result *result, long row, const prefix_reading *got, int count) {
    for (; count-- > 0; got++, row++) {
        if (row >= READINGS) continue;
        const double *wanted = expected + row * 9;
        expect(result, row, got->time, wanted[0], 0);
        expect(result, row, got->change_m3, wanted[1], TOLERANCE);
        expect(result, row, got->low_m3, wanted[2], TOLERANCE);
        expect(result, row, got->high_m3, wanted[3], TOLERANCE);
        expect(result, row, got->volume_m3, wanted[4], TOLERANCE);
        expect(result, row, got->rate_m3_per_h, wanted[5], TOLERANCE);
        expect(result, row, got->state, wanted[6], 0);
        expect(result, row, got->cause, wanted[7], 0);
        expect(result, row, got->changed, wanted[8], 0);
    }
    return row;
}

void run_vectors(check_result *result) {
    static prefix_state state;
    static prefix_reading readings[PREFIX_MOST_READINGS];
    static double sample[PREFIX_INPUTS];
    long row = 0;

    prefix_reset(&state);
    for (long k = 0; k < SAMPLES; k++) {
        for (int j = 0; j < PREFIX_INPUTS; j++) sample[j] = samples[k * PREFIX_INPUTS + j];
        /* Waiting for a sample must not change the readings. */
        row = compare(result, row, readings, prefix_advance(&state, times[k] - 250, readings));
        row = compare(result, row, readings, prefix_push(&state, times[k], sample, readings));
    }
    row = compare(result, row, readings, prefix_flush(&state, readings));
    expect(result, row, (double)row, READINGS, 0);
}
