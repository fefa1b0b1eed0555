/* result.h: what one launch did. Reports, JSON and profiles are made from this and the config alone. */
#ifndef SIM_RESULT_H
#define SIM_RESULT_H

#include "sim/config/occupancy.h"
#include "sim/counters.h"

struct dim3 {
    uint32_t x, y, z;
};

static inline uint64_t dim3_volume(struct dim3 size)
{
    return (uint64_t)size.x * size.y * size.z;
}

/* The position of the element with that number, where x changes fastest. */
static inline struct dim3 dim3_index(uint64_t number, struct dim3 size)
{
    if (number < size.x)
        return (struct dim3){(uint32_t)number, 0, 0};
    return (struct dim3){number % size.x, number / size.x % size.y, number / size.x / size.y};
}

enum { MAX_NOTES = 6, NOTE_SIZE = 320 };

/* One of the counters of an observer plug-in. */
struct observed {
    const char *name;
    uint64_t value;
};

struct program; /* isa/program.h */

/* Its pointers hold until the device's next launch, or until the kernel's module is unloaded. */
struct launch_result {
    const char *kernel;      /* the PTX name */
    const char *kernel_name; /* as a person would call it: the C++ name without parameters */
    struct dim3 grid, block;
    uint64_t shared_bytes; /* per block, static and dynamic */
    struct occupancy occupancy;
    bool timed;              /* if false, timed-only counters and the stalls were not modelled */
    enum diag_kind outcome;  /* DIAG_NONE if it ran to its end; otherwise the counts cover what ran */
    uint64_t sampled_blocks; /* if not 0, only these were timed, and what needs timing is an estimate */
    struct tally total;
    const struct program *program;
    const struct tally *by_instruction; /* one per PTX instruction of the program; NULL unless timed */
    const struct observed *observed;
    uint32_t observed_count;
    uint32_t note_count; /* sentences on where the real chip would behave differently */
    char notes[MAX_NOTES][NOTE_SIZE];
};

static inline bool result_has(const struct launch_result *result, enum counter counter)
{
    return result->timed || !counter_info[counter].timed_only;
}

#endif
