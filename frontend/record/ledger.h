/* ledger.h: the buffers that a program has on a real device, and the recording of what a launch does to those that it
 * can reach. Knows no API: its user reads the memory and runs the launch, and has it used by one thread at a time. */
#ifndef FRONTEND_RECORD_LEDGER_H
#define FRONTEND_RECORD_LEDGER_H

#include "frontend/record/recording.h"
#include "isa/table.h"

struct region {
    uint64_t address, size;
    json_t *key;
    void *handle;      /* the user's */
    uint64_t last_use; /* the launch that has reached it */
};

/* All zero is empty. */
struct ledger {
    struct region *regions; /* by address */
    size_t count, capacity;
    json_t *counts;
    uint64_t launches;
};

/* The key of the next buffer of that name; NULL if there is no memory. */
json_t *ledger_next_key(struct ledger *ledger, const char *name);

/* Takes the key, and forgets any regions that the new one overlaps. */
bool ledger_add(struct ledger *ledger, struct region region, struct diag *diag);
void ledger_remove(struct ledger *ledger, uint64_t address);
struct region *ledger_find(const struct ledger *ledger, uint64_t address);
void ledger_free(struct ledger *ledger);

struct real_launch {
    const char *kernel, *device, *driver;
    uint64_t threads[3], block[3]; /* the block is all 0 if the driver is to choose it */
    const struct text *arguments;  /* one without bytes is not compared */
    size_t argument_count;
    const uint64_t *roots; /* addresses that it can reach, beside those in its arguments */
    size_t root_count;
    void *context;
    bool (*read)(void *context, const struct region *region, void *to, struct diag *diag);
    /* Returns once it has ended. */
    bool (*run)(void *context, uint64_t *nanoseconds, struct diag *diag);
};

/* Runs the launch and appends it to the recording at `path`. */
bool ledger_record(struct ledger *ledger, const struct real_launch *launch, const char *path, struct diag *diag);

#endif
