/* handlers.h: choosing the function that runs an op. Private to sim/exec.
 * The vector ones are built from one source for each instruction set; everything else goes one lane at a time. */
#ifndef SIM_EXEC_HANDLERS_H
#define SIM_EXEC_HANDLERS_H

#include "sim/exec/warp.h"

/* Sets op->run for an instruction up to KIND_HINT whose places are decoded, and op->wrapped for a collective. */
void choose_handler(struct op *op, enum vector_backend backend);

/* The reference: evaluate() for each lane. */
handler evaluate_by_lane;

/* These return NULL if they have nothing for the op. An arithmetic handler rounds as the host is set to. */
typedef handler *handler_chooser(struct op *op);
handler_chooser choose_arithmetic_portable, choose_arithmetic_avx2, choose_arithmetic_avx512;
handler_chooser choose_approximate_portable, choose_approximate_avx2, choose_approximate_avx512;
handler_chooser choose_comparison_portable, choose_comparison_avx2, choose_comparison_avx512;
handler_chooser choose_access_portable, choose_access_avx2, choose_access_avx512;
handler_chooser choose_atomic_portable, choose_atomic_avx2, choose_atomic_avx512;
handler_chooser choose_collective_portable, choose_collective_avx2, choose_collective_avx512;
handler_chooser choose_product_portable, choose_product_avx2, choose_product_avx512;

#endif
