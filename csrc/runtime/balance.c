/* The mud volume balance. Reference, function for function: drillnum/reference/balance.py. */
#include "balance.h"

#define DN_LONG_STOP_S 1200.0 /* longer than a connection: a trip or a wait */
#define DN_FAST_DRAIN_S 30.0  /* flowback is a mix of these two lags on the pump rate */
#define DN_SLOW_DRAIN_S 150.0
#define DN_UNSEEN_FLOWBACK 8.0 /* what a first pump stop may bring */
#define DN_STRING_FILL 4.0     /* what empty pipe and lines may take after a long stop */
#define DN_PIPE_AREA 0.016     /* m2: closed-end 5.5 in pipe */

static void balance_forget_pipe(dn_pipe *pipe) {
    pipe->bit = pipe->deepest = pipe->trip_tank = NAN;
}

DN_API void dn_balance_reset(dn_balance *balance) {
    *balance = (dn_balance){.pumps.peak = 0.3, .returns.noise = 0.05, .pit.noise = 0.12};
    balance_forget_pipe(&balance->pipe);
}

static void balance_read_pumps(dn_pumps *pumps, const double *values, dn_balance_bin *now) {
    const double pressure = values[DN_IN_STANDPIPE_PRESSURE], flow = values[DN_IN_FLOW_IN];
    const int pressed = pressure > dn_balance_clip(4e6 * pumps->peak * pumps->peak, 7e5, 2e6);
    const double root = pressed ? sqrt(pressure / 1e7) : 0.0;
    const int flowing = flow > DN_RUNNING_FLOW;
    if (flowing && pumps->flow_per_drive == 0) {
        pumps->flow_per_drive = pressed ? flow / root : 0.02;
    } else if (flowing && pressed && pumps->steady_s > 120) {
        const double ratio = fmin(flow / root, 2 * pumps->flow_per_drive);
        pumps->flow_per_drive += (ratio - pumps->flow_per_drive) * dn_balance_share(now->dt, 2000);
    }
    const int has_flow = pumps->flow_per_drive > 0 && !isnan(flow);
    now->no_pumps = isnan(pressure) && !has_flow;
    if (now->no_pumps) return;
    double drive = root;
    if (has_flow) drive = flowing ? flow / pumps->flow_per_drive : 0.0;
    if (has_flow && !isnan(pressure)) {
        /* Believe the lower sign of flow, unless they disagree for so long that one is broken. */
        pumps->disagree_s = flowing != pressed ? pumps->disagree_s + now->dt : 0.0;
        if (pumps->disagree_s > 600) {
            drive = fmax(drive, root);
            if (!pumps->on) pumps->drained = 1.0; /* the stop was a false one */
        } else {
            drive = fmin(drive, 1.3 * sqrt(fmax(pressure - 3e5, 0.0) / 1e7));
        }
    }
    pumps->drive = drive;
    pumps->peak = fmax(fmax(pumps->peak * (1 - now->dt / 86400), drive), 0.3);
    pumps->on = drive > 0.1 * pumps->peak;
}

static void balance_restart(dn_balance *balance, const double *values) {
    dn_pumps *pumps = &balance->pumps;
    dn_pit *pit = &balance->pit;
    if (pit->last == 0) {
        pumps->anchor = pumps->fast = pumps->slow = pumps->drive;
        pumps->off_s = pumps->on ? 0.0 : DN_LONG_STOP_S;
    } else {
        pumps->unsettled = 0.3 * pumps->peak; /* a connection may have passed unseen */
    }
    pumps->steady_s = 0.0;
    pit->last = values[DN_IN_PIT_VOLUME];
    pit->level = pit->smooth = pit->rate = pit->jump_bins = 0.0;
    balance_forget_pipe(&balance->pipe);
}

static void balance_learn_flowback(dn_flowback *model, double fast, double slow, double held,
                                   double peak) {
    const double travel = fabs(slow) / peak;
    const double keep = exp(-travel / 12); /* six connections */
    model->seen += travel;
    model->ff = keep * model->ff + fast * fast;
    model->fs = keep * model->fs + fast * slow;
    model->ss = keep * model->ss + slow * slow;
    model->fy = keep * model->fy + fast * held;
    model->sy = keep * model->sy + slow * held;
    const double ff = model->ff + 0.002 * peak * peak, ss = model->ss + 0.002 * peak * peak;
    const double determinant = ff * ss - model->fs * model->fs;
    model->fast = (model->fy * ss - model->sy * model->fs) / determinant;
    model->slow = (model->sy * ff - model->fy * model->fs) / determinant;
}

/* Return the mud that went into the lines in this bin, and learn from the pit's `change`. */
static double balance_flowback(dn_pumps *pumps, dn_flowback *model, double change,
                               dn_balance_bin *now) {
    const double dt = now->dt, peak = pumps->peak;
    pumps->off_s =
        pumps->on ? fmax(pumps->off_s - 2 * dt, 0.0) : fmin(pumps->off_s + dt, 2 * DN_LONG_STOP_S);
    now->long_stop = !pumps->on && pumps->off_s > DN_LONG_STOP_S;
    pumps->drained = now->long_stop ? 1.0 : pumps->drained * (1 - dn_balance_share(dt, 600));

    const double anchor =
        dn_balance_clip(pumps->anchor, pumps->drive - 0.03 * peak, pumps->drive + 0.03 * peak);
    const double moved = fabs(anchor - pumps->anchor);
    pumps->anchor = anchor;
    pumps->steady_s = moved > 0.01 * peak ? 0.0 : pumps->steady_s + dt;
    const double settled = pumps->unsettled * dn_balance_share(dt, DN_SLOW_DRAIN_S);
    pumps->unsettled += moved - settled;
    const double fast = (pumps->drive - pumps->fast) * dn_balance_share(dt, DN_FAST_DRAIN_S);
    const double slow = (pumps->drive - pumps->slow) * dn_balance_share(dt, DN_SLOW_DRAIN_S);
    pumps->fast += fast;
    pumps->slow += slow;

    const double held = model->fast * fast + model->slow * slow;
    const double size = fmax(model->fast + model->slow, 1 / peak);
    double unknown =
        (DN_UNSEEN_FLOWBACK * exp(-2 * model->seen) + DN_STRING_FILL * pumps->drained) / peak;
    unknown += size * exp(-model->seen / 2);
    now->doubt = (0.7 * size + 0.3 * unknown) * pumps->unsettled;
    now->slack = 0.15 * size * moved + unknown * settled;

    const int plausible = fabs(change + held) < 0.5 + now->doubt + unknown * pumps->unsettled;
    if (now->quiet && plausible && pumps->unsettled > 0.05 * peak && pumps->drained < 0.3)
        balance_learn_flowback(model, fast, slow, -change, peak);
    return held;
}

/* Allow for steel and the trip tank. Return what the well put into the trip tank. */
static double balance_pipe(dn_pipe *pipe, const dn_pumps *pumps, const double *values,
                           dn_balance_bin *now) {
    const double bit = values[DN_IN_BIT_DEPTH], tank = values[DN_IN_TRIP_TANK_VOLUME];
    double run_in = 0.0, filled = 0.0;
    if (fabs(bit - pipe->bit) < 2 * now->dt) {
        run_in = dn_balance_clip(pipe->bit, bit - 0.5, bit + 0.5) - pipe->bit;
        pipe->bit += run_in;
    } else {
        pipe->bit = bit;
    }
    pipe->bit_alive = !isnan(bit) && (pipe->bit_alive > 0 || run_in != 0);
    if (isnan(tank) || isnan(pipe->trip_tank)) {
        pipe->trip_tank = tank;
    } else {
        filled = dn_balance_clip(pipe->trip_tank, tank - 0.03, tank + 0.03) - pipe->trip_tank;
        pipe->trip_tank += filled;
    }

    const int watching = !pumps->on && run_in == 0 && fabs(filled) < 24 * now->dt / 3600;
    const double traded = watching ? 0.0 : filled;
    now->pipe[0] = DN_PIPE_AREA * fmax(run_in, 0.0) + fmax(-traded, 0.0);
    now->pipe[1] = DN_PIPE_AREA * fmax(-run_in, 0.0) + fmax(traded, 0.0);
    return filled - traded;
}

/* Return the mud that new hole took in this bin, at this well's own recent rate per metre. */
static double balance_new_hole(dn_pipe *pipe, const dn_pit *pit, double depth, double hole_area,
                               double change, dn_balance_bin *now) {
    double metres = 0.0;
    if (!(fabs(depth - pipe->deepest) < 40)) {
        pipe->deepest = depth;
    } else if (depth > pipe->deepest) {
        metres = fmin(depth - pipe->deepest, now->dt / 40);
        pipe->deepest = depth;
    }
    pipe->hole_alive = !isnan(depth) && (pipe->hole_alive > 0 || metres > 0);
    const double arrived = (pipe->cuttings + metres) * dn_balance_share(now->dt, 600);
    pipe->cuttings += metres - arrived;
    const double area = dn_balance_clip(pipe->taken / (pipe->drilled + 3), 0, hole_area);
    now->new_hole = (hole_area - area) * fmax(metres, arrived);
    if (now->quiet && metres > 0 && now->doubt + now->slack < 0.1 &&
        fabs(change) < 6 * pit->noise) {
        const double keep = exp(-arrived / 100);
        pipe->drilled = keep * pipe->drilled + arrived;
        pipe->taken = keep * pipe->taken - change;
    }
    return area * arrived;
}

static void balance_returns(dn_balance *balance, const double *values, double transfer_rate,
                            dn_balance_bin *now) {
    dn_returns *returns = &balance->returns;
    const dn_pumps *pumps = &balance->pumps;
    if (values[DN_IN_FLOW_OUT_PERCENT] > 0 && !returns->paddle) {
        returns->paddle = 1.0;
        returns->usual = 0.0;
    }
    const double reading = values[returns->paddle ? DN_IN_FLOW_OUT_PERCENT : DN_IN_FLOW_OUT];
    returns->still_s = fabs(reading - returns->last) > 1e-9 ? 0.0 : returns->still_s + now->dt;
    if (isnan(reading)) return;
    returns->last = reading;
    if (!pumps->on || pumps->steady_s < 60) return;
    const double off_rate = fabs(pumps->drive - returns->drive) / pumps->drive;
    if (returns->usual <= 0 || off_rate > 0.15) {
        returns->usual = reading;
        returns->drive = pumps->drive;
        returns->learnt_s = 0.0;
        return;
    }
    const double change = reading / returns->usual - 1;
    now->returns_change = copysign(fmax(fabs(change) - off_rate, 0.0), change);
    now->returns_known = returns->learnt_s >= 120 && (returns->still_s < 600 || reading <= 0);
    const int at_rest = now->quiet && fabs(balance->pit.rate) < transfer_rate / 3;
    if (at_rest || now->warming || (now->returns_known && fabs(now->returns_change) < 0.03)) {
        returns->learnt_s += now->dt;
        const double weight = now->dt / dn_balance_clip(returns->learnt_s, now->dt, 600);
        returns->usual += fmin(reading - returns->usual, returns->usual) * weight;
        returns->drive += (pumps->drive - returns->drive) * weight;
        const double deviation = fmin(fabs(now->returns_change), 3 * returns->noise + 0.01);
        returns->noise +=
            (deviation - returns->noise) * now->dt / fmin(returns->learnt_s + 300, 1800);
    }
}

static void balance_move_level(dn_pit *pit, double change, double transfer_rate,
                               dn_balance_bin *now) {
    const double hours = now->dt / 3600;
    const double sudden = transfer_rate * hours + 3 * pit->noise + 0.3 * now->doubt + now->slack;
    double rate = change / hours, passed = change;
    if (fabs(change) > sudden && (!pit->jump_bins || fabs(change) > 3 * fabs(pit->jump))) {
        /* A step that began at the very end of a bin starts the count again. */
        passed = 0.0;
        pit->jump = change + (pit->jump_bins ? pit->jump : 0.0);
        pit->jump_bins = 1.0;
        pit->jump_s = now->dt;
    } else if (pit->jump_bins) {
        pit->jump_bins += 1;
        pit->jump += change;
        pit->jump_s += now->dt;
        const double mean_rate = pit->jump * 3600 / pit->jump_s;
        passed = 0.0;
        if (fabs(pit->jump) < 0.8 * sudden) { /* a spike, and it has gone */
            passed = pit->jump;
            pit->jump_bins = 0.0;
        } else if (pit->jump_bins == 3) {
            pit->jump_bins = 0.0;
            if (fabs(mean_rate) > transfer_rate && change / pit->jump < 0.15) { /* a step */
                now->step = pit->jump;
                pit->level = pit->smooth;
                pit->rate = rate = 0.0;
            } else {
                passed = pit->jump;
                now->ramp = 1;
                pit->rate = rate = mean_rate;
            }
        }
    }
    now->change = passed;
    pit->level += passed;
    pit->rate += (rate - pit->rate) * dn_balance_share(now->dt, 40);
}

static void balance_learn_noise(dn_pit *pit, const dn_pumps *pumps, double transfer_rate,
                                const dn_balance_bin *now) {
    const double follow = dn_balance_share(now->dt, DN_SMOOTH_S);
    const double ahead = pit->level - pit->smooth;
    pit->smooth += ahead * follow;
    if (!now->quiet || now->doubt + now->slack >= 0.1 || pit->jump_bins ||
        fabs(pit->rate) >= transfer_rate / 2)
        return;
    pit->learnt_s += now->dt;
    const double deviation = fmin(fmin(fabs(ahead), 3 * pit->noise + 0.01), 1.0);
    pit->noise += (deviation - pit->noise) * now->dt / fmin(pit->learnt_s + 300, 1800);
    if (pumps->on)
        pit->trend += (dn_balance_clip(ahead * follow * 3600 / now->dt, -5, 5) - pit->trend) *
                      now->dt / fmin(pit->learnt_s + 900, 3600);
}

DN_API void dn_balance_step(dn_balance *balance, const double *values, double transfer_rate,
                            double hole_area, dn_balance_bin *now) {
    dn_pumps *pumps = &balance->pumps;
    dn_pit *pit = &balance->pit;
    balance_read_pumps(pumps, values, now);
    if (now->restart) balance_restart(balance, values);
    double change = values[DN_IN_PIT_VOLUME] - pit->last;
    pit->last = values[DN_IN_PIT_VOLUME];
    change += balance_flowback(pumps, &balance->flowback, change, now);
    change += balance_pipe(&balance->pipe, pumps, values, now);
    change +=
        balance_new_hole(&balance->pipe, pit, values[DN_IN_HOLE_DEPTH], hole_area, change, now);
    balance_returns(balance, values, transfer_rate, now);
    balance_move_level(pit, change, transfer_rate, now);
    balance_learn_noise(pit, pumps, transfer_rate, now);
}
