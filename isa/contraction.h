/* contraction.h: the rewrites by which NVIDIA's assembler changes float results, above all the fusing of mul and add.
 * docs/contraction.md has the rules. Every instruction keeps its place, its text and its source line, and a product
 * is still computed, so that whoever watches its register sees it. */
#ifndef ISA_CONTRACTION_H
#define ISA_CONTRACTION_H

#include "isa/flow.h"

/* A rewritten copy with the same flow, or the function itself if there is nothing to rewrite. */
const struct function *contract(struct arena *arena, const struct module *module, const struct function *function,
                                const struct flow *flow);

#endif
