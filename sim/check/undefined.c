/* Undefined values going into memory and out of it. Shared and local memory keep each bit's state and its origin;
 * global memory only knows which bytes have been written, so nothing undefined but padding may be stored there. */
#include <string.h>

#include "sim/check/state.h"
#include "sim/exec/access.h"

enum { WIDEST_MEMBER = 16, SHORT_SPAN_WORDS = 256 };

void scratch_forget(struct scratch *scratch, size_t first, size_t words)
{
    memset(scratch->undefined + first, UINT8_MAX, words * sizeof *scratch->undefined);
    if (scratch->origins)
        memset(scratch->origins + first, 0, words * sizeof *scratch->origins);
}

/* Replaces the bits `within` a word. */
void scratch_put(struct checked_launch *launch, struct scratch *scratch, size_t word, uint32_t within,
                 struct doubt doubt)
{
    uint32_t kept = scratch->undefined[word] & ~within, added = (uint32_t)doubt.bits & within;
    scratch->undefined[word] = kept | added;
    if (added && doubt.origin.site && !scratch->origins)
        scratch->origins = ARENA_NEW(&launch->arena, struct origin, scratch->words);
    if (added && scratch->origins)
        scratch->origins[word] = doubt.origin;
}

struct doubt scratch_get(const struct scratch *scratch, size_t word)
{
    return (struct doubt){scratch->undefined[word], scratch->origins ? scratch->origins[word] : (struct origin){0}};
}

static struct scratch *scratch_of(const struct visit *visit, const struct touch *touch)
{
    return touch->space == SPACE_SHARED ? &visit->block->shared : &visit->warp->local;
}

static size_t word_of(const struct touch *touch, uint32_t lane, uint64_t address)
{
    return touch->space == SPACE_SHARED ? address / WORD_BYTES : address / WORD_BYTES * LANES + lane;
}

/* Of up to 8 aligned bytes. It has no origin if nothing has been stored there. */
static struct doubt read_doubt(const struct visit *visit, const struct touch *touch, uint32_t lane, uint64_t address,
                               uint32_t bytes)
{
    struct doubt doubt = {0};
    if (touch->buffer) {
        FOR_EACH_BIT (byte, ~buffer_written(touch->buffer, address - touch->base, bytes) & low_bits(bytes))
            doubt.bits |= (uint64_t)UINT8_MAX << 8 * byte;
        return doubt;
    }
    for (uint32_t at = 0; at < bytes; at += WORD_BYTES) {
        struct doubt word = scratch_get(scratch_of(visit, touch), word_of(touch, lane, address + at));
        if (!doubt.bits)
            doubt.origin = word.origin;
        doubt.bits |= (word.bits >> 8 * (address % WORD_BYTES) & low_bits(8 * bytes)) << 8 * at;
    }
    return doubt;
}

static void write_doubt(const struct visit *visit, const struct touch *touch, uint32_t lane, uint64_t address,
                        uint32_t bytes, struct doubt doubt)
{
    if (touch->buffer) {
        uint32_t written = UINT32_MAX;
        for (uint32_t byte = 0; doubt.bits && byte < bytes; byte++)
            written &= ~((uint32_t)((uint8_t)(doubt.bits >> 8 * byte) == UINT8_MAX) << byte);
        buffer_set_written(touch->buffer, address - touch->base, bytes, written);
        return;
    }
    uint32_t shift = 8 * (address % WORD_BYTES);
    for (uint32_t at = 0; at < bytes; at += WORD_BYTES, doubt.bits >>= 8 * WORD_BYTES)
        scratch_put(visit->launch, scratch_of(visit, touch), word_of(touch, lane, address + at),
                    (uint32_t)(low_bits(8 * bytes) << shift), (struct doubt){doubt.bits << shift, doubt.origin});
}

/* Whether the lanes are close together, and all between them is defined. */
static bool is_span_defined(const struct scratch *shared, const struct touch *touch)
{
    static const uint32_t zeros[SHORT_SPAN_WORDS];
    uint64_t first = touch->lowest / WORD_BYTES, end = divide_up(touch->highest + touch->bytes, WORD_BYTES);
    return end <= shared->words && end - first <= SHORT_SPAN_WORDS &&
           memcmp(shared->undefined + first, zeros, (end - first) * sizeof *zeros) == 0;
}

/* A quick look, which may include lanes whose undefined bytes only share a word with theirs. */
static uint32_t lanes_near_undefined(const struct visit *visit, const struct touch *touch)
{
    uint32_t lanes = 0;
    if (touch->buffer) {
        FOR_EACH_BIT (lane, touch->buffer->written ? touch->lanes : 0)
            if (buffer_written(touch->buffer, touch->addresses[lane] - touch->base, touch->bytes) !=
                low_bits(touch->bytes))
                lanes |= 1U << lane;
        return lanes;
    }
    const uint32_t *undefined = scratch_of(visit, touch)->undefined;
    if (touch->space == SPACE_SHARED && is_span_defined(&visit->block->shared, touch))
        return 0;
    for (uint32_t at = 0; at < touch->bytes; at += WORD_BYTES)
        FOR_EACH_BIT (lane, touch->lanes)
            lanes |= (uint32_t)(undefined[word_of(touch, lane, touch->addresses[lane] + at)] != 0) << lane;
    return lanes;
}

static bool has_defined_byte(const struct visit *visit, const struct touch *touch, uint32_t lane, uint64_t start,
                             uint64_t end)
{
    for (uint64_t address = start; address < end; address++)
        if (read_doubt(visit, touch, lane, address, 1).bits != UINT8_MAX)
            return true;
    return false;
}

/* Padding follows a member, and is loaded with it: by the same instruction or statement. Where a structure is copied
 * in bytes, or in words by a thread each, what shows it is a short gap that recurs from lane to lane. */
static bool looks_like_padding(const struct visit *visit, const struct touch *touch, uint32_t lane, uint32_t gaps)
{
    uint64_t address = touch->addresses[lane], span = visit->traits->copied_span;
    enum type type = visit->op->instruction->type;
    uint32_t first = lowest_bit(gaps), last = highest_bit(gaps);
    bool gaps_recur = count_bits(gaps & ~(gaps << 1)) > 1 && !type_is_float(type) &&
                      touch->addresses[last] - touch->addresses[first] == (last - first) * touch->bytes;
    if (type_bytes(type) < WORD_BYTES || gaps_recur)
        span = max_u64(span, address % WIDEST_MEMBER);
    return has_defined_byte(visit, touch, lane, address - min_u64(span, address - touch->base), address + touch->bytes);
}

static struct origin origin_of_read(const struct visit *visit, const struct touch *touch, uint32_t lane,
                                    uint64_t address)
{
    struct origin origin = {address, touch->site->id, .thread = thread_of(visit->warp, lane), .space = touch->space};
    if (touch->pointers.lanes & bit(lane)) {
        origin.array = touch->pointers.array;
        origin.address -= touch->pointers.frame_base + visit->launch->arrays.items[origin.array].start;
    }
    return origin;
}

static void load_doubts(const struct visit *visit, const struct touch *touch, uint32_t lane, uint32_t gaps)
{
    const struct instruction *instruction = visit->op->instruction;
    uint32_t bytes = type_bytes(instruction->type);
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        uint64_t address = touch->addresses[lane] + i * bytes;
        struct doubt doubt = read_doubt(visit, touch, lane, address, bytes);
        if (doubt.bits && !doubt.origin.site) {
            doubt.origin = origin_of_read(visit, touch, lane, address);
            doubt.origin.is_padding = looks_like_padding(visit, touch, lane, gaps);
        }
        if (type_is_signed(instruction->type))
            doubt.bits = (uint64_t)sign_extend(doubt.bits, 8 * bytes);
        marks_set_doubt(visit->launch, operand_marks(visit, i), lane, doubt);
    }
}

static struct pointers *stored_pointers(const struct visit *visit, const struct touch *touch, uint32_t lane,
                                        uint32_t at)
{
    return &visit->warp->local_pointers[(touch->addresses[lane] + at) / WORD_BYTES];
}

/* Lanes at one address are dealt with together. */
static uint32_t lanes_in_row(const struct touch *touch, uint32_t left)
{
    return touch->lowest == touch->highest ? left : left & -left;
}

static void track_load(const struct visit *visit, const struct touch *touch)
{
    const struct instruction *instruction = visit->op->instruction;
    uint32_t gaps = lanes_near_undefined(visit, touch), bytes = type_bytes(instruction->type);
    clear_results(visit, touch->lanes);
    FOR_EACH_BIT (lane, gaps)
        load_doubts(visit, touch, lane, gaps);
    for (uint32_t i = 0; touch->space == SPACE_LOCAL && bytes >= WORD_BYTES && i < instruction->result_count; i++)
        for (uint32_t left = touch->lanes; left; left &= ~lanes_in_row(touch, left))
            pointers_assign(&operand_marks(visit, i)->pointers,
                            *stored_pointers(visit, touch, lowest_bit(left), i * bytes), lanes_in_row(touch, left));
}

/* Setting one bit field writes the rest of its word back as it was. */
static bool may_be_published(struct origin origin, uint64_t address)
{
    return !origin.is_computed && (origin.is_padding || (origin.space == SPACE_GLOBAL && origin.address == address));
}

/* The usual case. */
static void define_lanes(const struct visit *visit, const struct touch *touch, uint32_t lanes, uint32_t skipped,
                         uint32_t bytes)
{
    if (touch->buffer) {
        FOR_EACH_BIT (lane, touch->buffer->written ? lanes : 0)
            buffer_set_written(touch->buffer, touch->addresses[lane] + skipped - touch->base, bytes, UINT32_MAX);
        return;
    }
    uint32_t *undefined = scratch_of(visit, touch)->undefined;
    for (uint32_t at = 0; at < bytes; at += WORD_BYTES) {
        FOR_EACH_BIT (lane, lanes) {
            uint64_t address = touch->addresses[lane] + skipped + at;
            undefined[word_of(touch, lane, address)] &= ~(uint32_t)(low_bits(8 * bytes) << 8 * (address % WORD_BYTES));
        }
    }
}

static void store_element(const struct visit *visit, const struct touch *touch, uint32_t element)
{
    const struct marks *marks = operand_marks(visit, 1 + element), none = {0};
    uint32_t bytes = type_bytes(visit->op->instruction->type), skipped = element * bytes;
    marks = marks ? marks : &none;
    define_lanes(visit, touch, touch->lanes & ~marks->doubtful, skipped, bytes);
    FOR_EACH_BIT (lane, touch->lanes & marks->doubtful) {
        uint64_t address = touch->addresses[lane] + skipped;
        struct doubt doubt = {marks->doubts[lane].bits & low_bits(8 * bytes), marks->doubts[lane].origin};
        if (doubt.bits && touch->buffer && !may_be_published(doubt.origin, address)) {
            report_doubt(visit, lane, doubt.origin, "is stored to global memory");
            doubt.bits = 0;
        }
        write_doubt(visit, touch, lane, address, bytes, doubt);
    }
    for (uint32_t left = touch->space == SPACE_LOCAL ? touch->lanes : 0; left; left &= ~lanes_in_row(touch, left))
        for (uint32_t at = 0; at < bytes; at += WORD_BYTES)
            pointers_assign(stored_pointers(visit, touch, lowest_bit(left), skipped + at),
                            at ? none.pointers : marks->pointers, lanes_in_row(touch, left));
}

/* An exchange whose result is dropped is a store. */
static void track_atomic(const struct visit *visit, const struct touch *touch)
{
    const struct instruction *instruction = visit->op->instruction;
    bool reads = visit->traits->observes || modifier_of(instruction, GROUP_OPERATION) != MOD_exch;
    uint32_t bytes = type_bytes(instruction->type), lanes = lanes_near_undefined(visit, touch);
    for (uint32_t i = instruction->result_count + 1; i < instruction->operand_count; i++)
        forbid_doubts(visit, operand_marks(visit, i), low_bits(8 * bytes), "is an operand of an atomic");
    for (uint32_t at = 0; at < touch->bytes; at += bytes) {
        FOR_EACH_BIT (lane, lanes) {
            uint64_t address = touch->addresses[lane] + at;
            struct doubt doubt = read_doubt(visit, touch, lane, address, bytes);
            if (reads && doubt.bits && doubt.origin.site)
                report_doubt(visit, lane, doubt.origin, "is read by an atomic");
            else if (reads && doubt.bits)
                report_doubt(visit, lane, origin_of_read(visit, touch, lane, address), NULL);
            write_doubt(visit, touch, lane, address, bytes, (struct doubt){0});
        }
    }
    clear_results(visit, touch->lanes);
}

/* An opaque access is followed only roughly: what a lane loads is undefined if its first and last bytes are. */
static void load_opaque(const struct visit *visit, const struct touch *touch, uint32_t lane)
{
    uint64_t address = touch->addresses[lane];
    struct doubt doubt = read_doubt(visit, touch, lane, address, 1);
    bool is_undefined = doubt.bits == UINT8_MAX && read_doubt(visit, touch, lane, address + touch->bytes - 1, 1).bits;
    if (is_undefined && !doubt.origin.site)
        doubt.origin = origin_of_read(visit, touch, lane, address);
    marks_set_doubt(visit->launch, touch->cargo, lane, (struct doubt){is_undefined ? UINT64_MAX : 0, doubt.origin});
}

static void store_opaque(const struct visit *visit, const struct touch *touch, uint32_t lane)
{
    bool is_doubtful = touch->kind == KIND_STORE && touch->cargo->doubtful & bit(lane);
    if (is_doubtful && touch->buffer)
        report_doubt(visit, lane, touch->cargo->doubts[lane].origin, "is stored to global memory");
    for (uint32_t at = 0; at < touch->bytes; at += WORD_BYTES)
        write_doubt(visit, touch, lane, touch->addresses[lane] + at, min_u64(WORD_BYTES, touch->bytes - at),
                    is_doubtful && !touch->buffer ? touch->cargo->doubts[lane] : (struct doubt){0});
}

void track_definedness(const struct visit *visit, const struct touch *touch)
{
    if (touch->space == SPACE_PARAM)
        clear_results(visit, touch->lanes);
    else if (touch->cargo)
        FOR_EACH_BIT (lane, touch->lanes)
            (touch->kind == KIND_LOAD ? load_opaque : store_opaque)(visit, touch, lane);
    else if (touch->kind == KIND_LOAD)
        track_load(visit, touch);
    else if (touch->kind == KIND_ATOMIC)
        track_atomic(visit, touch);
    else
        for (uint32_t i = 0; i < visit->op->instruction->elements; i++)
            store_element(visit, touch, i);
}

void define_bytes(const struct visit *visit, uint64_t address, uint32_t bytes)
{
    struct address at = resolve_generic(address);
    struct touch touch = {.space = at.space};
    uint32_t lane = lowest_bit(visit->lanes);
    if (at.space == SPACE_LOCAL) {
        frame_reserve(visit->launch, visit->warp, visit->frame);
        visit->warp->local_pointers[at.offset / WORD_BYTES].lanes &= ~visit->lanes;
    } else if (at.space == SPACE_GLOBAL) {
        touch.buffer = buffer_of(visit->launch, find_allocation(visit->block->block, address));
        touch.base = touch.buffer->address;
    }
    write_doubt(visit, &touch, lane, at.offset, bytes, (struct doubt){0});
}
