#include "binner.h"

#include <math.h>

DN_API void dn_binner_reset(const dn_binner_settings *settings, dn_binner *binner,
                            dn_binner_channel *channels)
{
    binner->open = NAN;
    binner->idle = settings->hold_bins + 2;
    for (int c = 0; c < settings->channels; c++) {
        channels[c].sum = channels[c].count = channels[c].age = 0;
        channels[c].last = NAN;
    }
}

DN_API int dn_binner_close(const dn_binner_settings *settings, dn_binner *binner,
                           dn_binner_channel *channels, double time, double *bin_time,
                           double *values, unsigned char *status)
{
    const int hold = settings->hold_bins;
    const double edge = time / settings->step_s;
    const int set_back = edge <= binner->open - hold - 2;

    if (!isfinite(edge) || (edge <= binner->open && !set_back))
        return 0;
    if (isnan(binner->open) || binner->idle > hold + 1) { /* nothing is left to report */
        binner->open = ceil(edge);
        return 0;
    }
    if (set_back && binner->idle > 0) /* values from the old clock are not held */
        binner->idle = hold + 1;

    for (int c = 0; c < settings->channels; c++) {
        dn_binner_channel *channel = &channels[c];
        if (channel->count > 0) {
            channel->last = channel->sum / channel->count;
            channel->sum = channel->count = channel->age = 0;
        } else if (++channel->age > hold || binner->idle > hold) {
            channel->last = NAN;
        }
        values[c] = channel->last;
        status[c] = isnan(channel->last) ? DN_MISSING : channel->age > 0 ? DN_HELD : DN_MEASURED;
    }
    *bin_time = binner->open * settings->step_s;
    binner->open += 1;
    binner->idle += 1;
    return 1;
}

DN_API void dn_binner_add_series(dn_binner *binner, dn_binner_channel *channel, const double *values, size_t count,
                                 ptrdiff_t stride)
{
    double sum = channel->sum;
    size_t known = 0;

    for (size_t k = 0; k < count; k++) {
        const double value = values[(ptrdiff_t)k * stride];
        if (isfinite(value)) {
            sum += value;
            known++;
        }
    }
    channel->sum = sum;
    channel->count += (double)known;
    binner->idle = 0;
}

DN_API void dn_binner_add(const dn_binner_settings *settings, dn_binner *binner,
                          dn_binner_channel *channels, const double *sample)
{
    for (int c = 0; c < settings->channels; c++)
        dn_binner_add_series(binner, &channels[c], &sample[c], 1, 1);
}
