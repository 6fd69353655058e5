/* Reads a row of headings, then one scaled step per row. Prints the outputs for every full window of steps. */
#include "csv.h"
#include "prefix_model.h"

int main(void) {
    static csv_reader csv;
    static prefix_work work;
    static prefix_real window[PREFIX_STEPS * PREFIX_INPUTS];
    prefix_real *newest = window + (PREFIX_STEPS - 1) * PREFIX_INPUTS, outputs[PREFIX_OUTPUTS];

    csv_open(&csv);
    if (csv.columns != PREFIX_INPUTS) csv_fail(&csv, "give one column for each input of the model", "");
    for (int k = 1; k <= PREFIX_OUTPUTS; k++) printf("output_%d%c", k, k < PREFIX_OUTPUTS ? ',' : '\n');
    for (long steps = 1; csv_next(&csv); steps++) {
        memmove(window, window + PREFIX_INPUTS, sizeof window - PREFIX_INPUTS * sizeof *window);
        for (int j = 0; j < PREFIX_INPUTS; j++) newest[j] = (prefix_real)csv_number(&csv, j);
        if (steps < PREFIX_STEPS) continue;
        prefix_predict(&work, window, outputs);
        for (int k = 0; k < PREFIX_OUTPUTS; k++) csv_print(outputs[k], k + 1 < PREFIX_OUTPUTS ? ',' : '\n');
    }
    return 0;
}
