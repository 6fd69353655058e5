/* The network's answer to a forecast in m3, with an 80% interval that widens or narrows as its own earlier
 * intervals miss or hold. Reference: drillnum/reference/interval.py.
 *
 * A whole forecaster, for each bin from binner.h:
 *
 *     unit = dn_field_step(...) or dn_paper_step(...), which appends a row to the window;
 *     if the last `window` units are all numbers, run the network on those rows (for the field recipe, twice);
 *     dn_interval_step(..., status[0] == DN_MEASURED ? values[0] : NAN, unit, the answer or NULL, forecast);
 */
#ifndef DN_INTERVAL_H
#define DN_INTERVAL_H

#include "runtime.h"

typedef struct {
    int horizon;      /* in bins */
    int answers;      /* 1: a point. 6: the 10%, 50% and 90% quantiles of the window, then of its mirror image */
    double gain;      /* m3 per unit of the answer */
    double offset[3]; /* m3 added to the low end, the forecast and the high end */
    double rate;      /* how fast the width adapts, per bin */
} dn_interval_settings;

/* Both states are doubles throughout, so a caller may store them as one flat array. */
typedef struct {
    double log_width;
    double slot; /* of the pending forecast that falls due next */
} dn_interval;

typedef struct {
    double pit; /* the volume that was forecast; NaN if none was */
    double below, above;
} dn_pending;

/* `pending` has settings->horizon members. */
DN_API void dn_interval_reset(const dn_interval_settings *settings, dn_interval *interval, dn_pending *pending);

/* Call once for every bin.
 *
 * pit       in   the measured pit volume; NaN if held or missing
 * unit      in   from the inputs' step; NaN breaks the series
 * answer    in   (answers) from the network; NULL while the window is not full
 * forecast  out  (3) change, low, high; NaN without an answer
 */
DN_API void dn_interval_step(const dn_interval_settings *settings, dn_interval *interval, dn_pending *pending,
                             double pit, double unit, const dn_real *answer, double *forecast);

#endif
