/* Loss and kick alarms, with a fitted drillnum forecast of the pit volume. Compile prefix_model.c and link with libm.
 *
 *     static prefix_state state;
 *     prefix_reading readings[PREFIX_MOST_READINGS];
 *     prefix_reset(&state);
 *     for each sample:
 *         int count = prefix_push(&state, time, sample, readings);
 *
 * A sample is PREFIX_INPUTS raw values, indexed by PREFIX_INPUT_*, at any rate. Set a null, and any channel that the
 * rig lacks, to NAN and not to zero. Alarms need the pit volume, and the standpipe pressure or the flow in.
 * Units are SI (m3, Pa, m3/s, m), but for percentages and rates per minute; prefix_input_names spells each out.
 */
#ifndef PREFIX_MODEL_H
#define PREFIX_MODEL_H

#ifdef __cplusplus
extern "C" {
#endif

@declarations@

/* The heading of each input in the CSV that `drillnum convert` writes. */
extern const char *const prefix_input_names[PREFIX_INPUTS];
extern const char *const prefix_state_names[PREFIX_STATES];
extern const char *const prefix_cause_names[PREFIX_CAUSES];

/* All the memory for one well. It holds no pointers: store a copy to carry on after a restart of the same program. */
typedef union {
    double alignment;
    unsigned char bytes[PREFIX_RAM_BYTES];
} prefix_state;

/* The verdict on one 20 s bin. Gains are positive, and a figure that is not known is NAN. */
typedef struct {
    double time;                       /* the end of the bin */
    double change_m3, low_m3, high_m3; /* the pit volume's change over the next PREFIX_HORIZON_S; its 80% interval */
    double volume_m3, rate_m3_per_h;   /* lost or gained */
    int state;                         /* a PREFIX_STATE_*; GAIN and LOSS are the alarms */
    int cause;                         /* a PREFIX_CAUSE_* */
    int changed;                       /* the state differs from that of the reading before */
} prefix_reading;

/* Start a well afresh. Call it before anything else. */
void prefix_reset(prefix_state *state);

/* Add one sample at `time`, in seconds from any origin. Returns the number of readings written, oldest first: one for
 * each bin that the sample finishes, so mostly none. A time that is not within 1e12 of zero is refused with -1.
 */
int prefix_push(prefix_state *state, double time, const double sample[PREFIX_INPUTS],
                prefix_reading readings[PREFIX_MOST_READINGS]);

/* Let the clock reach `time` with no sample. Call it while the feed is silent, to get PREFIX_STATE_NO_DATA. */
int prefix_advance(prefix_state *state, double time, prefix_reading readings[PREFIX_MOST_READINGS]);

/* Finish the open bin, as at the end of a log. */
int prefix_flush(prefix_state *state, prefix_reading readings[PREFIX_MOST_READINGS]);

#ifdef __cplusplus
}
#endif

#endif
