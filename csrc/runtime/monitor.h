/* Loss and kick alarms, one 20 s bin at a time. Reference: drillnum/reference/monitor.py;
 * monitor_state.py explains the fields. Needs balance.c.
 *
 * Bin the DN_MONITOR_INPUTS channels of balance.h with binner.h (20 s steps, 6 held bins), and pass
 * every bin to dn_monitor_step, the empty ones too: that is how silence becomes DN_STATE_NO_DATA.
 */
#ifndef DN_MONITOR_H
#define DN_MONITOR_H

#include "balance.h"

enum {
    DN_STATE_NORMAL,
    DN_STATE_GAIN,
    DN_STATE_LOSS,
    DN_STATE_EXPLAINED,
    DN_STATE_WARMING_UP,
    DN_STATE_NO_DATA
};

/* Why the monitor is in its state, grouped by state in the order above. */
enum {
    DN_CAUSE_STEADY,
    DN_CAUSE_GAIN,
    DN_CAUSE_GAIN_WITH_RETURNS,
    DN_CAUSE_GAIN_PUMPS_OFF,
    DN_CAUSE_LOSS,
    DN_CAUSE_LOSS_WITH_RETURNS,
    DN_CAUSE_LOSS_OR_NEW_HOLE,
    DN_CAUSE_FLOWBACK,
    DN_CAUSE_PUMP_CHANGE,
    DN_CAUSE_TRIPPING,
    DN_CAUSE_STEP,
    DN_CAUSE_STEADY_FALL,
    DN_CAUSE_TRANSFER,
    DN_CAUSE_FLAGGED,
    DN_CAUSE_PITS_WORKED,
    DN_CAUSE_LONG_STOP,
    DN_CAUSE_WARMING_UP,
    DN_CAUSE_NO_PIT,
    DN_CAUSE_PIT_STUCK,
    DN_CAUSE_NO_PUMPS
};

typedef struct {
    double sensitivity;   /* divides the limits */
    double limit;         /* m3: the tightest limit, on quiet pits */
    double wide_limit;    /* m3: while mud is being mixed or pipe may be moving unseen */
    double transfer_rate; /* m3/h: faster than this with unchanged returns is a transfer */
    double hole_area;     /* m2: the most mud that a metre of new hole takes */
} dn_monitor_settings;

typedef struct {
    int state, cause;
    double volume_m3, rate_m3_per_h; /* gains are positive; NaN with DN_STATE_NO_DATA */
} dn_monitor_reading;

typedef struct {
    double ceiling, origin, age_s;
} dn_monitor_test;

typedef struct {
    dn_monitor_test tests[2];
    double recent, settled, score, departure, departure_s, backed_s, moved_s;
} dn_monitor_side;

typedef struct {
    double cause, side, origin, mark, age_s, quiet_s, wait_s, patience;
} dn_monitor_alarm;

typedef struct {
    double transfer_s, lasted_s, volume, worked_s, run, was_wide, step_s, tripping_s;
} dn_monitor_handling;

typedef struct {
    double time, age_s, warm_s, usual_gap_s, reading, flat, lively, cause, volume, rate;
} dn_monitor_feed;

/* Doubles throughout, so a caller may store it as one flat array. */
typedef struct {
    dn_balance balance;
    dn_monitor_side sides[2];
    dn_monitor_alarm alarm;
    dn_monitor_handling handling;
    dn_monitor_feed feed;
} dn_monitor;

DN_API void dn_monitor_reset(dn_monitor *monitor);

/* Judge one bin.
 *
 * time      its right edge in seconds
 * inputs    (DN_MONITOR_INPUTS) means in SI units; NaN where missing
 * measured  whether the pit volume was measured in this bin, and not just held
 */
DN_API dn_monitor_reading dn_monitor_step(const dn_monitor_settings *settings, dn_monitor *monitor,
                                          double time, const double *inputs, int measured);

#endif
