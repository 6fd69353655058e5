/* Reads a row of headings, then rows of inputs in the order of training. Prints a prediction for each. */
#include "csv.h"
#include "prefix_model.h"

int main(void) {
    static csv_reader csv;
    csv_open(&csv);
    if (csv.columns != PREFIX_INPUTS) csv_fail(&csv, "give one column for each input of the model", "");
    puts("prediction");
    while (csv_next(&csv)) {
        double inputs[PREFIX_INPUTS];
        for (int j = 0; j < PREFIX_INPUTS; j++) inputs[j] = csv_number(&csv, j);
        csv_print(prefix_predict(inputs), '\n');
    }
    return 0;
}
