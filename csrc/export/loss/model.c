/* Reference: drillnum.Monitor. */
#include "prefix_model.h"

#include <string.h>

#include "prefix_constants.h"

#include "csrc/export/clock.inc.h"
#include "csrc/export/forecaster.inc.h"

typedef struct {
    dn_binner binner;
    dn_binner_channel channels[DN_MONITOR_INPUTS]; /* the first inputs of a sample */
    dn_monitor monitor;
    double last_state;
    forecaster forecast;
} well_memory;

DN_ASSERT(state_must_fit, sizeof(well_memory) <= sizeof(prefix_state));

static well_memory *memory_of(prefix_state *state) { return (well_memory *)(void *)state; }

void prefix_reset(prefix_state *state) {
    well_memory *well = memory_of(state);
    memset(state, 0, sizeof *state);
    dn_binner_reset(&monitor_binning, &well->binner, well->channels);
    dn_monitor_reset(&well->monitor);
    well->last_state = NAN;
    forecaster_reset(&well->forecast);
}

static int judge_finished_bins(well_memory *well, clock_move move, prefix_reading *readings) {
    const double time = binner_clock(&monitor_binning, &well->binner, move);
    double end, values[DN_MONITOR_INPUTS];
    unsigned char status[DN_MONITOR_INPUTS];
    int count = 0;

    if (!(fabs(move.time) <= MAX_TIME_S)) return -1;
    while (dn_binner_close(&monitor_binning, &well->binner, well->channels, time, &end, values, status)) {
        const dn_monitor_reading verdict =
            dn_monitor_step(&monitor_settings, &well->monitor, end, values, status[DN_IN_PIT_VOLUME] == DN_MEASURED);
        prefix_reading *reading = &readings[count++];
        forecaster_run(&well->forecast, move, end);
        const double *forecast = forecast_at(&well->forecast, end);
        reading->time = end;
        reading->change_m3 = forecast ? forecast[0] : (double)NAN;
        reading->low_m3 = forecast ? forecast[1] : (double)NAN;
        reading->high_m3 = forecast ? forecast[2] : (double)NAN;
        reading->volume_m3 = verdict.volume_m3;
        reading->rate_m3_per_h = verdict.rate_m3_per_h;
        reading->state = verdict.state;
        reading->cause = verdict.cause;
        reading->changed = verdict.state != well->last_state;
        well->last_state = verdict.state;
    }
    forecaster_run(&well->forecast, move, INFINITY);
    return count;
}

int prefix_push(prefix_state *state, double time, const double sample[PREFIX_INPUTS],
                prefix_reading readings[PREFIX_MOST_READINGS]) {
    well_memory *well = memory_of(state);
    const int count = judge_finished_bins(well, (clock_move){CLOCK_SAMPLE, time}, readings);
    if (count >= 0) {
        dn_binner_add(&monitor_binning, &well->binner, well->channels, sample);
        forecaster_add(&well->forecast, sample);
    }
    return count;
}

int prefix_advance(prefix_state *state, double time, prefix_reading readings[PREFIX_MOST_READINGS]) {
    return judge_finished_bins(memory_of(state), (clock_move){CLOCK_SILENCE, time}, readings);
}

int prefix_flush(prefix_state *state, prefix_reading readings[PREFIX_MOST_READINGS]) {
    return judge_finished_bins(memory_of(state), (clock_move){CLOCK_END, 0}, readings);
}
