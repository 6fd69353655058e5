#include "interval.h"

static void dn_drop_pending(const dn_interval_settings *settings, dn_pending *pending)
{
    for (int k = 0; k < settings->horizon; k++)
        pending[k].pit = pending[k].below = pending[k].above = NAN;
}

DN_API void dn_interval_reset(const dn_interval_settings *settings, dn_interval *interval, dn_pending *pending)
{
    interval->log_width = interval->slot = 0;
    dn_drop_pending(settings, pending);
}

DN_API void dn_interval_step(const dn_interval_settings *settings, dn_interval *interval, dn_pending *pending,
                             double pit, double unit, const dn_real *answer, double *forecast)
{
    dn_pending *due = &pending[(int)interval->slot];
    const double error = pit - due->pit;
    double quantile[3];

    interval->slot = interval->slot + 1 < settings->horizon ? interval->slot + 1 : 0;
    if (isnan(unit)) {
        dn_drop_pending(settings, pending);
    } else if (!isnan(error)) {
        const double reach = fmin(error < 0 ? -error / due->below : error / due->above, 100);
        const double fourth = reach * reach * reach * reach, miss = 1 - 1 / (1 + fourth * fourth);
        interval->log_width = fmin(fmax(interval->log_width + settings->rate * (miss - 0.2), -2), 2);
    }
    if (answer == NULL) {
        due->pit = forecast[0] = forecast[1] = forecast[2] = NAN;
        return;
    }
    for (int k = 0; k < 3; k++) {
        const double value = settings->answers == 1 ? (double)answer[0] : ((double)answer[k] - answer[5 - k]) / 2;
        quantile[k] = settings->offset[k] + settings->gain * unit * value;
    }
    const double width = exp(interval->log_width);
    due->pit = pit + quantile[1];
    due->below = width * fmax(quantile[1] - quantile[0], 0.01);
    due->above = width * fmax(quantile[2] - quantile[1], 0.01);
    forecast[0] = quantile[1];
    forecast[1] = quantile[1] - due->below;
    forecast[2] = quantile[1] + due->above;
}
