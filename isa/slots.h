/* slots.h: register allocation for the interpreter. Registers that are never live together share a slot,
 * which keeps a warp's state small enough for the host's cache. */
#ifndef ISA_SLOTS_H
#define ISA_SLOTS_H

#include "isa/liveness.h"

/* Lanes are laid out differently in each class, so a slot never changes its class. */
enum slot_class { SLOT_PREDICATE, SLOT_32, SLOT_64, SLOT_CLASSES };

struct slots {
    uint32_t *slot; /* by register, within its class */
    uint32_t count[SLOT_CLASSES];
    const struct lifetime *lifetimes;
};

static inline enum slot_class slot_class_of(enum type type)
{
    return type == TYPE_pred ? SLOT_PREDICATE : type_bits(type) == 64 ? SLOT_64 : SLOT_32;
}

struct slots slots_allocate(struct arena *arena, const struct function *function, const struct flow *flow);

/* Gives each register a slot of its own instead, so that it keeps its last value. */
void slots_separate(struct slots *slots, const struct function *function);

#endif
