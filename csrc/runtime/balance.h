/* The mud volume balance behind the monitor. Reference: drillnum/reference/balance.py, which
 * documents every field. Callers use monitor.h.
 *
 * Volumes are m3, rates m3/h and times seconds. Index 0 is the gain side and index 1 the loss side.
 */
#ifndef DN_BALANCE_H
#define DN_BALANCE_H

#include "runtime.h"

/* The monitor's inputs, in SI units. NaN marks one that is absent. */
enum {
    DN_IN_PIT_VOLUME,
    DN_IN_STANDPIPE_PRESSURE,
    DN_IN_FLOW_IN,
    DN_IN_FLOW_OUT,
    DN_IN_FLOW_OUT_PERCENT,
    DN_IN_BIT_DEPTH,
    DN_IN_HOLE_DEPTH,
    DN_IN_TRIP_TANK_VOLUME,
    DN_IN_TRANSFER,
    DN_MONITOR_INPUTS
};

#define DN_SMOOTH_S 150.0
#define DN_RUNNING_FLOW 0.002 /* m3/s */

typedef struct {
    double on, drive, peak, flow_per_drive, anchor, fast, slow, unsettled, drained;
    double steady_s, off_s, disagree_s;
} dn_pumps;

typedef struct {
    double fast, slow, ff, fs, ss, fy, sy, seen;
} dn_flowback;

typedef struct {
    double paddle, last, still_s, usual, drive, noise, learnt_s;
} dn_returns;

typedef struct {
    double bit, deepest, trip_tank, bit_alive, hole_alive, cuttings, drilled, taken;
} dn_pipe;

typedef struct {
    double last, level, smooth, rate, trend, noise, learnt_s, jump_bins, jump, jump_s;
} dn_pit;

typedef struct {
    dn_pumps pumps;
    dn_flowback flowback;
    dn_returns returns;
    dn_pipe pipe;
    dn_pit pit;
} dn_balance;

/* What one bin shows. The caller sets the first four fields and zeroes the rest. */
typedef struct {
    double dt;
    int restart, quiet, warming;
    int no_pumps, long_stop, returns_known, ramp;
    double doubt, slack, pipe[2], new_hole, returns_change, change, step;
} dn_balance_bin;

static inline double dn_balance_clip(double value, double low, double high) {
    return fmin(fmax(value, low), high);
}

/* How much of the way a first-order lag goes in `dt`. */
static inline double dn_balance_share(double dt, double time_constant) {
    return 1.0 - exp(-dt / time_constant);
}

DN_API void dn_balance_reset(dn_balance *balance);

/* Take in one bin that has a pit volume, values (DN_MONITOR_INPUTS), and fill in `now`. */
DN_API void dn_balance_step(dn_balance *balance, const double *values, double transfer_rate,
                            double hole_area, dn_balance_bin *now);

#endif
