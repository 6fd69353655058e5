/* Compare the model's answers with those that Python gave for the same simulated inputs. */
#ifndef CHECK_H
#define CHECK_H

#include <math.h>

typedef struct {
    long values, wrong;
    long first_wrong_row;
    double worst; /* the largest difference between two numbers */
} check_result;

/* Run every vector. `result` starts as zeros. */
void run_vectors(check_result *result);

/* NaN agrees only with NaN. */
static inline void expect(check_result *result, long row, double got, double wanted, double tolerance) {
    const double difference = fabs(got - wanted);
    result->values++;
    if (difference > result->worst) result->worst = difference;
    if (!(difference <= tolerance || (isnan(got) && isnan(wanted))) && result->wrong++ == 0)
        result->first_wrong_row = row;
}

#endif
