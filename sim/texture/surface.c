/* suld, sust and sured, one lane at a time. */
#include <string.h>

#include "isa/arith/evaluate.h"
#include "sim/exec/fault.h"
#include "sim/texture/instructions.h"
#include "sim/texture/texel.h"

enum { BYTE, ROW, DEPTH, LAYER, COORDINATES };

/* Where a lane asks to go, and how far it may. */
struct aim {
    int64_t at[COORDINATES], last[COORDINATES];
    uint32_t bytes;
};

static bool counts_texels(const struct instruction *instruction)
{
    return modifier_of(instruction, GROUP_MODE) == MOD_p;
}

uint32_t surface_access_bytes(const struct instruction *instruction, const struct image *image)
{
    return instruction->op == OP_sust && counts_texels(instruction) ? image->layout.texel_bytes
                                                                    : access_bytes(instruction);
}

static struct aim take_aim(const struct lanes *lanes, const struct op *op, uint32_t lane, const struct image *image)
{
    const struct image_layout *layout = &image->layout;
    struct aim aim = {.bytes = surface_access_bytes(op->instruction, image)};
    for (uint32_t axis = 0; axis < AXES; axis++) {
        aim.at[axis] = (int32_t)read_image_source(lanes, op, IMAGE_POSITION + axis, lane);
        aim.last[axis] = (int64_t)layout->size[axis] - 1;
    }
    aim.at[BYTE] *= counts_texels(op->instruction) ? aim.bytes : 1;
    aim.last[BYTE] = ((int64_t)layout->size[0] * layout->texel_bytes - aim.bytes) & -(int64_t)aim.bytes;
    aim.at[LAYER] = (uint16_t)read_image_source(lanes, op, IMAGE_LAYER, lane);
    aim.last[LAYER] = (int64_t)layout->slices - 1;
    return aim;
}

static uint64_t offset_of(struct aim aim, const struct instruction *instruction, const struct image *image)
{
    uint32_t axes = geometry_axes(modifier_of(instruction, GROUP_GEOMETRY));
    if (axes > image->axes || (axes == 1 && image->axes > 1))
        return NO_TEXEL;
    for (uint32_t i = 0; i < COORDINATES; i++) {
        if (modifier_of(instruction, GROUP_LIMIT) == MOD_clamp)
            aim.at[i] = clamp_i64(aim.at[i], 0, aim.last[i]);
        if (aim.at[i] < 0 || aim.at[i] > aim.last[i])
            return NO_TEXEL;
    }
    return texel_offset(&image->layout, 0, aim.at[ROW], aim.at[DEPTH] + aim.at[LAYER]) + aim.at[BYTE];
}

uint64_t surface_texel(const struct lanes *lanes, const struct op *op, uint32_t lane, const struct image *image)
{
    struct aim aim = take_aim(lanes, op, lane, image);
    return aim.at[BYTE] & (aim.bytes - 1) ? NO_TEXEL : offset_of(aim, op->instruction, image);
}

static bool report_miss(const struct lanes *lanes, const struct op *op, uint32_t lane, const struct aim *aim,
                        const struct image *image, bool is_misaligned)
{
    const struct image_layout *layout = &image->layout;
    return report_fault(lanes, op, lane, is_misaligned ? DIAG_MISALIGNED : DIAG_BAD_ADDRESS,
                        "%s surface access of %u bytes at byte %lld of row %lld, slice %lld; the surface has %u slices "
                        "of %u rows of %u "
                        "bytes, and x counts bytes",
                        is_misaligned ? "misaligned" : "out-of-bounds", aim->bytes, (long long)aim->at[BYTE],
                        (long long)aim->at[ROW], (long long)aim->at[DEPTH] + aim->at[LAYER],
                        layout->size[2] * layout->slices, layout->size[1], layout->size[0] * layout->texel_bytes);
}

/* Without `host`, the values are 0. */
static void load(struct lanes *lanes, const struct op *op, uint32_t lane, const char *host)
{
    size_t bytes = type_bytes(op->instruction->type);
    for (uint32_t i = 0; i < op->instruction->elements; i++) {
        uint64_t value = 0;
        if (host)
            memcpy(&value, host + i * bytes, bytes);
        write_lane(lanes, op_places(op)[i], lane, value);
    }
}

static void store(const struct lanes *lanes, const struct op *op, uint32_t lane, const struct image *image, char *host)
{
    const struct instruction *instruction = op->instruction;
    size_t bytes = type_bytes(instruction->type);
    for (uint32_t i = 0; i < (counts_texels(instruction) ? image->channels : instruction->elements); i++) {
        uint64_t value = i < instruction->elements ? read_lane(lanes, image_source(op, IMAGE_VALUES + i), lane) : 0;
        if (counts_texels(instruction))
            texel_store(image, host, i, (uint32_t)value);
        else
            memcpy(host + i * bytes, &value, bytes);
    }
}

static void reduce(const struct lanes *lanes, const struct op *op, uint32_t lane, const struct image *image, void *host)
{
    enum type type = op->instruction->type;
    enum modifier operation = modifier_of(op->instruction, GROUP_OPERATION);
    bool wide = type_bits(type) == 64, done = false;
    uint64_t value = read_lane(lanes, image_source(op, IMAGE_VALUES), lane) & low_bits(type_bits(type));
    if (counts_texels(op->instruction) && type_is_signed(image->type))
        type = wide ? TYPE_s64 : TYPE_s32;
    while (!done) {
        uint64_t old = wide ? __atomic_load_n((uint64_t *)host, __ATOMIC_ACQUIRE)
                            : __atomic_load_n((uint32_t *)host, __ATOMIC_ACQUIRE);
        uint64_t combined = combine_integers(operation, type, old, value);
        done = wide ? __sync_bool_compare_and_swap((uint64_t *)host, old, combined)
                    : __sync_bool_compare_and_swap((uint32_t *)host, (uint32_t)old, (uint32_t)combined);
    }
}

static bool access_surface(struct lanes *lanes, const struct op *op, uint32_t lane, const struct opened_image *opened)
{
    const struct instruction *instruction = op->instruction;
    const struct image *image = &opened->image;
    struct aim aim = take_aim(lanes, op, lane, image);
    uint64_t offset = offset_of(aim, instruction, image);
    bool is_misaligned = aim.at[BYTE] & (aim.bytes - 1);
    if (is_misaligned || (offset == NO_TEXEL && !modifier_of(instruction, GROUP_LIMIT)))
        return report_miss(lanes, op, lane, &aim, image, is_misaligned);
    char *host = offset == NO_TEXEL ? NULL : locate_texel(lanes, op, lane, opened, offset, aim.bytes);
    if (!host && offset != NO_TEXEL)
        return false;
    if (instruction->op == OP_suld) {
        load(lanes, op, lane, host);
    } else if (host) {
        lanes->warp->wrote = true;
        if (instruction->op == OP_sust)
            store(lanes, op, lane, image, host);
        else
            reduce(lanes, op, lane, image, host);
    }
    return true;
}

bool surface_by_lane(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    return run_on_images(lanes, op, mask, access_surface);
}
