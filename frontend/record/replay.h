/* replay.h: one recorded launch beside the simulated one. Private to the validator. */
#ifndef FRONTEND_RECORD_REPLAY_H
#define FRONTEND_RECORD_REPLAY_H

#include "frontend/record/recording.h"
#include "frontend/record/validator.h"
#include "isa/program.h"
#include "sim/exec/observer.h"

/* An instruction that has stored to global memory, in one grid. */
struct store_site {
    const struct program *program;
    uint32_t pc;
    struct dim3 grid, block;
    enum type type; /* of the elements that it stores */
    bool depends_on_order;
};

/* Who stored a byte. */
struct writer {
    uint64_t site : 19; /* plus one; 0 if nobody did */
    uint64_t thread : 11, block : 34;
};

/* A recorded buffer and its counterpart. */
struct twin {
    const char *key;
    struct allocation simulated;
    uint64_t real_address;
    uint8_t *recorded;       /* what the GPU left in it, with the GPU's pointers; NULL if the GPU changed nothing */
    uint8_t *expected;       /* what the simulator should leave */
    struct writer **writers; /* in pages, which are made when a byte in them is given an unexpected value */
    uint32_t argument;       /* the first that points into it, counted from 1; or 0 */
};

struct replay {
    struct device *device;
    uint64_t number; /* counted from 1 */
    const struct kernel_info *kernel;
    json_t *description;
    struct twin *twins, **by_real_address, **by_simulated_address;
    size_t twin_count;
    struct diag other_input; /* the first that differs; empty if none does */
    /* What writers.c has seen */
    struct store_site *sites;
    uint32_t site_count, site_capacity, *site_of_pc;
    uint64_t unrecorded_store; /* the first address outside the twins; or 0 */
    bool lacks_memory;
};

/* replay.c. `addresses` has the simulated buffers by key. Refuses a launch that is not the recording's next one. */
bool replay_read(struct replay *replay, struct recording *recording, const struct launch *launch, json_t *addresses,
                 struct diag *diag);
void replay_free(struct replay *replay);

/* After the launch: lets each word that looks like a pointer be expected in the form that the simulator has it. Returns
 * how many could not be compared, since they point to memory that has no twin. */
uint64_t replay_settle_pointers(const struct replay *replay, const struct twin *twin);

/* NULL if there is none. */
struct twin *twin_at(const struct replay *replay, uint64_t simulated_address);

/* Appends a phrase such as "buffer 'y' (argument 4)". */
void twin_describe(const struct twin *twin, struct diag *text);

/* writers.c */
struct observer writers_observer(struct replay *replay);
struct writer writer_of(const struct twin *twin, uint64_t offset);
void writers_free(struct twin *twin);

/* differences.c. Judges the results of a launch that has finished. If they differ, `text` says where. */
enum outcome_of_launch replay_compare(const struct replay *replay, const struct validation_settings *settings,
                                      struct diag *text);

#endif
