/* Matrices between memory and registers: ldmatrix, stmatrix and movmatrix, and wmma's loads and stores. */
#include <string.h>

#include "sim/exec/tensor/tensor.h"

enum { MAX_TILES = 4, MAX_REGISTERS = 8, MAX_PIECES = 16 };

void transpose_words(uint32_t words[LANES])
{
    uint16_t from[TILE_LINES][TILE_LINES], to[TILE_LINES][TILE_LINES];
    memcpy(from, words, sizeof from);
    for (uint32_t line = 0; line < TILE_LINES; line++)
        for (uint32_t i = 0; i < TILE_LINES; i++)
            to[line][i] = from[i][line];
    memcpy(words, to, sizeof to);
}

static const struct fragment *moved_by(const struct op *op)
{
    return &op->instruction->matrix->parts[MATRIX_D];
}

bool transpose_tile(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    if (!require_whole_warp(lanes, op, mask))
        return false;
    transpose_words(memmove(register_words(lanes, op, 0), register_words(lanes, op, 1), LANES * sizeof(uint32_t)));
    return true;
}

/* The lanes whose addresses name rows. */
static uint32_t row_lanes(const struct op *op)
{
    return (uint32_t)low_bits(TILE_LINES * moved_by(op)->tiles);
}

static bool move_rows(struct lanes *lanes, const struct op *op, uint32_t mask, uint32_t tiles[][LANES], bool stores)
{
    FOR_EACH_BIT (lane, mask & row_lanes(op)) {
        struct address at = lane_address(lanes, op, lane);
        if (at.space != SPACE_SHARED)
            return report_fault(lanes, op, lane, DIAG_BAD_ADDRESS, "this instruction works on shared memory, not %s",
                                space_names[at.space]);
        char *host = locate_range(lanes, op, lane, at, ROW_BYTES, ROW_BYTES, stores);
        char *row = (char *)tiles + lane * ROW_BYTES;
        if (!host)
            return false;
        memcpy(stores ? host : row, stores ? row : host, ROW_BYTES);
    }
    return true;
}

bool load_tiles(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    uint32_t tiles[MAX_TILES][LANES] = {0};
    if (!require_whole_warp(lanes, op, mask) || !move_rows(lanes, op, mask, tiles, false))
        return false;
    for (uint32_t t = 0; t < moved_by(op)->tiles; t++) {
        if (moved_by(op)->is_transposed)
            transpose_words(tiles[t]);
        memcpy(register_words(lanes, op, t), tiles[t], sizeof tiles[t]);
    }
    return true;
}

bool store_tiles(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    uint32_t tiles[MAX_TILES][LANES];
    for (uint32_t t = 0; t < moved_by(op)->tiles; t++) {
        memcpy(tiles[t], register_words(lanes, op, moved_by(op)->first + t), sizeof tiles[t]);
        if (moved_by(op)->is_transposed)
            transpose_words(tiles[t]);
    }
    lanes->warp->wrote = true;
    return require_whole_warp(lanes, op, mask) && move_rows(lanes, op, mask, tiles, true);
}

void describe_tiles(struct access_list *list, const struct op *op, lanemask enabled)
{
    struct access *access = add_access(list, kind_of(op->instruction), ROW_BYTES);
    FOR_EACH_BIT (lane, enabled & (row_lanes(op) | (lanemask)row_lanes(op) << LANES))
        access_at(access, lane, lane_address(&list->warp->halves[lane / LANES], op, lane % LANES));
}

/* In memory a matrix is rows, a stride apart. Every lane moves the same pieces, counted from its own corner. */
struct offset {
    uint32_t rows, bytes;
};

struct pieces {
    struct offset offsets[MAX_PIECES]; /* the last is the farthest */
    uint32_t count, bytes;
    uint32_t rows_per_run; /* 0 if a lane's run lies along a row */
    bool turns_tiles;      /* in the registers */
};

static struct pieces pieces_of(const struct op *op)
{
    const struct fragment *fragment = moved_by(op);
    uint32_t bits = type_bits(fragment->type);
    struct pieces pieces = {.bytes = access_bytes(op->instruction),
                            .turns_tiles = fragment->is_transposed && bits == 16,
                            .rows_per_run = fragment->is_transposed && bits != 16 ? fragment->run : 0};
    for (uint32_t t = 0; t < fragment->tiles; t++) {
        struct tile_position tile = tile_position(fragment, t);
        uint32_t along = tile.run * fragment->run;
        for (uint32_t i = 0; i < max_u64(pieces.rows_per_run, 1); i++)
            pieces.offsets[pieces.count++] = fragment->is_transposed ? (struct offset){along + i, tile.line * bits / 8}
                                                                     : (struct offset){tile.line, along * bits / 8};
    }
    return pieces;
}

static inline struct offset lane_offset(const struct pieces *pieces, uint32_t lane)
{
    uint32_t line = lane / RUNS_PER_LINE, run = lane % RUNS_PER_LINE;
    return pieces->rows_per_run ? (struct offset){run * pieces->rows_per_run, line * pieces->bytes}
                                : (struct offset){line, run * pieces->bytes};
}

static inline uint64_t distance(struct offset offset, int64_t stride)
{
    return (uint64_t)stride * offset.rows + offset.bytes;
}

struct corner {
    struct address at;
    int64_t stride; /* bytes */
};

static struct corner corner_of(const struct lanes *lanes, const struct op *op, const struct pieces *pieces,
                               uint32_t lane)
{
    int64_t stride = (int32_t)read_lane(lanes, op_places(op)[op->instruction->operand_count - 1], lane);
    struct corner corner = {lane_address(lanes, op, lane), stride * type_bits(moved_by(op)->type) / 8};
    corner.at.offset += distance(lane_offset(pieces, lane), corner.stride);
    return corner;
}

static struct address piece_address(struct corner corner, struct offset offset)
{
    uint64_t address = corner.at.offset + distance(offset, corner.stride);
    return (struct address){corner.at.space, corner.at.space == SPACE_SHARED ? (uint32_t)address : address};
}

/* A lane's pieces, one after the other, are its registers. */
typedef uint32_t lane_words[LANES][MAX_REGISTERS];

static bool move_with_checks(struct lanes *lanes, const struct op *op, uint32_t mask, const struct pieces *pieces,
                             lane_words words)
{
    bool stores = kind_of(op->instruction) == KIND_STORE;
    uint32_t bytes = pieces->bytes;
    FOR_EACH_BIT (lane, mask) {
        struct corner corner = corner_of(lanes, op, pieces, lane);
        if (corner.at.space == SPACE_LOCAL)
            return report_fault(lanes, op, lane, DIAG_BAD_ADDRESS, "wmma works on global and shared memory, not local");
        for (uint32_t i = 0; i < pieces->count; i++) {
            char *host = locate_range(lanes, op, lane, piece_address(corner, pieces->offsets[i]), bytes, bytes, stores);
            char *own = (char *)words[lane] + i * bytes;
            if (!host)
                return false;
            memcpy(stores ? host : own, stores ? own : host, bytes);
        }
    }
    return true;
}

static bool is_uniform(const struct lanes *lanes, struct place place)
{
    size_t size = place.class == SLOT_64 ? sizeof(uint64_t) : sizeof(uint32_t);
    return !memcmp(place_data(lanes, place), (char *)place_data(lanes, place) + size, (LANES - 1) * size);
}

/* The usual case needs one check: the lanes agree on a matrix that is aligned and in bounds. Otherwise NULL. */
static char *find_matrix(const struct lanes *lanes, const struct op *op, const struct pieces *pieces,
                         struct corner first)
{
    const struct instruction *instruction = op->instruction;
    if (!is_uniform(lanes, op_places(op)[instruction->result_count]) ||
        !is_uniform(lanes, op_places(op)[instruction->operand_count - 1]) || first.at.space == SPACE_LOCAL ||
        first.stride < 0 || (first.at.offset | (uint64_t)first.stride) & (pieces->bytes - 1))
        return NULL;
    uint64_t span = distance(lane_offset(pieces, LANES - 1), first.stride) +
                    distance(pieces->offsets[pieces->count - 1], first.stride) + pieces->bytes;
    return find_range(lanes, 0, first.at, span, kind_of(instruction) == KIND_STORE);
}

ALWAYS_INLINE void move_freely(char *matrix, int64_t stride, const struct pieces *pieces, lane_words words,
                               uint32_t bytes, bool stores)
{
    for (uint32_t lane = 0; lane < LANES; lane++) {
        char *corner = matrix + distance(lane_offset(pieces, lane), stride);
        for (uint32_t i = 0; i < pieces->count; i++) {
            char *host = corner + distance(pieces->offsets[i], stride), *own = (char *)words[lane] + i * bytes;
            memcpy(stores ? host : own, stores ? own : host, bytes);
        }
    }
}

/* Loads of words, which is what f16 factors take, get a loop of their own. */
static bool move_pieces(struct lanes *lanes, const struct op *op, uint32_t mask, const struct pieces *pieces,
                        lane_words words)
{
    bool stores = kind_of(op->instruction) == KIND_STORE;
    struct corner first = corner_of(lanes, op, pieces, 0);
    char *matrix = mask == ALL_LANES ? find_matrix(lanes, op, pieces, first) : NULL;
    if (!matrix)
        return require_whole_warp(lanes, op, mask) && move_with_checks(lanes, op, mask, pieces, words);
    if (pieces->bytes == sizeof(uint32_t) && !stores)
        move_freely(matrix, first.stride, pieces, words, sizeof(uint32_t), false);
    else
        move_freely(matrix, first.stride, pieces, words, pieces->bytes, stores);
    return true;
}

bool load_fragment(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const struct fragment *fragment = moved_by(op);
    struct pieces pieces = pieces_of(op);
    uint32_t width = register_bytes_of(fragment) / 4, distinct = distinct_registers(fragment);
    lane_words words = {0};
    if (!move_pieces(lanes, op, mask, &pieces, words))
        return false;
    for (uint32_t r = 0; r < fragment->registers; r++) {
        uint32_t *to = register_words(lanes, op, r), first = r % distinct * width;
        for (uint32_t w = 0; w < width; w++)
            for (uint32_t lane = 0; lane < LANES; lane++)
                to[lane * width + w] = words[lane][first + w];
        if (pieces.turns_tiles)
            transpose_words(to);
    }
    return true;
}

bool store_fragment(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const struct fragment *fragment = moved_by(op);
    struct pieces pieces = pieces_of(op);
    uint32_t width = register_bytes_of(fragment) / 4;
    lane_words words;
    for (uint32_t r = 0; r < fragment->registers; r++) {
        uint32_t from[2 * LANES];
        memcpy(from, register_words(lanes, op, fragment->first + r), width * LANES * sizeof *from);
        if (pieces.turns_tiles)
            transpose_words(from);
        for (uint32_t w = 0; w < width; w++)
            for (uint32_t lane = 0; lane < LANES; lane++)
                words[lane][r * width + w] = from[lane * width + w];
    }
    lanes->warp->wrote = true;
    return move_pieces(lanes, op, mask, &pieces, words);
}

void describe_fragment(struct access_list *list, const struct op *op, lanemask enabled)
{
    struct pieces pieces = pieces_of(op);
    struct corner corners[MAX_WARP_SIZE];
    FOR_EACH_BIT (lane, enabled)
        corners[lane] = corner_of(&list->warp->halves[lane / LANES], op, &pieces, lane % LANES);
    for (uint32_t i = 0; i < pieces.count; i++) {
        struct access *access = add_access(list, kind_of(op->instruction), pieces.bytes);
        FOR_EACH_BIT (lane, enabled)
            access_at(access, lane, piece_address(corners[lane], pieces.offsets[i]));
    }
}
