/* Time-stamped samples to fixed bins. Reference: drillnum/reference/binning.py.
 *
 * A bin is the mean over (t - step, t], t a multiple of the step. For each sample:
 *
 *     while (dn_binner_close(&settings, &binner, channels, time, &bin_time, values, status))
 *         use the bin;
 *     dn_binner_add(&settings, &binner, channels, sample);
 *
 * In silence, run the loop alone with the present time. A long gap gives the held bins, then one
 * bin with every channel missing, then nothing; so does a clock set back by more than the hold.
 * A sample that is late by less than that counts towards the open bin.
 */
#ifndef DN_BINNER_H
#define DN_BINNER_H

#include "runtime.h"

enum { DN_MISSING = 0, DN_HELD = 1, DN_MEASURED = 2 };

typedef struct {
    double step_s;
    int hold_bins; /* empty bins that repeat a channel's last mean */
    int channels;
} dn_binner_settings;

/* Both states are doubles throughout, so a caller may store them as one flat array. */
typedef struct {
    double open; /* right edge of the open bin in steps; NaN before the first sample */
    double idle; /* bins closed since the last sample */
} dn_binner;

typedef struct {
    double sum, count; /* of the open bin */
    double last;       /* the latest mean; NaN once it is too old to hold */
    double age;        /* bins since it was measured */
} dn_binner_channel;

DN_API void dn_binner_reset(const dn_binner_settings *settings, dn_binner *binner,
                            dn_binner_channel *channels);

/* Close one bin that a sample at `time` would leave behind. Returns 0 when there is none.
 *
 * bin_time  out  its right edge
 * values    out  (channels) means; NaN where missing
 * status    out  (channels) DN_MISSING, DN_HELD or DN_MEASURED
 *
 * A time that is not finite closes nothing.
 */
DN_API int dn_binner_close(const dn_binner_settings *settings, dn_binner *binner,
                           dn_binner_channel *channels, double time, double *bin_time,
                           double *values, unsigned char *status);

/* Add one sample (channels) to the open bin. NaN and infinity are nulls. */
DN_API void dn_binner_add(const dn_binner_settings *settings, dn_binner *binner,
                          dn_binner_channel *channels, const double *sample);

/* The same for `count` values of one channel, `stride` apart, whose times all close no bin. */
DN_API void dn_binner_add_series(dn_binner *binner, dn_binner_channel *channel, const double *values, size_t count,
                                 ptrdiff_t stride);

#endif
