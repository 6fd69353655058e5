#include "field_inputs.h"

/* A low circulating level of each pump signal: Pa, m3/s, strokes/min, m3/s, percent. */
static const double dn_pump_floors[DN_PUMP_SIGNALS] = {2e6, 0.005, 20, 0.005, 10};
static const double dn_persistence_s[2] = {1800, 7200};

/* Move a running mean towards `value`. */
static double dn_follow(double *mean, double value, double step_s, double memory_s)
{
    return *mean += (step_s < memory_s ? step_s / memory_s : 1) * (value - *mean);
}

static double dn_within(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}

static void dn_forget_trends(dn_field *field)
{
    field->pit = NAN;
    for (int k = 0; k < DN_FIELD_RATES; k++)
        field->rates[k] = 0;
    field->quick = field->trend = field->settled = field->slow = field->smooth = field->drift = field->earlier = 0;
}

/* Remember `rate`, and return it held near the median of the last five. */
static double dn_despiked_rate(double *rates, double rate)
{
    double low[2], high[2];

    for (int k = 1; k < DN_FIELD_RATES; k++)
        rates[k - 1] = rates[k];
    rates[DN_FIELD_RATES - 1] = rate;
    for (int k = 0; k < 2; k++) {
        low[k] = rates[k] < rates[k + 2] ? rates[k] : rates[k + 2];
        high[k] = rates[k] < rates[k + 2] ? rates[k + 2] : rates[k];
    }
    /* The median is the newest rate, held between the middle two of the other four. */
    const double a = low[0] < low[1] ? low[1] : low[0], b = high[0] < high[1] ? high[0] : high[1];
    const double median = a < b ? dn_within(rate, a, b) : dn_within(rate, b, a);
    return dn_within(rate, median - 5, median + 5);
}

/* Track every pump signal, and describe the first that works: out is (unrest, fast change, slow change). */
static void dn_track_pumps(dn_pump_tracker *pumps, const double *values, double step_s, double *out)
{
    out[0] = out[1] = out[2] = 0;
    for (int k = DN_PUMP_SIGNALS - 1; k >= 0; k--) {
        dn_pump_tracker *pump = &pumps[k];
        if (!isfinite(values[k])) {
            pump->fast = NAN;
            continue;
        }
        const double value = values[k] > 0 ? values[k] : 0, faded = pump->peak * (1 - step_s / 21600);
        pump->peak = value > faded ? value : faded;
        const double level = value / (pump->peak > dn_pump_floors[k] ? pump->peak : dn_pump_floors[k]);
        if (isnan(pump->fast)) {
            pump->fast = pump->slow = level;
            pump->unrest = 0;
        }
        const double fast = level - dn_follow(&pump->fast, level, step_s, 120);
        const double slow = level - dn_follow(&pump->slow, level, step_s, 1800);
        dn_follow(&pump->unrest, fabs(fast), step_s, 200);
        if (pump->peak > dn_pump_floors[k] / 4) {
            out[0] = 4 * pump->unrest;
            out[1] = 2 * fast;
            out[2] = 2 * slow;
        }
    }
}

static double dn_track_extra(dn_field_extra *extra, double value, double step_s)
{
    if (!isfinite(value)) {
        extra->mean = NAN;
        return 0;
    }
    if (isnan(extra->mean))
        extra->mean = value;
    const double departure = value - dn_follow(&extra->mean, value, step_s, 1800);
    const double size = fabs(departure) + 2 * dn_follow(&extra->spread, fabs(departure), step_s, 7200);
    return size > 0 ? departure / (size + 1e-9 * fabs(value)) : 0;
}

DN_API void dn_field_reset(const dn_field_settings *settings, dn_field *field, dn_field_extra *extras)
{
    dn_forget_trends(field);
    for (int k = 0; k < 2; k++)
        field->agreement[k] = field->energy[k] = 0;
    for (int k = 0; k < DN_PUMP_SIGNALS; k++) {
        field->pumps[k].peak = field->pumps[k].slow = field->pumps[k].unrest = 0;
        field->pumps[k].fast = NAN;
    }
    for (int k = 0; k < settings->extras; k++) {
        extras[k].mean = NAN;
        extras[k].spread = 0;
    }
}

DN_API double dn_field_step(const dn_field_settings *settings, dn_field *field, dn_field_extra *extras,
                            const double *values, dn_real *row)
{
    const double step_s = settings->step_s, pit = values[0];
    double pumps[3];

    dn_track_pumps(field->pumps, values + 1, step_s, pumps);
    for (int k = 0; k < settings->extras; k++)
        row[DN_FIELD_COLUMNS + k] = (dn_real)dn_track_extra(&extras[k], values[1 + DN_PUMP_SIGNALS + k], step_s);
    if (!isfinite(pit)) {
        dn_forget_trends(field);
        for (int k = 0; k < DN_FIELD_COLUMNS + settings->extras; k++)
            row[k] = 0;
        return NAN;
    }

    const double raw = isnan(field->pit) ? 0 : dn_within((pit - field->pit) * 600 / step_s, -1e6, 1e6);
    const double rate = dn_despiked_rate(field->rates, raw), past = tanh(field->earlier);
    field->pit = pit;
    dn_follow(&field->quick, rate, step_s, 60);
    dn_follow(&field->trend, rate, step_s, 200);
    dn_follow(&field->settled, rate, step_s, 300);
    dn_follow(&field->slow, rate, step_s, 2400);
    dn_follow(&field->drift, tanh(2 * dn_follow(&field->smooth, rate, step_s, 100)), step_s, 4800);
    dn_follow(&field->earlier, field->trend, step_s, 200);
    const double unit = sqrt(0.09 + (field->quick * field->quick + field->settled * field->settled) / 2);
    const double present = tanh(field->quick);

    row[0] = (dn_real)(log(unit) / 2);
    for (int k = 0; k < 2; k++) {
        dn_follow(&field->agreement[k], past * present, step_s, dn_persistence_s[k]);
        dn_follow(&field->energy[k], past * past, step_s, dn_persistence_s[k]);
        row[1 + k] = (dn_real)(field->agreement[k] / (field->energy[k] + 0.01));
    }
    for (int k = 0; k < 3; k++)
        row[3 + k] = (dn_real)pumps[k];
    row[6] = (dn_real)(asinh(raw / unit) / 2);
    row[7] = (dn_real)asinh(field->trend / unit);
    row[8] = (dn_real)asinh(field->slow / unit);
    row[9] = (dn_real)asinh(2 * field->drift / unit);
    return unit;
}
