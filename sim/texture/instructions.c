#include "sim/texture/instructions.h"

#include <inttypes.h>
#include <string.h>

#include "sim/exec/fault.h"

static handler *const vector_fetches[BACKEND_COUNT] = {
    [BACKEND_PORTABLE] = fetch_portable,
#ifdef __x86_64__
    [BACKEND_AVX2] = fetch_avx2,
    [BACKEND_AVX512] = fetch_avx512,
#endif
};

static bool is_plain_fetch(const struct op *op)
{
    const struct instruction *instruction = op->instruction;
    enum modifier geometry = modifier_of(instruction, GROUP_GEOMETRY);
    if (instruction->op != OP_tex || instruction->type == TYPE_f16 || modifier_of(instruction, GROUP_MODE))
        return false;
    for (uint32_t axis = 0; axis < AXES; axis++) {
        const struct operand *offset = source_of(instruction, IMAGE_OFFSETS + axis);
        if (offset->kind != OPERAND_IMMEDIATE || offset->value ||
            image_source(op, IMAGE_POSITION + axis).class != SLOT_32)
            return false;
    }
    for (uint32_t channel = 0; channel < CHANNELS; channel++)
        if (op_places(op)[channel].class != SLOT_32)
            return false;
    return geometry == MOD_1d || (geometry == MOD_2d && instruction->second_type == TYPE_f32);
}

handler *choose_image_handler(const struct op *op, enum vector_backend backend)
{
    if (is_fetch(op->instruction))
        return is_plain_fetch(op) ? vector_fetches[backend] : fetch_by_lane;
    return is_image_query(op->instruction) ? query_by_lane : surface_by_lane;
}

static bool wants_texture(const struct op *op)
{
    return is_fetch(op->instruction) || op->instruction->op == OP_txq;
}

bool open_image(const struct lanes *lanes, const struct op *op, uint64_t handle, struct opened_image *opened)
{
    const struct block *block = lanes->warp->block;
    const struct allocation *holder = find_allocation(block, handle);
    if (!holder || handle - holder->address + sizeof opened->image > holder->size)
        return false;
    memcpy(&opened->image, holder->host + (handle - holder->address), sizeof opened->image);
    if (opened->image.tag != (wants_texture(op) ? TEXTURE_TAG : SURFACE_TAG) || !image_is_sound(&opened->image))
        return false;
    holder = find_allocation(block, opened->image.address);
    opened->handle = handle;
    opened->host = holder ? holder->host + (opened->image.address - holder->address) : NULL;
    opened->bytes = holder ? holder->size - (opened->image.address - holder->address) : 0;
    return true;
}

/* Lanes nearly always agree, so `opened` is kept from one to the next. Its handle starts as 0, which names nothing. */
static bool open_lane_image(const struct lanes *lanes, const struct op *op, uint32_t lane, struct opened_image *opened)
{
    uint64_t handle = read_lane(lanes, image_source(op, IMAGE_HANDLE), lane);
    if (handle && handle == opened->handle)
        return true;
    opened->handle = 0;
    return open_image(lanes, op, handle, opened);
}

bool run_on_images(struct lanes *lanes, const struct op *op, uint32_t mask, image_lane_handler *run)
{
    struct opened_image opened = {.handle = 0};
    FOR_EACH_BIT (lane, mask) {
        if (!open_lane_image(lanes, op, lane, &opened))
            return report_fault(lanes, op, lane, DIAG_BAD_ADDRESS,
                                "0x%" PRIx64 " is no %s object: it was never created as one, or has been destroyed",
                                read_lane(lanes, image_source(op, IMAGE_HANDLE), lane),
                                wants_texture(op) ? "texture" : "surface");
        if (!run(lanes, op, lane, &opened))
            return false;
    }
    return true;
}

static bool is_allocated(const struct opened_image *opened, uint64_t offset, uint32_t bytes)
{
    return offset < opened->bytes && bytes <= opened->bytes - offset;
}

char *locate_texel(const struct lanes *lanes, const struct op *op, uint32_t lane, const struct opened_image *opened,
                   uint64_t offset, uint32_t bytes)
{
    if (is_allocated(opened, offset, bytes))
        return opened->host + offset;
    report_bad_access(lanes, op, lane, (struct address){SPACE_GLOBAL, opened->image.address + offset}, bytes,
                      kind_of(op->instruction) != KIND_LOAD, false);
    return NULL;
}

/* Returns whether the lane reaches any memory. */
static bool observe_lane(const struct lanes *lanes, const struct op *op, uint32_t lane,
                         const struct opened_image *opened, uint64_t *address, uint32_t *narrowest)
{
    const struct image *image = &opened->image;
    if (is_image_query(op->instruction)) {
        *address = opened->handle;
        *narrowest = access_bytes(op->instruction);
        return true;
    }
    bool fetches = is_fetch(op->instruction);
    uint64_t offset = (fetches ? fetched_texel : surface_texel)(lanes, op, lane, image);
    uint32_t bytes = fetches ? image->layout.texel_bytes : surface_access_bytes(op->instruction, image);
    *address = image->address;
    if (!is_allocated(opened, offset, bytes))
        return false;
    *address += offset;
    *narrowest = min_u64(*narrowest, bytes);
    return true;
}

void observe_image_access(const struct warp *warp, const struct op *op, lanemask enabled, struct access *access)
{
    struct opened_image opened = {.handle = 0};
    access->bytes = MAX_TEXEL_BYTES;
    FOR_EACH_BIT (lane, enabled) {
        const struct lanes *lanes = &warp->halves[lane / LANES];
        access->addresses[lane] = 0;
        if (open_lane_image(lanes, op, lane % LANES, &opened) &&
            observe_lane(lanes, op, lane % LANES, &opened, &access->addresses[lane], &access->bytes))
            access->in_space[SPACE_GLOBAL] |= bit(lane);
    }
}
