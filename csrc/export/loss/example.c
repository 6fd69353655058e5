/* Reads a log as `drillnum convert` writes it. Prints the forecast and the monitor's state for every 20 s bin. */
#include <time.h>

#include "csv.h"
#include "prefix_model.h"

/* Seconds since 1970, from a stamp such as 2024-03-01T10:00:00 with or without a Z. */
static double read_stamp(const csv_reader *csv, const char *text) {
    int year, month, day, hour, minute, end;
    double second;
    if (sscanf(text, "%4d-%2d-%2dT%2d:%2d:%lf%n", &year, &month, &day, &hour, &minute, &second, &end) != 6 ||
        (text[end] && strcmp(text + end, "Z") != 0))
        csv_fail(csv, "write times as 2024-03-01T10:00:00Z, not as ", text);
    const long years = year - (month < 3), months = (month + 9) % 12; /* from March, so that a leap day comes last */
    const long days = 365 * years + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day - 719469;
    return 86400.0 * (double)days + 3600.0 * hour + 60.0 * minute + second;
}

/* `stamp` is a format for strftime, or NULL for plain seconds. */
static void print_readings(const prefix_reading *reading, int count, const char *stamp) {
    for (; count-- > 0; reading++) {
        if (stamp) {
            const time_t seconds = (time_t)reading->time;
            char text[32];
            strftime(text, sizeof text, stamp, gmtime(&seconds));
            printf("%s,", text);
        } else {
            csv_print(reading->time, ',');
        }
        csv_print(reading->change_m3, ',');
        csv_print(reading->low_m3, ',');
        csv_print(reading->high_m3, ',');
        printf("%s,%s,", prefix_state_names[reading->state], prefix_cause_names[reading->cause]);
        csv_print(reading->volume_m3, ',');
        csv_print(reading->rate_m3_per_h, '\n');
    }
}

int main(void) {
    static csv_reader csv;
    static prefix_state state;
    prefix_reading readings[PREFIX_MOST_READINGS];
    int column[PREFIX_INPUTS];
    const char *stamp = NULL;

    csv_open(&csv);
    const int elapsed = csv_find(&csv, "time_s") >= 0, clock_column = csv_require(&csv, elapsed ? "time_s" : "time");
    csv_require(&csv, prefix_input_names[PREFIX_INPUT_PIT_VOLUME]);
    for (int j = 0; j < PREFIX_INPUTS; j++) column[j] = csv_find(&csv, prefix_input_names[j]);
    puts("time,change_m3,low_m3,high_m3,state,cause,volume_m3,rate_m3_per_h");

    prefix_reset(&state);
    while (csv_next(&csv)) {
        const char *when = csv.cell[clock_column];
        const double seconds = elapsed ? csv_number(&csv, clock_column) : read_stamp(&csv, when);
        double sample[PREFIX_INPUTS];
        for (int j = 0; j < PREFIX_INPUTS; j++) sample[j] = csv_number(&csv, column[j]);
        const int count = prefix_push(&state, seconds, sample, readings);
        if (count < 0) csv_fail(&csv, "this is not a usable time: ", when);
        if (!elapsed) stamp = strchr(when, 'Z') ? "%Y-%m-%dT%H:%M:%SZ" : "%Y-%m-%dT%H:%M:%S";
        print_readings(readings, count, stamp);
    }
    print_readings(readings, prefix_flush(&state, readings), stamp);
    return 0;
}
