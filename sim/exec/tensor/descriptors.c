/* Where wgmma finds a factor in shared memory. A matrix there is made of cores, each 8 rows of 16 bytes; a core's rows
 * are 8 lines, or 8 values of k if the matrix is transposed. */
#include <string.h>

#include "sim/exec/tensor/tensor.h"

enum { FIELD_MASK = 0x3fff, ADDRESS_MASK = 0x3ffff, PATTERN_ROW_BYTES = 128 };

struct descriptor {
    uint32_t start, leading, stride; /* bytes */
    uint32_t base;                   /* the row of the swizzle pattern that it starts from */
    uint32_t cores_abreast;          /* whose rows are interleaved and swizzled; 1 without swizzling */
    bool is_transposed;
};

static struct descriptor read_descriptor(const struct lanes *lanes, const struct op *op, const struct fragment *factor)
{
    static const uint32_t cores_by_mode[] = {1, 8, 4, 2};
    uint64_t bits = read_lane(lanes, op_places(op)[factor->first], 0);
    return (struct descriptor){.start = (bits & FIELD_MASK) * ROW_BYTES,
                               .leading = (bits >> 16 & FIELD_MASK) * ROW_BYTES,
                               .stride = (bits >> 32 & FIELD_MASK) * ROW_BYTES,
                               .base = bits >> 49 & 7,
                               .cores_abreast = cores_by_mode[bits >> 62],
                               .is_transposed = factor->is_transposed};
}

/* Of a row of the core that is `down` cores down the lines and `along` cores along K. */
static struct address row_address(const struct descriptor *matrix, uint32_t down, uint32_t along, uint32_t row)
{
    uint32_t abreast = matrix->cores_abreast;
    bool swaps = matrix->is_transposed && abreast > 1;
    uint32_t near = swaps ? down : along, far = swaps ? along : down;
    uint32_t address = matrix->start + far * matrix->stride + (near >> lowest_bit(abreast)) * matrix->leading +
                       (row * abreast + (near & (abreast - 1))) * ROW_BYTES;
    address ^= ((address / PATTERN_ROW_BYTES - matrix->base) & (abreast - 1)) * ROW_BYTES;
    return (struct address){SPACE_SHARED, address & ADDRESS_MASK};
}

static uint32_t rank_in_warpgroup(const struct lanes *lanes)
{
    return (lanes->warp->index * lanes->warp->half_count + lanes->first_lane / LANES) % WARPGROUP_WARPS;
}

/* Each warp has its own 16 lines of A, and all of B. */
static uint32_t first_core(const struct lanes *lanes, const struct fragment *factor)
{
    return factor->lines_are_columns ? 0 : rank_in_warpgroup(lanes) * PRODUCT_ROWS / TILE_LINES;
}

static uint32_t cores_along(const struct fragment *factor)
{
    return factor->length * type_bits(factor->type) / (8 * ROW_BYTES);
}

bool read_described_tile(struct lanes *lanes, const struct op *op, const struct fragment *factor, uint32_t first_line,
                         uint32_t *words, uint32_t pitch)
{
    struct descriptor matrix = read_descriptor(lanes, op, factor);
    uint32_t down = first_core(lanes, factor) + first_line / TILE_LINES;
    for (uint32_t along = 0; along < cores_along(factor); along++) {
        uint32_t core[LANES];
        for (uint32_t row = 0; row < TILE_LINES; row++) {
            char *host =
                locate_range(lanes, op, 0, row_address(&matrix, down, along, row), ROW_BYTES, ROW_BYTES, false);
            if (!host)
                return false;
            memcpy(core + row * RUNS_PER_LINE, host, ROW_BYTES);
        }
        if (matrix.is_transposed)
            transpose_words(core);
        for (uint32_t i = 0; i < LANES; i++)
            words[(along * RUNS_PER_LINE + i % RUNS_PER_LINE) * pitch + i / RUNS_PER_LINE] = core[i];
    }
    return true;
}

/* Each lane is shown with one row, so an access is four cores. */
static void describe_factor(struct access_list *list, const struct op *op, const struct fragment *factor,
                            lanemask enabled)
{
    uint32_t along = cores_along(factor), cores = factor->lines / TILE_LINES * along;
    for (uint32_t first = 0; first < cores; first += LANES / TILE_LINES) {
        struct access *access = add_access(list, KIND_LOAD, ROW_BYTES);
        for (uint32_t half = 0; half < list->warp->half_count; half++) {
            const struct lanes *lanes = &list->warp->halves[half];
            struct descriptor matrix = read_descriptor(lanes, op, factor);
            FOR_EACH_BIT (lane, half_of(enabled, half) & low_bits((cores - first) * TILE_LINES)) {
                uint32_t core = first + lane / TILE_LINES;
                access_at(
                    access, lanes->first_lane + lane,
                    row_address(&matrix, first_core(lanes, factor) + core / along, core % along, lane % TILE_LINES));
            }
        }
        uint32_t server = first / (LANES / TILE_LINES) * list->warp->half_count % WARPGROUP_WARPS;
        access->is_served_elsewhere = factor->lines_are_columns && server != rank_in_warpgroup(list->warp->halves);
    }
}

void describe_warpgroup_product(struct access_list *list, const struct op *op, lanemask enabled)
{
    for (enum matrix_role role = MATRIX_A; role <= MATRIX_B; role++)
        if (op->instruction->matrix->parts[role].is_descriptor)
            describe_factor(list, op, &op->instruction->matrix->parts[role], enabled);
}
