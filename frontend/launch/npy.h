/* npy.h: NumPy's .npy format, versions 1 to 3, for arrays of one plain element type. */
#ifndef FRONTEND_LAUNCH_NPY_H
#define FRONTEND_LAUNCH_NPY_H

#include <stdio.h>

#include "frontend/launch/element.h"
#include "isa/diag.h"

enum { MAX_RANK = 8 };

/* No array is larger, so that sizes in bytes cannot overflow. */
#define MAX_ELEMENTS (UINT64_C(1) << 48)

struct shape {
    uint32_t rank;
    uint64_t sizes[MAX_RANK];
};

/* More than MAX_ELEMENTS if it is too large. */
uint64_t shape_count(const struct shape *shape);

/* Little-endian, in C order. */
struct host_array {
    enum type type;
    struct shape shape;
    const uint8_t *bytes;
};

bool npy_has_magic(const void *bytes, size_t size);

/* `array` points into `bytes`, which are swapped in place if they are big-endian. Fortran order is refused. */
bool npy_parse(const char *path, uint8_t *bytes, size_t size, struct host_array *array, struct diag *diag);

/* Errors show in ferror(stream). */
void npy_write_header(FILE *stream, enum type type, const struct shape *shape);

#endif
