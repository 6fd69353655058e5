/* The forecaster's steps in order, from raw samples to the latest forecast. Reference: circulation.stream.
 * It follows the generated constants, which define FIELD_RECIPE or PAPER_RECIPE; a bare monitor has neither.
 */
#if defined(FIELD_RECIPE) || defined(PAPER_RECIPE)

typedef struct {
    dn_binner binner;
    dn_binner_channel channels[FORECAST_CHANNELS];
#ifdef FIELD_RECIPE
    dn_field field;
    dn_field_extra extras[COLUMNS - DN_FIELD_COLUMNS + 1]; /* C has no empty arrays */
#else
    dn_denoiser denoisers[COLUMNS];
#endif
    dn_interval interval;
    dn_pending pending[HORIZON];
    double filled;          /* rows of the window since the pit volume was last missing */
    double time, latest[3]; /* change, low, high */
    dn_real window[WINDOW * COLUMNS], scratch[NETWORK_SCRATCH];
} forecaster;

#ifdef FIELD_RECIPE
static void reset_inputs(forecaster *f) { dn_field_reset(&recipe, &f->field, f->extras); }

static double make_row(forecaster *f, const double *values, dn_real *row) {
    return dn_field_step(&recipe, &f->field, f->extras, values, row);
}

/* Read the window, then its mirror image; mirroring twice restores it. */
static void run_network(forecaster *f, dn_real *answer) {
    for (size_t view = 0; view < 2; view++) {
        predict_window(&network, network_weights, f->window, answer + view * network.outputs, f->scratch);
        for (dn_real *row = f->window; row < f->window + WINDOW * COLUMNS; row += COLUMNS)
            for (int c = DN_FIELD_UNSIGNED; c < COLUMNS; c++) row[c] = -row[c];
    }
}
#else
static void reset_inputs(forecaster *f) { dn_paper_reset(&recipe, f->denoisers); }

static double make_row(forecaster *f, const double *values, dn_real *row) {
    return dn_paper_step(&recipe, f->denoisers, values, row);
}

static void run_network(forecaster *f, dn_real *answer) {
    predict_window(&network, network_weights, f->window, answer, f->scratch);
}
#endif

/* `f` starts as zeros. */
static void forecaster_reset(forecaster *f) {
    dn_binner_reset(&forecast_binning, &f->binner, f->channels);
    reset_inputs(f);
    dn_interval_reset(&interval_settings, &f->interval, f->pending);
    f->time = NAN;
}

/* Forecast from each bin that the clock finishes and that ends by `until`. */
static void forecaster_run(forecaster *f, clock_move move, double until) {
    const double time = binner_clock(&forecast_binning, &f->binner, move);
    double values[FORECAST_CHANNELS];
    unsigned char status[FORECAST_CHANNELS];
    dn_real answer[ANSWERS];

    while (!(f->binner.open * forecast_binning.step_s > until) &&
           dn_binner_close(&forecast_binning, &f->binner, f->channels, time, &f->time, values, status)) {
        memmove(f->window, f->window + COLUMNS, (WINDOW - 1) * COLUMNS * sizeof *f->window);
        const double unit = make_row(f, values, f->window + (WINDOW - 1) * COLUMNS);
        const double pit = status[0] == DN_MEASURED ? values[0] : (double)NAN;
        f->filled = isnan(unit) ? 0 : fmin(f->filled + 1, WINDOW);
        if (f->filled == WINDOW) run_network(f, answer);
        dn_interval_step(&interval_settings, &f->interval, f->pending, pit, unit, f->filled == WINDOW ? answer : NULL,
                         f->latest);
    }
}

static void forecaster_add(forecaster *f, const double *sample) {
    double own[FORECAST_CHANNELS];
    for (int c = 0; c < FORECAST_CHANNELS; c++) own[c] = sample[forecast_inputs[c]];
    dn_binner_add(&forecast_binning, &f->binner, f->channels, own);
}

/* The forecast that holds at `time`, or NULL. A model may have another step than the monitor. */
static const double *forecast_at(const forecaster *f, double time) {
    return f->time <= time && time - f->time < forecast_binning.step_s ? f->latest : NULL;
}

#else

typedef double forecaster;
#define forecaster_reset(f) ((void)0)
#define forecaster_run(f, move, until) ((void)0)
#define forecaster_add(f, sample) ((void)0)
#define forecast_at(f, time) NULL

#endif
