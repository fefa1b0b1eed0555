/* recording.h: the file that `simtlab record` writes, as docs/validate.md describes it: a line with the format's
 * version, then zstd frames. Knows frames and hashes, and not what a launch's frames say. */
#ifndef FRONTEND_RECORD_RECORDING_H
#define FRONTEND_RECORD_RECORDING_H

#include <jansson.h>
#include <stdio.h>

#include "isa/diag.h"

enum { POINTER_BYTES = sizeof(uint64_t) };

/* An aligned word of a buffer that looks like the address of a buffer. */
struct stored_pointer {
    uint64_t offset, value;
};

/* Frames on their way to the end of a file, where they arrive together. All zero is none. */
struct frames {
    uint8_t *bytes;
    size_t size;
};

bool frames_add(struct frames *frames, const void *bytes, size_t size, struct diag *diag);
/* Takes the object, which may be NULL for lack of memory. */
bool frames_add_json(struct frames *frames, json_t *object, struct diag *diag);
bool frames_append_to(const struct frames *parts, size_t count, const char *path, struct diag *diag);

bool recording_write_start(const char *path, struct diag *diag);

/* What the last frame says. */
struct ending {
    json_int_t launches;
    int32_t status; /* the program's */
};

bool recording_write_end(const char *path, struct ending ending, struct diag *diag);

struct recording {
    const char *name; /* for messages */
    const uint8_t *bytes;
    size_t size, at;
};

/* Stands at the first frame. It needs recording_close even after a failure. */
bool recording_open(struct recording *recording, const char *path, const char *name, struct diag *diag);
void recording_close(struct recording *recording);

/* Reads every frame, and refuses a file that is damaged or cut short. */
bool recording_verify(struct recording *recording, struct ending *ending, struct diag *diag);

/* The next frame, for the caller to free; NULL on failure. */
void *recording_read(struct recording *recording, size_t size, struct diag *diag);
json_t *recording_read_json(struct recording *recording, struct diag *diag);
bool recording_fail_damaged(const struct recording *recording, struct diag *diag);

struct hash_text {
    char text[2 * sizeof(uint64_t) + 1];
};

/* Leaves out the words that hold these pointers, which are in the order of their offsets. */
struct hash_text hash_contents(const uint8_t *bytes, uint64_t size, const struct stored_pointer *pointers,
                               size_t pointer_count);

/* A buffer has the same key in both runs: its name without any final number, and how many such came before it.
 * `counts` is an object that keeps track of that. NULL if there is no memory. */
json_t *next_buffer_key(json_t *counts, const char *name);

static inline uint64_t word_at(const uint8_t *bytes, uint64_t offset)
{
    uint64_t word;
    __builtin_memcpy(&word, bytes + offset, sizeof word);
    return word;
}

#endif
