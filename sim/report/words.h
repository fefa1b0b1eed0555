/* words.h: numbers as a person reads them, and text that is built in pieces and wrapped to the report's width. */
#ifndef SIM_REPORT_WORDS_H
#define SIM_REPORT_WORDS_H

#include <stdio.h>

#include "sim/result.h"

enum { REPORT_WIDTH = 100, ROW_SIZE = 1024 };

struct row {
    char text[ROW_SIZE];
};

struct figure {
    char text[48];
};

/* Adds to a row, after `joint` unless the row is empty. */
void row_add(struct row *row, const char *joint, const char *format, ...) PRINTF_LIKE(3, 4);

/* The first line starts with `lead`, and the others with as many spaces. An empty text prints nothing. */
void print_wrapped(FILE *stream, const char *lead, const char *text);

struct figure grouped(uint64_t number);

/* Takes a noun whose plural ends in a plain s. */
struct figure counted(uint64_t number, const char *noun);

/* Three digits or so, in the largest of four units, each `step` times the last. */
struct figure scaled(double value, double step, const char *const units[4]);
struct figure in_bytes(uint64_t bytes);
struct figure in_seconds(double seconds);
struct figure in_shape(struct dim3 size);

#endif
