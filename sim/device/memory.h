/* memory.h: the device's address map and its allocations.
 * Device addresses are the same on every run and mean nothing to the host. Allocations are far apart, so that an
 * overrun faults. Host-visible memory is the exception: its address is the host's own.
 * Unchanged while warps run, so any number of threads may look things up. */
#ifndef SIM_DEVICE_MEMORY_H
#define SIM_DEVICE_MEMORY_H

#include <stddef.h>

#include "isa/diag.h"
#include "isa/types.h"

/* A generic address is a window's base plus an address in that space; outside the windows it is a global one. */
#define SHARED_WINDOW ((uint64_t)0x1101 << 32)
#define LOCAL_WINDOW ((uint64_t)0x1102 << 32)
#define PARAM_WINDOW ((uint64_t)0x1103 << 32)
#define FUNCTION_WINDOW ((uint64_t)0x1104 << 32)
enum { FUNCTION_SPACING = 16 };

/* Constants lie below 4 GiB, since 32-bit registers may address them. */
#define CONSTANT_BASE ((uint64_t)0x4 << 28)
#define CONSTANT_END ((uint64_t)0xf << 28)
#define GLOBAL_BASE ((uint64_t)0x2000 << 32)
#define GLOBAL_END ((uint64_t)0x5000 << 32)

struct allocation {
    uint64_t address, size;
    uint64_t physical; /* where the timing model sees it: packed, as a driver would */
    char *host, *to_free;
    char *name; /* may be NULL */
    bool is_constant, is_variable, is_host_visible;
};

/* Told of what the host does to memory. Any function may be NULL. */
struct memory_listener {
    void *context;
    void (*allocated)(void *context, const struct allocation *allocation);
    void (*freed)(void *context, const struct allocation *allocation);
    void (*written)(void *context, uint64_t address, uint64_t size);
    void (*copied)(void *context, uint64_t to, uint64_t from, uint64_t size);
};

#define TELL_LISTENER(memory, event, ...)                            \
    do {                                                             \
        const struct memory_listener *listener = (memory)->listener; \
        if (listener && listener->event)                             \
            listener->event(listener->context, __VA_ARGS__);         \
    } while (0)

struct memory {
    const struct memory_listener *listener; /* may be NULL */
    struct allocation **allocations;        /* by address */
    size_t count, capacity;
    size_t vacated; /* places before the first allocation, so that freeing the oldest moves no others */
    uint64_t used, limit;
    uint64_t next_global, next_constant, next_physical;
};

void memory_init(struct memory *memory, uint64_t limit);
void memory_release(struct memory *memory);

/* Takes `size`, `name` (copied) and the flags from the request; with is_host_visible also `host`, if the memory is the
 * caller's. NULL on failure; valid until it is freed. */
const struct allocation *memory_alloc(struct memory *memory, struct allocation request, struct diag *diag);
void memory_free(struct memory *memory, const struct allocation *allocation);

/* The allocation that holds the address, or NULL. */
const struct allocation *memory_find(const struct memory *memory, uint64_t address);

/* Appends a phrase such as "16 bytes past the end of buffer 'x' (4096 bytes at 0x200000000000)". */
void memory_describe(const struct memory *memory, uint64_t address, struct diag *diag);

/* Whether only the device could own the address. */
static inline bool is_device_address(uint64_t address)
{
    return address >= GLOBAL_BASE && address < GLOBAL_END;
}

static inline uint64_t window_of(enum space space)
{
    return space == SPACE_SHARED  ? SHARED_WINDOW
           : space == SPACE_LOCAL ? LOCAL_WINDOW
           : space == SPACE_PARAM ? PARAM_WINDOW
                                  : 0;
}

static inline enum space space_of_generic(uint64_t address)
{
    switch (address >> 32) {
    case SHARED_WINDOW >> 32: return SPACE_SHARED;
    case LOCAL_WINDOW >> 32: return SPACE_LOCAL;
    case PARAM_WINDOW >> 32: return SPACE_PARAM;
    default: return address >= CONSTANT_BASE && address < CONSTANT_END ? SPACE_CONST : SPACE_GLOBAL;
    }
}

#endif
