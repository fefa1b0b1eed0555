/* format.h: what the writer and the reader of a trace agree on; docs/traces.md describes it in full.
 * A file is a signature and then chunks. Each has a fixed header and one zstd frame, and needs no other to decode. */
#ifndef SIM_TRACE_FORMAT_H
#define SIM_TRACE_FORMAT_H

#include "isa/diag.h"
#include "sim/counters.h"
#include "sim/trace/bytes.h"

#define TRACE_MAGIC "\x89simtlab\r\n\x1a\n"
#define MAX_TRACE_CYCLE ((uint64_t)1 << 52)

enum {
    TRACE_FORMAT = 1,
    MAGIC_BYTES = sizeof TRACE_MAGIC - 1,
    SIGNATURE_BYTES = MAGIC_BYTES + 4,
    CHUNK_HEADER_BYTES = 40,
    MAX_CHUNK_BYTES = 128 << 20,
    SLICE_STEPS = 4096, /* a slice ends with the cycle in which it reaches this many */
    ACTIVITY_BIN_CYCLES = 8,
    OVERVIEW_BINS = 1024,
};

enum chunk_kind {
    CHUNK_CHIP = 1,
    CHUNK_KERNEL, /* `from` is its fingerprint */
    CHUNK_LAUNCH, /* `from` is its kernel's fingerprint; what follows belongs to it, up to the next one */
    CHUNK_LANES,  /* of the slice that comes next */
    CHUNK_SLICE,
    CHUNK_ACTIVITY,
    CHUNK_OVERVIEW, /* replaces the one before; everything up to its `to` has been written */
    CHUNK_RESULT,
    CHUNK_END,
};

/* Cycles run from `from` up to, but without, `to`. */
struct chunk_header {
    uint32_t kind, sm;
    uint64_t from, to;
    uint32_t stored_bytes, bytes;
};

/* The first byte of each record in a slice. */
enum {
    RECORD_ISSUE = 0,
    RECORD_OPEN_WAIT = 1,
    RECORD_WARP = 2,
    RECORD_KIND = 3,
    STEP_IS_SECOND = 1 << 2,
    STEP_HAS_WAIT = 1 << 3,
    STEP_HAS_HOLD = 1 << 4,
    STEP_HAS_MASK = 1 << 5,
    STEP_HAS_DELAY = 1 << 6,
    STEP_HAS_LANES = 1 << 7,
};

enum lanes_kind { LANES_VALUE, LANES_ACCESS, LANES_PATHS, LANES_KINDS };

/* Why some of a warp's lanes do not run: the first three follow enum path_state. */
enum parked { PARKED_READY, PARKED_AT_BARRIER, PARKED_AT_COLLECTIVE, PARKED_AT_JOIN, PARKED_KINDS };

/* What is counted over time: the counter, and the member of the config that says how many parts count it. */
#define TRACE_SERIES(X)               \
    X(machine_instructions, sm_count) \
    X(l1_hits, sm_count)              \
    X(l1_misses, sm_count)            \
    X(l2_read_hits, l2_slices)        \
    X(l2_read_misses, l2_slices)      \
    X(l2_write_sectors, l2_slices)    \
    X(dram_read_bytes, dram_channels) \
    X(dram_write_bytes, dram_channels)

enum series {
#define AS_ID(counter, parts) SERIES_##counter,
    TRACE_SERIES(AS_ID)
#undef AS_ID
        SERIES_COUNT
};

struct config;
uint32_t series_parts(const struct config *config, enum series series);

struct overview_bin {
    uint64_t series[SERIES_COUNT], stalls[STALL_COUNT];
};

/* chunk.c. A codec keeps zstd's working memory between chunks; all zero is a new one. */
struct codec {
    void *packer, *unpacker;
};

/* Fails in a build without zstd, as does everything below. */
bool trace_is_supported(struct diag *diag);
void codec_free(struct codec *codec);

/* Appends a whole chunk to `out`, setting the header's sizes. */
bool chunk_pack(struct codec *codec, struct chunk_header header, const void *payload, size_t size,
                struct byte_buffer *out, struct diag *diag);

/* These return false for damage. `payload` has room for the header's `bytes`. */
bool chunk_read_header(const uint8_t bytes[CHUNK_HEADER_BYTES], struct chunk_header *header);
bool chunk_unpack(struct codec *codec, const struct chunk_header *header, const void *stored, void *payload);

/* lanes.c. One value for each lane of a mask, as runs of equal steps where that is shorter than a list. */
enum { MAX_TRACE_LANES = 64, MAX_LANES_BYTES = 2 * MAX_NUMBER_BYTES + 1 + 8 * MAX_TRACE_LANES };

uint8_t *put_lanes(uint8_t *at, uint64_t all_lanes, uint64_t mask, const uint64_t *values);

/* Returns the mask, and sets `values` for its lanes. */
uint64_t take_lanes(struct cursor *cursor, uint64_t all_lanes, uint64_t values[MAX_TRACE_LANES]);

/* Written as the lanes that are missing, which are mostly none. */
static inline uint8_t *put_mask(uint8_t *at, uint64_t all_lanes, uint64_t mask)
{
    return put_number(at, mask ^ all_lanes);
}

static inline uint64_t take_mask(struct cursor *cursor, uint64_t all_lanes)
{
    uint64_t missing = take_number(cursor);
    cursor_require(cursor, !(missing & ~all_lanes));
    return all_lanes & ~missing;
}

#endif
