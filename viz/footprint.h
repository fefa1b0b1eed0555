/* footprint.h: how one warp's access falls on the shared-memory banks or on cache lines, lane by lane. */
#ifndef VIZ_FOOTPRINT_H
#define VIZ_FOOTPRINT_H

#include "sim/trace/trace.h"

struct bank_footprint {
    uint32_t banks;
    uint32_t levels;            /* the tallest stack of rows in each group of lanes, added up */
    uint32_t passes, conflicts; /* as the model counts them for a load or a store */
    uint32_t ways;              /* the most rows that one group wants from one bank */
    uint8_t bank[MAX_TRACE_LANES], level[MAX_TRACE_LANES];
    uint64_t conflicted; /* lanes that wait for a later pass than their group's first */
};

struct bank_footprint footprint_on_banks(const struct trace_launch *launch, const struct lanes_record *access);

enum { MAX_PIECES = 8 * MAX_TRACE_LANES, MAX_LINE_SECTORS = 8 };

struct line_use {
    uint64_t address, lanes;
    uint32_t bytes[MAX_LINE_SECTORS]; /* for each sector, a bit per byte */
};

struct line_footprint {
    uint32_t line_bytes, line_count, sectors, ideal_sectors;
    struct line_use lines[MAX_PIECES];
};

void footprint_on_lines(const struct trace_launch *launch, const struct lanes_record *access,
                        struct line_footprint *footprint);

#endif
