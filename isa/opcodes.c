#include "isa/opcodes.h"

#define T(name) ((uint64_t)1 << TYPE_##name)
#define T_INT8 (T(u8) | T(s8))
#define T_INT32 (T(u32) | T(s32))
#define T_INT64 (T(u64) | T(s64))
#define T_INT (T(u16) | T(s16) | T_INT32 | T_INT64)
#define T_INT_PAIR (T(u16x2) | T(s16x2))
#define T_SIGNED (T(s16) | T(s32) | T(s64))
#define T_BITS (T(b16) | T(b32) | T(b64))
#define T_WORD (T(b32) | T(b64) | T_INT32 | T_INT64)
#define T_FLOAT (T(f32) | T(f64))
#define T_HALF1 (T(f16) | T(bf16))
#define T_HALF (T_HALF1 | T(f16x2) | T(bf16x2))
#define T_FP8_PAIR (T(e4m3x2) | T(e5m2x2))
#define T_SCALAR (T_BITS | T_INT | T_FLOAT)
#define T_MEMORY (T_SCALAR | T(b8) | T_INT8 | T(b128))

const struct op_info op_info[OP_COUNT] = {
#define OP(id, spelling, operands, types, second_types, modifiers, kind, level) \
    {spelling, operands, types, second_types, modifiers, KIND_##kind, level},
#include "isa/ops.def"
#undef OP
};

const struct special_info special_info[SPECIAL_COUNT] = {
#define AS_ROW(id, spelling, bits, variance) {spelling, bits, VARIES_##variance},
    SPECIALS(AS_ROW)
#undef AS_ROW
};

const struct modifier_info modifier_info[MOD_COUNT] = {{"", GROUP_COUNT},
#define AS_ROW(group, name) {#name, GROUP_##group},
                                                       MODIFIERS(AS_ROW)
#undef AS_ROW
};
