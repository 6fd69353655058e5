/* Loss and kick alarms. Reference, function for function: drillnum/reference/monitor.py. */
#include "monitor.h"

#define DN_GAP_S 150.0 /* a longer silence of the pit volume breaks the record */
#define DN_SLOW_MARGIN 0.4
#define DN_TRIP_DRIFT 7.0 /* pipe that may be going in unseen */
#define DN_TRIP_LIMIT 1.5

enum { DN_QUICK, DN_SLOW };

/* No sensor reads beyond these, so such a value is a fault and counts as missing. */
static const double monitor_largest[DN_MONITOR_INPUTS] = {1e4, 2e8, 0.2, 1.0,     1e3,
                                                          2e4, 2e4, 1e3, INFINITY};

/* By side: gain, loss. */
static const double monitor_sign[2] = {1.0, -1.0};
static const double monitor_noise_limit[2] = {4.1, 4.5};
static const double monitor_quick_drift[2] = {1.5, 2.0};
static const double monitor_slow_drift[2] = {0.7, 1.0};

DN_API void dn_monitor_reset(dn_monitor *monitor) {
    *monitor = (dn_monitor){.feed = {.time = NAN, .lively = 0.5}};
    dn_balance_reset(&monitor->balance);
}

static int monitor_is_ringing(const dn_monitor_alarm *alarm, int index) {
    return alarm->cause && alarm->side == index;
}

static double monitor_count_down(double seconds, const dn_balance_bin *now) {
    return fmax(seconds - now->dt, 0.0);
}

/* A coarse sensor repeats itself often and a fine one never, so go by this one's habit. */
static int monitor_is_stuck(dn_monitor_feed *feed, double reading, int pumps_on) {
    if (fabs(reading - feed->reading) > 1e-9) {
        feed->lively *= exp(-0.02 * fmin(feed->flat, 30));
        feed->lively += 0.02 * (1 - feed->lively);
        feed->reading = reading;
        feed->flat = 0.0;
        return 0;
    }
    feed->flat += pumps_on ? 1 : 0.25;
    const double repeats = dn_balance_clip(1 - feed->lively, 0.01, 0.9);
    return feed->flat >= dn_balance_clip(-25 / log(repeats), 6, 90);
}

static void monitor_weigh_returns(dn_monitor *monitor, const dn_balance_bin *now) {
    const double clear = fmax(0.05, 4 * monitor->balance.returns.noise);
    for (int index = 0; index < 2; index++) {
        dn_monitor_side *side = &monitor->sides[index];
        const int backed = now->returns_known && monitor_sign[index] * now->returns_change > clear;
        side->backed_s = backed ? 180.0 : monitor_count_down(side->backed_s, now);
        side->moved_s = monitor_count_down(side->moved_s, now);
    }
}

/* Tell mud moved at surface from mud moved by the well: only the well changes the return flow. */
static void monitor_watch_handling(dn_monitor *monitor, const dn_monitor_settings *settings,
                                   const double *values, int flagged, const dn_balance_bin *now) {
    dn_monitor_handling *handling = &monitor->handling;
    dn_monitor_alarm *alarm = &monitor->alarm;
    const dn_pit *pit = &monitor->balance.pit;
    const dn_returns *returns = &monitor->balance.returns;
    handling->transfer_s = monitor_count_down(handling->transfer_s, now);
    handling->worked_s = monitor_count_down(handling->worked_s, now);
    handling->step_s = now->step ? 60.0 : monitor_count_down(handling->step_s, now);
    const int tripping = now->long_stop && now->pipe[0] + now->pipe[1] > 0.02;
    handling->tripping_s = tripping ? 600.0 : monitor_count_down(handling->tripping_s, now);
    const int going_on = handling->transfer_s > 0 ||
                         (handling->lasted_s > 0 && fabs(pit->rate) > settings->transfer_rate / 2);
    handling->lasted_s = going_on ? handling->lasted_s + now->dt : 0.0;
    if (handling->transfer_s)
        handling->volume += now->change + now->step;
    else if (now->step || !handling->step_s)
        handling->volume = now->step ? now->step : pit->level - pit->smooth;
    if (flagged) {
        handling->transfer_s = 120.0;
        handling->lasted_s = 0.0;
        if (!monitor->sides[alarm->side != 0].backed_s) alarm->cause = 0.0;
    }
    if (pit->jump_bins) return;

    const int index = pit->rate > 0 ? 0 : 1;
    const double sign = monitor_sign[index], fast = settings->transfer_rate;
    const double speed =
        fabs(pit->rate) - (now->warming ? 0.0 : (0.3 * now->doubt + now->slack) * 3600 / now->dt);
    const double flow =
        values[DN_IN_FLOW_IN] > DN_RUNNING_FLOW ? values[DN_IN_FLOW_IN] * 3600 : 200.0;
    const int unmoved =
        now->returns_known && sign * now->returns_change < fmax(0.06, 0.4 * fabs(pit->rate) / flow);
    const double reading = values[returns->paddle ? DN_IN_FLOW_OUT_PERCENT : DN_IN_FLOW_OUT];
    const int dry = reading < 0.1 * returns->usual && returns->usual > 0;
    const int at_surface =
        (unmoved || (now->long_stop && (index == 1 || dry))) && handling->lasted_s < 1800;
    const int ringing = monitor_is_ringing(alarm, index);
    if (at_surface && speed > fast && !(ringing && alarm->age_s >= 180)) {
        handling->transfer_s = 180.0;
        if (ringing && !handling->worked_s) alarm->cause = 0.0;
    } else if (at_surface && handling->transfer_s && speed > fast / 2) {
        handling->transfer_s = fmax(handling->transfer_s, 60.0);
    }

    /* Fast moves up and down in turn, which the returns do not share, are a displacement. */
    const int unshared =
        unmoved || (!now->returns_known && returns->usual > 0 && returns->still_s < 600);
    if (!(monitor->balance.pumps.on && unshared && speed > fast / 2)) {
        handling->run = 0.0;
        return;
    }
    handling->run = sign * (now->ramp ? 3 : 1) + (handling->run * sign > 0 ? handling->run : 0.0);
    if (fabs(handling->run) >= 3) {
        monitor->sides[index].moved_s = 900.0;
        if (handling->worked_s || monitor->sides[1 - index].moved_s) {
            if (!handling->worked_s) alarm->cause = 0.0;
            handling->worked_s = 540.0;
        }
    }
}

static void monitor_rebase(dn_monitor *monitor, int index, const dn_balance_bin *now) {
    dn_monitor_side *side = &monitor->sides[index];
    const double level = monitor_sign[index] * monitor->balance.pit.level;
    side->recent = side->settled = side->departure = level;
    side->score = side->departure_s = 0.0;
    side->tests[DN_QUICK] = side->tests[DN_SLOW] = (dn_monitor_test){level + now->doubt, level, 0};
}

static void monitor_start_alarm(dn_monitor *monitor, int index, int leader,
                                const dn_balance_bin *now) {
    const dn_monitor_side *side = &monitor->sides[index];
    const dn_balance *balance = &monitor->balance;
    dn_monitor_alarm *alarm = &monitor->alarm;
    if (alarm->cause) monitor_rebase(monitor, 1 - index, now);
    if (side->backed_s)
        alarm->cause = index == 0 ? DN_CAUSE_GAIN_WITH_RETURNS : DN_CAUSE_LOSS_WITH_RETURNS;
    else if (index == 0)
        alarm->cause = balance->pumps.on ? DN_CAUSE_GAIN : DN_CAUSE_GAIN_PUMPS_OFF;
    else if (leader == DN_SLOW && !balance->pipe.hole_alive && !monitor->handling.was_wide)
        alarm->cause = DN_CAUSE_LOSS_OR_NEW_HOLE;
    else
        alarm->cause = DN_CAUSE_LOSS;
    alarm->side = index;
    alarm->origin = side->tests[leader].origin;
    alarm->mark = monitor_sign[index] * balance->pit.smooth + 0.1;
    alarm->age_s = alarm->quiet_s = 0.0;
    alarm->wait_s = dn_balance_clip(side->tests[leader].age_s, 240, 600);
}

/* End the alarm once the level has stopped moving its way. */
static void monitor_follow_alarm(dn_monitor *monitor, const dn_monitor_settings *settings,
                                 int index, double allowed, const dn_balance_bin *now) {
    dn_monitor_alarm *alarm = &monitor->alarm;
    const double smooth = monitor_sign[index] * monitor->balance.pit.smooth;
    alarm->age_s += now->dt;
    alarm->mark += allowed;
    alarm->quiet_s += now->doubt > 0.5 ? now->dt / 2 : now->dt;
    if (smooth > alarm->mark) {
        alarm->mark = smooth + 0.1;
        alarm->quiet_s = 0.0;
    }
    if (alarm->quiet_s > alarm->wait_s) {
        if (alarm->cause == DN_CAUSE_LOSS_OR_NEW_HOLE)
            alarm->patience = fmin(2 * alarm->patience + 1.5, settings->wide_limit);
        alarm->cause = 0.0;
        monitor_rebase(monitor, index, now);
    }
}

/* Run one side's tests, and start or end its alarm. Return whether only patience holds one back. */
static int monitor_test_side(dn_monitor *monitor, const dn_monitor_settings *settings, int index,
                             int blind_stop, const dn_balance_bin *now) {
    dn_monitor_side *side = &monitor->sides[index];
    const dn_monitor_alarm *alarm = &monitor->alarm;
    const dn_pit *pit = &monitor->balance.pit;
    const double level = monitor_sign[index] * pit->level, hours = now->dt / 3600;
    const int loss = index == 1;
    side->recent += now->pipe[index];
    side->recent +=
        (level + now->doubt / 2 - side->recent) * dn_balance_share(now->dt, DN_SMOOTH_S);
    side->settled += now->pipe[index] + fmin(monitor_sign[index] * pit->trend, 0.0) * hours;
    side->settled += (level - side->settled) * dn_balance_share(now->dt, 4 * DN_SMOOTH_S);
    const double rest = fmax(side->recent - now->doubt / 2, side->settled);

    const double hole = loss ? now->new_hole : 0.0;
    const double trend = loss ? dn_balance_clip(-pit->trend, 0, 3) * hours : 0.0;
    double drifts[2] = {monitor_quick_drift[index] * hours + fmax(hole, trend),
                        monitor_slow_drift[index] * hours + hole};
    const double limit =
        fmax(settings->limit, monitor_noise_limit[index] * pit->noise) / settings->sensitivity;
    double plain_slow_limit = limit + DN_SLOW_MARGIN / settings->sensitivity;
    double limits[2] = {side->backed_s ? 0.65 * limit : limit,
                        plain_slow_limit + (loss ? alarm->patience : 0.0)};
    const int loose = monitor->handling.worked_s > 0 || now->no_pumps || (loss && now->long_stop);
    if (blind_stop) {
        drifts[DN_QUICK] += DN_TRIP_DRIFT * hours;
        limits[DN_QUICK] = fmax(limit, DN_TRIP_LIMIT);
    }
    if (loose || blind_stop) limits[DN_SLOW] = plain_slow_limit = fmax(settings->wide_limit, limit);

    double score = -INFINITY, excess = 0.0;
    int leader = DN_QUICK;
    for (int number = DN_QUICK; number <= DN_SLOW; number++) {
        dn_monitor_test *test = &side->tests[number];
        const int idle = loose && number == DN_QUICK;
        const double base = idle ? fmax(level, rest) : rest;
        test->ceiling += drifts[number] + now->slack + now->pipe[index];
        test->age_s += now->dt;
        if (base + now->doubt < test->ceiling || idle)
            *test = (dn_monitor_test){base + now->doubt, base, 0.0};
        excess = level - now->doubt - test->ceiling;
        if (excess / limits[number] > score) {
            score = excess / limits[number];
            leader = number;
        }
    }

    side->departure_s += now->dt;
    if (monitor_is_ringing(alarm, index)) {
        const double allowed =
            monitor_slow_drift[index] * hours / 2 + hole + now->slack + now->pipe[index];
        monitor_follow_alarm(monitor, settings, index, allowed, now);
    } else if (!pit->jump_bins) {
        /* A true change passes through a part of the limit in the bin before. A spike does not. */
        const int waiting = now->returns_known && fabs(now->returns_change) < 0.06 ? 5 : 2;
        const int steep = monitor_sign[index] * now->change > settings->transfer_rate * hours &&
                          side->departure_s <= waiting * now->dt;
        const int confirmed = score > 1 && ((side->score > 0.35 && !steep) || now->ramp);
        const int possible = !loss || monitor->balance.pumps.on || excess > settings->wide_limit;
        if (confirmed && possible && (!alarm->cause || monitor_sign[index] * pit->rate > 0)) {
            monitor_start_alarm(monitor, index, leader, now);
        } else if (score < 0.2) {
            side->departure = level;
            side->departure_s = 0.0;
        }
        side->score = score;
    }
    return excess > plain_slow_limit && alarm->patience > 0.1;
}

static int monitor_explain(const dn_monitor *monitor, int flagged, int blind_stop, int falling,
                           const dn_balance_bin *now) {
    const dn_monitor_handling *handling = &monitor->handling;
    const double before = monitor->feed.cause;
    const int was_settling = before == DN_CAUSE_FLOWBACK || before == DN_CAUSE_PUMP_CHANGE;
    if (now->no_pumps) return DN_CAUSE_NO_PUMPS;
    if (now->warming) return DN_CAUSE_WARMING_UP;
    if (flagged) return DN_CAUSE_FLAGGED;
    if (handling->worked_s > 0) return DN_CAUSE_PITS_WORKED;
    if (handling->transfer_s > 0) return DN_CAUSE_TRANSFER;
    if (blind_stop) return DN_CAUSE_LONG_STOP;
    if (handling->step_s > 0) return DN_CAUSE_STEP;
    if (handling->tripping_s > 0 && now->long_stop) return DN_CAUSE_TRIPPING;
    if (now->doubt > (was_settling ? 0.1 : 0.3)) {
        if (monitor->balance.pumps.steady_s >= monitor->feed.age_s) return DN_CAUSE_WARMING_UP;
        return monitor->balance.pumps.on ? DN_CAUSE_PUMP_CHANGE : DN_CAUSE_FLOWBACK;
    }
    return falling ? DN_CAUSE_STEADY_FALL : DN_CAUSE_STEADY;
}

static void monitor_report(dn_monitor *monitor, int flagged, int blind_stop, int falling,
                           const dn_balance_bin *now) {
    dn_monitor_feed *feed = &monitor->feed;
    const dn_monitor_alarm *alarm = &monitor->alarm;
    const dn_pit *pit = &monitor->balance.pit;
    if (alarm->cause) {
        const dn_monitor_side *side = &monitor->sides[alarm->side != 0];
        const double sign = monitor_sign[alarm->side != 0];
        feed->cause = alarm->cause;
        feed->volume = pit->level - sign * alarm->origin;
        feed->rate =
            (pit->level - sign * side->departure) * 3600 / fmax(side->departure_s, now->dt);
        return;
    }
    const int cause = monitor_explain(monitor, flagged, blind_stop, falling, now);
    const int moving =
        cause == DN_CAUSE_FLAGGED || cause == DN_CAUSE_TRANSFER || cause == DN_CAUSE_STEP;
    feed->cause = cause;
    feed->volume = moving ? monitor->handling.volume : 0.0;
    feed->rate = moving ? pit->rate : pit->trend;
}

static void monitor_judge(dn_monitor *monitor, const dn_monitor_settings *settings,
                          const double *values, double dt, int restart) {
    dn_monitor_handling *handling = &monitor->handling;
    dn_monitor_alarm *alarm = &monitor->alarm;
    dn_balance *balance = &monitor->balance;
    const int warming = monitor->feed.age_s <= monitor->feed.warm_s;
    const int quiet =
        !(warming || alarm->cause || handling->transfer_s > 0 || handling->worked_s > 0);
    dn_balance_bin now = {.dt = dt, .restart = restart, .quiet = quiet, .warming = warming};
    dn_balance_step(balance, values, settings->transfer_rate, settings->hole_area, &now);
    if (warming && balance->pumps.steady_s == 0 && !balance->pit.learnt_s)
        monitor->feed.warm_s = 900.0; /* the pumps changed before anything was known */
    monitor_weigh_returns(monitor, &now);
    const int flagged = fabs(values[DN_IN_TRANSFER]) > 0;
    monitor_watch_handling(monitor, settings, values, flagged, &now);

    const int blind_stop = now.long_stop && !balance->pipe.bit_alive;
    const int wide = handling->worked_s > 0 || blind_stop || now.no_pumps;
    const int moving = flagged || (handling->transfer_s > 0 && handling->worked_s <= 0);
    const int rebase = warming || moving || wide != handling->was_wide;
    handling->was_wide = wide;
    alarm->patience *= 1 - dt / 43200;
    int falling = 0;
    for (int index = 0; index < 2; index++) {
        if (rebase && !monitor_is_ringing(alarm, index)) monitor_rebase(monitor, index, &now);
        falling = monitor_test_side(monitor, settings, index, blind_stop, &now);
    }
    if (rebase && !alarm->cause) balance->pit.smooth = balance->pit.level;
    monitor_report(monitor, flagged, blind_stop, falling, &now);
}

static dn_monitor_reading monitor_reading(double cause, double volume, double rate) {
    const int state = cause >= DN_CAUSE_NO_PIT       ? DN_STATE_NO_DATA
                      : cause >= DN_CAUSE_WARMING_UP ? DN_STATE_WARMING_UP
                      : cause >= DN_CAUSE_FLOWBACK   ? DN_STATE_EXPLAINED
                      : cause >= DN_CAUSE_LOSS       ? DN_STATE_LOSS
                      : cause >= DN_CAUSE_GAIN       ? DN_STATE_GAIN
                                                     : DN_STATE_NORMAL;
    return (dn_monitor_reading){state, (int)cause, volume, rate};
}

DN_API dn_monitor_reading dn_monitor_step(const dn_monitor_settings *settings, dn_monitor *monitor,
                                          double time, const double *inputs, int measured) {
    dn_monitor_feed *feed = &monitor->feed;
    double values[DN_MONITOR_INPUTS];
    for (int input = 0; input < DN_MONITOR_INPUTS; input++)
        values[input] = fabs(inputs[input]) <= monitor_largest[input] ? inputs[input] : (double)NAN;
    const double pit = values[DN_IN_PIT_VOLUME];
    double dt = time - feed->time;
    if (!(dt > 0 && dt <= DN_GAP_S) || isnan(pit)) {
        feed->time = NAN;
        monitor->alarm.cause = 0.0;
    }
    if (!(measured && pit > 0)) {
        /* A slow log leaves some bins empty, and a short dropout does not end an alarm. */
        const int expected = pit > 0 && dt < feed->usual_gap_s;
        if (!isnan(feed->time) && (expected || monitor->alarm.cause))
            return monitor_reading(feed->cause, feed->volume, feed->rate);
        return monitor_reading(DN_CAUSE_NO_PIT, NAN, NAN);
    }
    if (monitor_is_stuck(feed, pit, monitor->balance.pumps.on != 0)) {
        feed->time = NAN;
        return monitor_reading(DN_CAUSE_PIT_STUCK, NAN, NAN);
    }

    const int restart = isnan(feed->time) != 0;
    if (restart) {
        dt = 20.0;
        feed->age_s = 0.0;
        feed->warm_s = monitor->balance.pit.learnt_s ? 120.0 : 300.0;
        monitor->handling = (dn_monitor_handling){.run = 0.0};
    }
    feed->time = time;
    feed->age_s += dt;
    feed->usual_gap_s = fmax(dt, feed->usual_gap_s - dt / 20);
    monitor_judge(monitor, settings, values, dt, restart);
    if (feed->cause == DN_CAUSE_NO_PUMPS) feed->volume = feed->rate = NAN;
    return monitor_reading(feed->cause, feed->volume, feed->rate);
}
