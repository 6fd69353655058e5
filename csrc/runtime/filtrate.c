#include "filtrate.h"

#define DN_FILTRATE_MAX_CHANGE 2.0 /* in usual changes: beyond it the linear terms would extrapolate */

static double filtrate_clamp(double value, double low, double high) { return fmin(fmax(value, low), high); }

static double filtrate_regressed_level(const dn_filtrate_settings *s, double regression) {
    return s->as_published ? log1p(fmax(regression, 0.0)) : filtrate_clamp(regression, s->level_low, s->level_high);
}

static double filtrate_untested_level(const dn_filtrate_settings *s, double regressed) {
    return s->mean_level + s->trust * (regressed - s->mean_level);
}

/* How far a value lies outside [low, high], in widths of that range, up to 1. */
static double filtrate_excess(double value, double low, double high) {
    const double beyond = fmax(low - value, value - high);
    return beyond <= 0.0 ? 0.0 : beyond >= high - low ? 1.0 : beyond / (high - low);
}

static double filtrate_volume(double level) { return expm1(fmax(level, 0.0)); }

DN_API dn_filtrate_estimate dn_estimate_filtrate(const dn_filtrate_settings *s, const dn_mud_check *now,
                                                 double last_ml, const dn_mud_check *last) {
    dn_filtrate_estimate out = {NAN, NAN, NAN, 1, DN_FILTRATE_NO_TEST};
    const size_t n = s->n_inputs;
    const int tested = !s->as_published && !isnan(last_ml);
    const double regressed = filtrate_regressed_level(s, now->regression);
    double level = filtrate_untested_level(s, regressed), width = 1.0, excess = 0.0;

    if (!isfinite(now->regression) || (tested && (last_ml < 0 || isinf(last_ml)))) return out;
    for (size_t j = 0; j < n; j++) {
        if (!isfinite(now->inputs[j])) return out;
        excess = fmax(excess, filtrate_excess(now->inputs[j], s->input_low[j], s->input_high[j]));
    }

    if (tested) {
        const double last_level = log1p(last_ml);
        excess = fmax(excess, filtrate_excess(last_level, s->level_low, s->level_high));
        if (last == NULL || !isfinite(last->regression)) {
            out.basis = DN_FILTRATE_TEST_ALONE;
            level = last_level + s->gap_weight_alone * (level - last_level);
        } else {
            const double *weight = s->change_weight;
            const double regressed_then = filtrate_regressed_level(s, last->regression);
            const double gap = filtrate_untested_level(s, regressed_then) - last_level;
            double squares = 0.0, movement;
            out.basis = DN_FILTRATE_TRACKED;
            level = last_level;
            for (size_t j = 0; j < n; j++) {
                const double change = filtrate_clamp((now->inputs[j] - last->inputs[j]) * s->change_scale[j],
                                                     -DN_FILTRATE_MAX_CHANGE, DN_FILTRATE_MAX_CHANGE);
                level += weight[j] * change;
                squares += change * change;
            }
            movement = tanh(sqrt(squares / (double)n));
            level += (weight[n] + weight[n + 1] * movement) * gap + weight[n + 2] * (regressed - regressed_then);
            width = s->still_width + (1.0 - s->still_width) * movement;
        }
    }

    width *= (1.0 + excess) * s->half_width[out.basis];
    level = fmax(level, 0.0);
    out.filtrate_ml = filtrate_volume(level);
    out.low_ml = filtrate_volume(level - width);
    out.high_ml = filtrate_volume(level + width);
    out.out_of_range = excess > 0.0;
    return out;
}
