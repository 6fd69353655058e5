/* The three ways in which a binner's clock moves. Reference: preprocess.binning.Binner's push, advance and flush. */

typedef struct {
    enum { CLOCK_SAMPLE, CLOCK_SILENCE, CLOCK_END } kind;
    double time;
} clock_move;

/* The time to give dn_binner_close; NaN closes nothing. Only a sample can start the clock or set it back. */
static double binner_clock(const dn_binner_settings *settings, const dn_binner *binner, clock_move move) {
    if (move.kind == CLOCK_END) return binner->idle == 0 ? (binner->open + 0.5) * settings->step_s : (double)NAN;
    return move.kind == CLOCK_SAMPLE || move.time / settings->step_s > binner->open ? move.time : (double)NAN;
}
