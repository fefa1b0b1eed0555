/* bytes.h: numbers to bytes and back, for traces. Writers reserve room for a record and then put without checks.
 * Readers never pass their end: a bad read yields 0 and marks the cursor, which is checked once, afterwards. */
#ifndef SIM_TRACE_BYTES_H
#define SIM_TRACE_BYTES_H

#include <stdlib.h>
#include <string.h>

#include "isa/bits.h"

enum { MAX_NUMBER_BYTES = 10 };

/* All zero is an empty one. */
struct byte_buffer {
    uint8_t *bytes;
    size_t size, capacity;
    bool out_of_memory;
};

/* Where the next `count` bytes go, or NULL. buffer_extend_to then keeps those that were put. */
static inline uint8_t *buffer_reserve(struct byte_buffer *buffer, size_t count)
{
    if (!buffer->bytes || count > buffer->capacity - buffer->size) {
        size_t capacity = 2 * (buffer->size + count) + 1;
        uint8_t *grown = realloc(buffer->bytes, capacity);
        if (!grown) {
            buffer->out_of_memory = true;
            return NULL;
        }
        buffer->bytes = grown;
        buffer->capacity = capacity;
    }
    return buffer->bytes + buffer->size;
}

static inline void buffer_extend_to(struct byte_buffer *buffer, const uint8_t *end)
{
    buffer->size = (size_t)(end - buffer->bytes);
}

/* Empties `from` onto the end of `to`. */
static inline void buffer_move(struct byte_buffer *to, struct byte_buffer *from)
{
    uint8_t *at = from->size ? buffer_reserve(to, from->size) : NULL;
    if (at)
        buffer_extend_to(to, mempcpy(at, from->bytes, from->size));
    to->out_of_memory |= from->out_of_memory;
    from->size = 0;
}

/* Seven bits a byte, lowest first. */
static inline uint8_t *put_number(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at = (uint8_t)value;
    return at + 1;
}

/* A difference modulo 2^64, with its sign in the lowest bit so that small ones are short. */
static inline uint8_t *put_difference(uint8_t *at, uint64_t difference)
{
    return put_number(at, difference << 1 ^ -(difference >> 63));
}

static inline uint8_t *put_fixed(uint8_t *at, uint64_t value, uint32_t bytes)
{
    for (uint32_t i = 0; i < bytes; i++)
        *at++ = (uint8_t)(value >> 8 * i);
    return at;
}

static inline void buffer_add_number(struct byte_buffer *buffer, uint64_t value)
{
    uint8_t *at = buffer_reserve(buffer, MAX_NUMBER_BYTES);
    if (at)
        buffer_extend_to(buffer, put_number(at, value));
}

struct cursor {
    const uint8_t *at, *end;
    bool is_bad;
};

static inline bool cursor_has_more(const struct cursor *cursor)
{
    return cursor->at < cursor->end && !cursor->is_bad;
}

static inline bool cursor_require(struct cursor *cursor, bool condition)
{
    cursor->is_bad |= !condition;
    return condition;
}

static inline uint64_t take_fixed(struct cursor *cursor, uint32_t bytes)
{
    uint64_t value = 0;
    if (!cursor_require(cursor, bytes <= cursor->end - cursor->at))
        return 0;
    for (uint32_t i = 0; i < bytes; i++)
        value |= (uint64_t)*cursor->at++ << 8 * i;
    return value;
}

static inline uint64_t take_number(struct cursor *cursor)
{
    uint64_t value = 0;
    for (uint32_t shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        uint8_t byte = *cursor->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->is_bad = true;
    return 0;
}

static inline uint64_t take_difference(struct cursor *cursor)
{
    uint64_t value = take_number(cursor);
    return value >> 1 ^ -(value & 1);
}

static inline uint64_t require_below(struct cursor *cursor, uint64_t value, uint64_t limit)
{
    return cursor_require(cursor, value < limit) ? value : 0;
}

static inline uint64_t take_below(struct cursor *cursor, uint64_t limit)
{
    return require_below(cursor, take_number(cursor), limit);
}

#endif
