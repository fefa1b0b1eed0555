/* history.h: one warp at one cycle, pieced together by walking back through its steps.
 * A stretch of PTX executes at its first issue; here each result appears only once its own instruction has issued. */
#ifndef VIZ_HISTORY_H
#define VIZ_HISTORY_H

#include "viz/viewer.h"

enum { HISTORY_ISSUES = 256, HISTORY_REGISTERS = 32 };

struct register_value {
    const struct trace_register *reg;
    uint32_t pc;    /* of its latest write */
    uint64_t known; /* lanes */
    uint64_t values[MAX_TRACE_LANES];
};

struct past_issue {
    uint64_t at, mask;
    uint32_t pc;
};

/* Lists start with the latest. */
struct history {
    struct step step; /* that the warp is in */
    uint32_t issue_count, register_count;
    struct past_issue issues[HISTORY_ISSUES];
    struct register_value registers[HISTORY_REGISTERS];
    bool lacks_values;          /* the walk met a stretch whose values were not recorded */
    struct lanes_record parked; /* the lanes that are alive but not running */
    bool awaits_access;
    struct lanes_record access; /* the awaited, current or latest one; its mask is 0 if there is none */
};

static inline uint64_t lanes_with_value(const struct lanes_record *record, uint64_t value)
{
    uint64_t lanes = 0;
    FOR_EACH_BIT (lane, record->mask)
        lanes |= (uint64_t)(record->values[lane] == value) << lane;
    return lanes;
}

/* Returns false if the slot is empty in that cycle. */
bool history_read(struct history *history, struct focus focus);

#endif
