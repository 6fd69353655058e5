/* Just enough CSV for the example: a row of headings, then rows, on standard input. An error ends the program. */
#ifndef CSV_H
#define CSV_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char text[1 << 16];
    const char *cell[1 << 12];
    int cells, columns; /* in this row, and in the headings */
    long line;
} csv_reader;

static inline void csv_fail(const csv_reader *csv, const char *fault, const char *detail) {
    fprintf(stderr, "standard input, line %ld: %s%s\n", csv->line, fault, detail);
    exit(2);
}

/* Cut the line at the commas outside quotes, in place. */
static inline void csv_split(csv_reader *csv) {
    char *out = csv->text;
    int quoted = 0;
    csv->cell[0] = out;
    csv->cells = 1;
    for (const char *in = out; *in && *in != '\r' && *in != '\n'; in++) {
        if (*in == '"' && !(quoted && in[1] == '"')) {
            quoted = !quoted;
        } else if (*in == ',' && !quoted) {
            if (csv->cells == sizeof csv->cell / sizeof *csv->cell) csv_fail(csv, "too many columns", "");
            *out++ = '\0';
            csv->cell[csv->cells++] = out;
        } else {
            in += *in == '"'; /* a doubled quote */
            *out++ = *in;
        }
    }
    *out = '\0';
}

/* Read the next row that is not blank. Returns 0 at the end. */
static inline int csv_next(csv_reader *csv) {
    do {
        csv->line++;
        if (!fgets(csv->text, sizeof csv->text, stdin)) return 0;
        if (strlen(csv->text) + 1 == sizeof csv->text) csv_fail(csv, "the line is too long", "");
    } while (csv->text[0] == '\r' || csv->text[0] == '\n');
    csv_split(csv);
    if (csv->columns && csv->cells != csv->columns) csv_fail(csv, "give one cell for each heading", "");
    return 1;
}

/* Read the headings. Each line of output then goes out at once, as a live feed needs. */
static inline void csv_open(csv_reader *csv) {
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    csv->columns = 0;
    csv->line = 0;
    if (!csv_next(csv)) csv_fail(csv, "a row of headings must come first", "");
    csv->columns = csv->cells;
}

/* The column with this heading, or -1. Call it before the first csv_next. */
static inline int csv_find(const csv_reader *csv, const char *heading) {
    for (int column = 0; column < csv->cells; column++)
        if (strcmp(csv->cell[column], heading) == 0) return column;
    return -1;
}

static inline int csv_require(const csv_reader *csv, const char *heading) {
    const int column = csv_find(csv, heading);
    if (column < 0) csv_fail(csv, "use `drillnum convert` for the headings and units; no column is headed ", heading);
    return column;
}

/* An empty cell, or column -1, is NaN. */
static inline double csv_number(const csv_reader *csv, int column) {
    char *end;
    if (column < 0 || !*csv->cell[column]) return (double)NAN;
    const double value = strtod(csv->cell[column], &end);
    if (*end) csv_fail(csv, "this is not a number: ", csv->cell[column]);
    return value;
}

/* Print one cell, empty for NaN, and the character that ends it. */
static inline void csv_print(double value, char end) {
    if (!isnan(value)) printf("%.15g", value);
    putchar(end);
}

#endif
