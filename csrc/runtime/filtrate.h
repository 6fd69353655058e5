/* The last step of a filtrate prediction: from the regressor's output to a volume, an interval and a range flag.
 * Reference: reference.filtrate.estimate_filtrate. A "level" is ln(1 + filtrate in mL).
 */
#ifndef DN_FILTRATE_H
#define DN_FILTRATE_H

#include "runtime.h"

/* What an estimate rests on. */
enum { DN_FILTRATE_NO_TEST, DN_FILTRATE_TEST_ALONE, DN_FILTRATE_TRACKED };

typedef struct {
    size_t n_inputs;             /* density (kg/m3), funnel viscosity (s/qt), then any further inputs */
    int as_published;            /* nonzero: the regressor gives mL, and a last test is not used; zero: a level */
    const double *input_low;     /* (n_inputs) range of the training data */
    const double *input_high;    /* (n_inputs) */
    double level_low;            /* range of the training levels */
    double level_high;
    double mean_level;           /* level of the mean training filtrate */
    double trust;                /* 0 answers with that mean, 1 with the regressor */
    const double *change_scale;  /* (n_inputs) 1 / the usual change between tests */
    const double *change_weight; /* (n_inputs + 3) per input; then gap, gap x movement, regressor's change */
    double gap_weight_alone;     /* weight of the gap when the mud at the last test is unknown */
    double still_width;          /* interval for an unchanged mud, as a share of that for a changed one */
    const double *half_width;    /* (3) of the interval, in levels, by basis */
} dn_filtrate_settings;

typedef struct {
    const double *inputs; /* (n_inputs) */
    double regression;    /* the regressor's output for them */
} dn_mud_check;

typedef struct {
    double filtrate_ml, low_ml, high_ml; /* never negative; the interval is an 80% one */
    int out_of_range;                    /* an input or the last test lies outside the training data */
    int basis;                           /* one of DN_FILTRATE_* */
} dn_filtrate_estimate;

/* Estimate the filtrate of the check `now`.
 *
 * last_ml  the well's last filter-press test; NAN if there is none
 * last     the check on which that test was run; NULL, or a regression of NAN, if unknown
 *
 * An input or regression of `now` that is not finite, or a negative or infinite last test, gives NAN volumes and
 * sets the flag. Reentrant.
 */
DN_API dn_filtrate_estimate dn_estimate_filtrate(const dn_filtrate_settings *settings, const dn_mud_check *now,
                                                 double last_ml, const dn_mud_check *last);

#endif
