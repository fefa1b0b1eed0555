/* opcodes.h: the opcode table (ops.def), the modifiers and the special registers. */
#ifndef ISA_OPCODES_H
#define ISA_OPCODES_H

#include "isa/types.h"

enum opcode {
#define OP(id, ...) OP_##id,
#include "isa/ops.def"
#undef OP
    OP_COUNT
};

/* What kind of work an instruction is. Up to KIND_MOVE, a lane's results depend on its own operands alone. */
enum op_kind {
    KIND_INT,
    KIND_MULTIPLY,
    KIND_SHIFT,
    KIND_CONVERT,
    KIND_FLOAT,
    KIND_DIVIDE,
    KIND_SFU,
    KIND_COMPARE,
    KIND_MOVE,
    KIND_LOAD,
    KIND_STORE,
    KIND_ATOMIC,
    KIND_COPY,
    KIND_WARPGROUP, /* a product that reads shared memory */
    KIND_MATRIX,
    KIND_QUERY, /* about an mbarrier or a cluster */
    KIND_FENCE,
    KIND_HINT,
    KIND_COLLECTIVE,
    KIND_BARRIER,
    KIND_BRANCH,
    KIND_CALL,
    KIND_LEAVE,
    KIND_SLEEP,
};

/* In place of a row's types: they are read and checked with its shape. */
#define ANY_TYPES UINT64_MAX

struct op_info {
    const char *spelling, *operands;
    uint64_t types, second_types; /* a bit per enum type */
    const char *modifiers;
    enum op_kind kind;
    uint32_t first_level;
};

extern const struct op_info op_info[OP_COUNT];

/* An instruction has at most one modifier of each group. Modifiers that change nothing here are not listed. */
// clang-format off
#define MODIFIERS(X)                                                                                                   \
    X(ROUNDING, rn) X(ROUNDING, rz) X(ROUNDING, rm) X(ROUNDING, rp) X(ROUNDING, rna) X(ROUNDING, rni) X(ROUNDING, rzi) \
    X(ROUNDING, rmi) X(ROUNDING, rpi) X(ROUNDING, approx) X(ROUNDING, full)                                            \
    X(MODE, eq) X(MODE, ne) X(MODE, lt) X(MODE, le) X(MODE, gt) X(MODE, ge) X(MODE, lo) X(MODE, ls) X(MODE, hi)        \
    X(MODE, hs) X(MODE, equ) X(MODE, neu) X(MODE, ltu) X(MODE, leu) X(MODE, gtu) X(MODE, geu) X(MODE, num)             \
    X(MODE, nan) X(MODE, wide) X(MODE, l) X(MODE, r) X(MODE, f4e) X(MODE, b4e) X(MODE, rc8) X(MODE, ecl) X(MODE, ecr)  \
    X(MODE, rc16) X(MODE, shiftamt) X(MODE, finite) X(MODE, infinite) X(MODE, number) X(MODE, notanumber)              \
    X(MODE, normal) X(MODE, subnormal) X(MODE, up) X(MODE, down) X(MODE, bfly) X(MODE, idx) X(MODE, all) X(MODE, any)  \
    X(MODE, uni) X(MODE, ballot) X(MODE, xorsign)                                                                      \
    X(MODE, shr7) X(MODE, shr15) X(MODE, oob) X(OPERATION, po)                                                         \
    X(MODE, parity) X(MODE, noinc) X(MODE, expect_tx)                                                                  \
    X(OPERATION, add) X(OPERATION, min) X(OPERATION, max) X(OPERATION, and) X(OPERATION, or) X(OPERATION, xor)         \
    X(OPERATION, inc) X(OPERATION, dec) X(OPERATION, exch) X(OPERATION, cas) X(OPERATION, popc)                        \
    X(ORDER, volatile) X(ORDER, relaxed) X(ORDER, acquire) X(ORDER, release) X(ORDER, acq_rel) X(ORDER, sc)            \
    X(SCOPE, cta) X(SCOPE, cluster) X(SCOPE, gpu) X(SCOPE, gl) X(SCOPE, sys)                                           \
    X(CACHING, ca) X(CACHING, cg) X(CACHING, cs) X(CACHING, lu) X(CACHING, cv)                                         \
    X(LIMIT, sat) X(LIMIT, satfinite) X(LIMIT, clamp) X(LIMIT, wrap)                                                   \
    X(GEOMETRY, 1d) X(GEOMETRY, 2d) X(GEOMETRY, 3d) X(GEOMETRY, a1d) X(GEOMETRY, a2d) X(GEOMETRY, cube)                \
    X(GEOMETRY, acube) X(MODE, level) X(MODE, grad) X(MODE, g) X(MODE, b) X(MODE, a) X(MODE, p) X(LIMIT, zero)         \
    X(OPERATION, width) X(OPERATION, height) X(OPERATION, depth) X(OPERATION, array_size) X(OPERATION, num_samples)    \
    X(OPERATION, channel_data_type) X(OPERATION, channel_order) X(OPERATION, normalized_coords)                        \
    X(OPERATION, num_mipmap_levels) X(OPERATION, filter_mode) X(OPERATION, memory_layout)                              \
    X(OPERATION, addr_mode_0) X(OPERATION, addr_mode_1) X(OPERATION, addr_mode_2)                                      \
    X(FLUSH, ftz) X(RELU, relu) X(NAN, NaN) X(CARRY, cc) X(READ_ONLY, nc) X(SYNC, sync)
// clang-format on

enum modifier_group {
    GROUP_ROUNDING,
    GROUP_MODE,
    GROUP_OPERATION,
    GROUP_ORDER,
    GROUP_SCOPE,
    GROUP_CACHING,
    GROUP_LIMIT,
    GROUP_GEOMETRY,
    GROUP_FLUSH,
    GROUP_RELU,
    GROUP_NAN,
    GROUP_CARRY,
    GROUP_READ_ONLY,
    GROUP_SYNC,
    GROUP_COUNT
};

enum modifier {
    MOD_NONE,
#define AS_ID(group, name) MOD_##name,
    MODIFIERS(AS_ID)
#undef AS_ID
        MOD_COUNT
};

struct modifier_info {
    const char *spelling;
    enum modifier_group group;
};

extern const struct modifier_info modifier_info[MOD_COUNT];

/* How a special register's value varies. */
enum variance { VARIES_BY_LAUNCH, VARIES_BY_BLOCK, VARIES_BY_WARP, VARIES_BY_LANE, VARIES_IN_TIME };

/* id, spelling, bits, variance */
// clang-format off
#define ENVREG(X, n) X(envreg##n, "%envreg" #n, 32, BY_LAUNCH)
#define PM(X, n) X(pm##n, "%pm" #n, 32, BY_LAUNCH) X(pm##n##_64, "%pm" #n "_64", 64, BY_LAUNCH)
#define SPECIALS(X)                                                                                                    \
    X(tid_x, "%tid.x", 32, BY_LANE) X(tid_y, "%tid.y", 32, BY_LANE) X(tid_z, "%tid.z", 32, BY_LANE)                    \
    X(ntid_x, "%ntid.x", 32, BY_LAUNCH) X(ntid_y, "%ntid.y", 32, BY_LAUNCH) X(ntid_z, "%ntid.z", 32, BY_LAUNCH)        \
    X(ctaid_x, "%ctaid.x", 32, BY_BLOCK) X(ctaid_y, "%ctaid.y", 32, BY_BLOCK) X(ctaid_z, "%ctaid.z", 32, BY_BLOCK)     \
    X(nctaid_x, "%nctaid.x", 32, BY_LAUNCH) X(nctaid_y, "%nctaid.y", 32, BY_LAUNCH)                                    \
    X(nctaid_z, "%nctaid.z", 32, BY_LAUNCH) X(laneid, "%laneid", 32, BY_LANE)                                          \
    X(lanemask_eq, "%lanemask_eq", 32, BY_LANE) X(lanemask_lt, "%lanemask_lt", 32, BY_LANE)                            \
    X(lanemask_le, "%lanemask_le", 32, BY_LANE) X(lanemask_gt, "%lanemask_gt", 32, BY_LANE)                            \
    X(lanemask_ge, "%lanemask_ge", 32, BY_LANE) X(warpid, "%warpid", 32, BY_WARP) X(nwarpid, "%nwarpid", 32, BY_LAUNCH) \
    X(smid, "%smid", 32, BY_BLOCK) X(nsmid, "%nsmid", 32, BY_LAUNCH) X(gridid, "%gridid", 64, BY_LAUNCH)               \
    X(dynamic_smem_size, "%dynamic_smem_size", 32, BY_LAUNCH) X(total_smem_size, "%total_smem_size", 32, BY_LAUNCH)    \
    X(reserved_smem_0, "%reserved_smem_offset_0", 32, BY_LAUNCH)                                                       \
    X(reserved_smem_1, "%reserved_smem_offset_1", 32, BY_LAUNCH)                                                       \
    X(reserved_smem_begin, "%reserved_smem_offset_begin", 32, BY_LAUNCH)                                               \
    X(reserved_smem_end, "%reserved_smem_offset_end", 32, BY_LAUNCH)                                                   \
    X(reserved_smem_cap, "%reserved_smem_offset_cap", 32, BY_LAUNCH)                                                   \
    X(aggr_smem_size, "%aggr_smem_size", 32, BY_LAUNCH) X(current_graph_exec, "%current_graph_exec", 64, BY_LAUNCH)    \
    PM(X, 0) PM(X, 1) PM(X, 2) PM(X, 3) PM(X, 4) PM(X, 5) PM(X, 6) PM(X, 7)                                            \
    ENVREG(X, 0) ENVREG(X, 1) ENVREG(X, 2) ENVREG(X, 3) ENVREG(X, 4) ENVREG(X, 5) ENVREG(X, 6) ENVREG(X, 7)            \
    ENVREG(X, 8) ENVREG(X, 9) ENVREG(X, 10) ENVREG(X, 11) ENVREG(X, 12) ENVREG(X, 13) ENVREG(X, 14) ENVREG(X, 15)      \
    X(clock, "%clock", 32, IN_TIME) X(clock_hi, "%clock_hi", 32, IN_TIME) X(clock64, "%clock64", 64, IN_TIME)          \
    X(globaltimer, "%globaltimer", 64, IN_TIME) X(globaltimer_lo, "%globaltimer_lo", 32, IN_TIME)                      \
    X(globaltimer_hi, "%globaltimer_hi", 32, IN_TIME)
// clang-format on

enum special {
#define AS_ID(id, ...) SPECIAL_##id,
    SPECIALS(AS_ID)
#undef AS_ID
        SPECIAL_COUNT
};

struct special_info {
    const char *spelling;
    uint32_t bits;
    enum variance variance;
};

extern const struct special_info special_info[SPECIAL_COUNT];

#endif
