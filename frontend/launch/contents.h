/* contents.h: fills, checks, saves and prints the memory of a buffer. Knows nothing of devices. */
#ifndef FRONTEND_LAUNCH_CONTENTS_H
#define FRONTEND_LAUNCH_CONTENTS_H

#include "frontend/launch/buffer.h"

/* A buffer with its memory. */
struct contents {
    const struct buffer *buffer;
    uint64_t address; /* on the device */
    void *bytes;      /* the host's view */
    uint64_t count;
};

void contents_fill(const struct contents *contents);

/* True without an expectation. Otherwise the error has the first wrong index, both values and how many differ. */
bool contents_match(const struct contents *contents, struct diag *diag);

/* As .npy if the path ends so, otherwise as raw bytes. */
bool contents_save(const struct contents *contents, struct diag *diag);
void contents_print(const struct contents *contents, FILE *stream);

#endif
