/* tensor.h: matrix instructions, asynchronous copies and mbarriers. Private to sim/exec.
 * Whatever is asynchronous is complete when its instruction ends, which is one of the orders that PTX allows. */
#ifndef SIM_EXEC_TENSOR_TENSOR_H
#define SIM_EXEC_TENSOR_TENSOR_H

#include "isa/matrix.h"
#include "sim/exec/access.h"
#include "sim/exec/fault.h"
#include "sim/exec/observer.h"

enum { PRODUCT_ROWS = 16, PRODUCT_COLUMNS = 8, MAX_LINE_WORDS = 16, ROW_BYTES = 16 };

/* What a tensor core does at once: 16 lines times 8, added to `sums`. Every array is by word and then by line, and a
 * word holds the elements that a register does. */
struct product {
    const struct instruction *instruction;
    const struct fragment *tall, *flat; /* A and B, or B and A */
    uint32_t tall_words[MAX_LINE_WORDS * PRODUCT_ROWS], flat_words[MAX_LINE_WORDS * PRODUCT_COLUMNS];
    uint32_t sums[PRODUCT_COLUMNS * PRODUCT_ROWS];
    uint64_t metadata[PRODUCT_ROWS];
};

/* Takes `sums` as C and leaves them as D. */
typedef void multiplier(struct product *product);

/* An observer's list of accesses while it is being made. */
struct access_list {
    struct access *first, *last;
    const struct warp *warp;
};

/* choose.c. The handler for an op of this folder that needs no vector code; otherwise NULL. */
handler *choose_tensor_handler(const struct op *op);
/* False, doing nothing, if the op makes just the one access that its address operand names. */
bool describe_tensor_accesses(const struct warp *warp, const struct op *op, lanemask enabled, struct access *access);
struct access *add_access(struct access_list *list, enum op_kind kind, uint32_t bytes);
/* Reports a fault unless all 32 lanes have come. */
bool require_whole_warp(const struct lanes *lanes, const struct op *op, uint32_t mask);

static inline void access_at(struct access *access, uint32_t lane, struct address at)
{
    access->addresses[lane] = at.offset;
    access->in_space[at.space] |= bit(lane);
}

static inline uint32_t *register_words(const struct lanes *lanes, const struct op *op, uint32_t operand)
{
    return place_data(lanes, op_places(op)[operand]);
}

typedef void access_describer(struct access_list *list, const struct op *op, lanemask enabled);

/* fragments.c */
handler load_tiles, store_tiles, transpose_tile, load_fragment, store_fragment;
access_describer describe_tiles, describe_fragment;
/* Turns 8 x 8 elements of 16 bits, a pair to each word. */
void transpose_words(uint32_t words[LANES]);

/* products.c */
bool execute_product(struct lanes *lanes, const struct op *op, uint32_t mask, multiplier *multiply);

/* scalar_products.c. The first rounds as the host is set to. */
handler multiply_doubles, multiply_in_quads;

/* descriptors.c. Reads a tile of a factor in shared memory into words[word * pitch + line]. */
bool read_described_tile(struct lanes *lanes, const struct op *op, const struct fragment *factor, uint32_t first_line,
                         uint32_t *words, uint32_t pitch);
access_describer describe_warpgroup_product;

/* copies.c */
handler copy_async, copy_in_bulk;
access_describer describe_copy;

/* mbarrier.c */
handler operate_on_mbarrier, read_pending_count;
bool mbarrier_complete_bytes(struct lanes *lanes, const struct op *op, uint32_t lane, struct address at,
                             uint32_t bytes);

#endif
