/* value.h: what an expression gives: something in device memory, or a few bytes of its own. Errors leave through the
 * viewpoint's arena. */
#ifndef SIM_DEBUG_VALUE_H
#define SIM_DEBUG_VALUE_H

#include "sim/debug/thread.h"

/* From where names and addresses are seen. */
struct viewpoint {
    struct arena *arena;
    const struct grid *grid;
    struct thread thread; /* its warp is NULL once the block has ended */
    struct level level;   /* its frame is NULL once the thread has exited */
};

struct value {
    const struct datatype *type;
    const char *missing; /* why it has no value, such as "optimized out"; or NULL */
    bool in_memory;
    uint64_t address; /* generic */
    uint64_t held[2];
};

#define refuse(arena, ...) arena_fail(arena, DIAG_BAD_INPUT, (struct location){0}, __VA_ARGS__)

static inline struct value value_at(const struct datatype *type, uint64_t address)
{
    return (struct value){type, .in_memory = true, .address = address};
}

static inline struct value value_of(const struct datatype *type, uint64_t bits)
{
    return (struct value){type, .held = {bits}};
}

static inline bool is_scalar(const struct datatype *type)
{
    return type->kind == DATA_NUMBER || type->kind == DATA_POINTER || type->kind == DATA_REFERENCE;
}

/* value.c */
/* A scalar's bits, extended by its sign if it has one. False if they cannot be had. */
bool value_load(const struct viewpoint *view, struct value value, uint64_t *bits);
uint64_t value_bits(const struct viewpoint *view, struct value value); /* the same, but it fails with the reason */
double bits_as_double(enum type type, uint64_t bits);
struct value value_part(struct value whole, const struct datatype *type, uint64_t offset);
struct value value_member(const struct viewpoint *view, struct value record, const struct member *member);
/* What a reference refers to; any other value itself. */
struct value value_behind(const struct viewpoint *view, struct value value);

/* names.c */
struct value value_of_variable(const struct viewpoint *view, const struct source_variable *variable);
struct value value_of_register(const struct viewpoint *view, uint32_t index);
struct value value_of_ptx_variable(const struct viewpoint *view, uint32_t index);
struct value value_of_name(const struct viewpoint *view, const char *name);
/* Also in base classes and anonymous records. */
bool find_member(const struct viewpoint *view, struct value record, const char *name, struct value *found);

/* format.c */
#define VALUE_FORMATS "xdutfc"
/* `format` is one of those letters, or 0 for what suits the type. What cannot be read is shown as such. */
void value_print(FILE *out, const struct viewpoint *view, struct value value, char format);
void print_address(FILE *out, const struct viewpoint *view, uint64_t address);
/* Returns how many bytes it took, the NUL included. */
uint64_t print_string_at(FILE *out, const struct viewpoint *view, uint64_t address);

#endif
