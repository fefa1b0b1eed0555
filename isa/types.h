/* types.h: PTX's scalar types and state spaces. */
#ifndef ISA_TYPES_H
#define ISA_TYPES_H

#include <stdbool.h>
#include <stdint.h>

enum type_class { CLASS_NONE, CLASS_PREDICATE, CLASS_BITS, CLASS_UNSIGNED, CLASS_SIGNED, CLASS_FLOAT };

/* spelling, class, bits, type of each element (itself, unless it is a packed pair) */
#define TYPES(X)                \
    X(none, NONE, 0, none)      \
    X(pred, PREDICATE, 1, pred) \
    X(b1, BITS, 1, b1)          \
    X(b8, BITS, 8, b8)          \
    X(b16, BITS, 16, b16)       \
    X(b32, BITS, 32, b32)       \
    X(b64, BITS, 64, b64)       \
    X(b128, BITS, 128, b128)    \
    X(u2, UNSIGNED, 2, u2)      \
    X(u4, UNSIGNED, 4, u4)      \
    X(u8, UNSIGNED, 8, u8)      \
    X(u16, UNSIGNED, 16, u16)   \
    X(u32, UNSIGNED, 32, u32)   \
    X(u64, UNSIGNED, 64, u64)   \
    X(u16x2, UNSIGNED, 32, u16) \
    X(s2, SIGNED, 2, s2)        \
    X(s4, SIGNED, 4, s4)        \
    X(s8, SIGNED, 8, s8)        \
    X(s16, SIGNED, 16, s16)     \
    X(s32, SIGNED, 32, s32)     \
    X(s64, SIGNED, 64, s64)     \
    X(s16x2, SIGNED, 32, s16)   \
    X(e4m3, FLOAT, 8, e4m3)     \
    X(e5m2, FLOAT, 8, e5m2)     \
    X(f16, FLOAT, 16, f16)      \
    X(bf16, FLOAT, 16, bf16)    \
    X(tf32, FLOAT, 32, tf32)    \
    X(f32, FLOAT, 32, f32)      \
    X(f64, FLOAT, 64, f64)      \
    X(e4m3x2, FLOAT, 16, e4m3)  \
    X(e5m2x2, FLOAT, 16, e5m2)  \
    X(f16x2, FLOAT, 32, f16)    \
    X(bf16x2, FLOAT, 32, bf16)

enum type {
#define AS_ID(name, ...) TYPE_##name,
    TYPES(AS_ID)
#undef AS_ID
        TYPE_COUNT
};

struct type_info {
    const char *name;
    enum type_class class;
    uint32_t bits;
    enum type element;
};

extern const struct type_info type_info[TYPE_COUNT];

enum space { SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_CONST, SPACE_PARAM, SPACE_COUNT };

extern const char *const space_names[SPACE_COUNT];

static inline uint32_t type_bits(enum type type)
{
    return type_info[type].bits;
}

static inline uint32_t type_bytes(enum type type)
{
    return type_info[type].bits / 8;
}

static inline bool type_is_signed(enum type type)
{
    return type_info[type].class == CLASS_SIGNED;
}

static inline bool type_is_float(enum type type)
{
    return type_info[type].class == CLASS_FLOAT;
}

static inline bool type_is_pair(enum type type)
{
    return type_info[type].element != type;
}

#endif
