/* The field recipe's network inputs, one row per bin. Reference: drillnum/reference/field_inputs.py, which says
 * what each column means.
 *
 * A bin's values are the pit volume, the DN_PUMP_SIGNALS pump channels, then the extra channels; NaN is missing.
 * The network reads the newest rows twice: as they are, and mirrored, with every column from DN_FIELD_UNSIGNED on
 * negated. interval.h turns the two answers into a forecast.
 */
#ifndef DN_FIELD_INPUTS_H
#define DN_FIELD_INPUTS_H

#include "runtime.h"

#define DN_PUMP_SIGNALS 5   /* standpipe pressure, flow in, pump rate, flow out, flow out in percent */
#define DN_FIELD_COLUMNS 10 /* and one more for each extra channel */
#define DN_FIELD_UNSIGNED 4
#define DN_FIELD_RATES 5

typedef struct {
    double step_s;
    int extras;
} dn_field_settings;

/* Every state is doubles throughout, so a caller may store them as one flat array. */
typedef struct {
    double peak, fast, slow, unrest; /* fast is NaN while the channel is missing */
} dn_pump_tracker;

typedef struct {
    double pit;                   /* of the last bin; NaN if it was missing */
    double rates[DN_FIELD_RATES]; /* m3 per 10 min, oldest first */
    double quick, trend, settled, slow, smooth, drift, earlier;
    double agreement[2], energy[2];
    dn_pump_tracker pumps[DN_PUMP_SIGNALS];
} dn_field;

typedef struct {
    double mean, spread; /* mean is NaN while the channel is missing */
} dn_field_extra;

/* `extras` has settings->extras members, and may be NULL if that is none. */
DN_API void dn_field_reset(const dn_field_settings *settings, dn_field *field, dn_field_extra *extras);

/* Write one row (DN_FIELD_COLUMNS + extras) and return the unit of the network's answer at this bin.
 * Without a pit volume the row is zeros and the unit NaN: no window may hold that row.
 */
DN_API double dn_field_step(const dn_field_settings *settings, dn_field *field, dn_field_extra *extras,
                            const double *values, dn_real *row);

#endif
