/* tex and tld4, one lane at a time. */
#include "isa/arith/float.h"
#include "sim/texture/instructions.h"
#include "sim/texture/sampling.h"
#include "sim/texture/texel.h"

static struct request read_request(const struct lanes *lanes, const struct op *op, uint32_t lane)
{
    const struct instruction *instruction = op->instruction;
    struct request request = {modifier_of(instruction, GROUP_GEOMETRY), modifier_of(instruction, GROUP_MODE),
                              instruction->op == OP_tld4, instruction->second_type == TYPE_s32,
                              .layer = read_image_source(lanes, op, IMAGE_LAYER, lane)};
    for (uint32_t axis = 0; axis < AXES; axis++) {
        request.position[axis] = read_image_source(lanes, op, IMAGE_POSITION + axis, lane);
        request.offsets[axis] = (int32_t)read_image_source(lanes, op, IMAGE_OFFSETS + axis, lane);
    }
    for (uint32_t i = IMAGE_DETAIL; i < source_count(instruction); i++)
        request.detail[i - IMAGE_DETAIL] = read_image_source(lanes, op, i, lane);
    /* A GPU is handed a lone offset whole, and takes its next bits for the offset along y. */
    if (request.geometry == MOD_1d)
        request.offsets[1] = request.offsets[0] >> OFFSET_BITS;
    return request;
}

/* Anticlockwise from the lower left, where rows count downward. */
static void gather(const struct image *image, enum modifier component, const struct footprint *footprint,
                   const char *const *texels, uint32_t values[CHANNELS])
{
    static const uint8_t order[QUAD] = {2, 3, 1, 0};
    uint32_t channel = component == MOD_r ? 0 : component == MOD_g ? 1 : component == MOD_b ? 2 : 3;
    for (uint32_t i = 0; channel < image->channels && i < QUAD; i++) {
        struct footprint alone = {.count = QUAD};
        alone.taps[order[i]] = (struct tap){0, WHOLE, footprint->taps[order[i]].is_missing, true};
        share_missing_weight(alone.taps);
        values[i] = filter_channel(image, &alone, texels, channel);
    }
}

static void write_values(struct lanes *lanes, const struct op *op, uint32_t lane, uint32_t values[CHANNELS])
{
    enum type type = op->instruction->type;
    uint32_t count = op->instruction->result_count - 1;
    for (uint32_t i = 0; type_info[type].element == TYPE_f16 && i < CHANNELS; i++)
        values[i] = float_round(TYPE_f16, float_decode(TYPE_f32, values[i]), ROUND_NEAREST_EVEN);
    for (size_t i = 0; i < count; i++)
        write_lane(lanes, op_places(op)[i], lane,
                   type == TYPE_f16x2 ? values[2 * i] | values[2 * i + 1] << 16 : values[i]);
    write_lane(lanes, op_places(op)[count], lane, true);
}

static bool fetch(struct lanes *lanes, const struct op *op, uint32_t lane, const struct opened_image *opened)
{
    const struct image *image = &opened->image;
    struct request request = read_request(lanes, op, lane);
    struct footprint footprint;
    const char *texels[MAX_TAPS];
    uint32_t values[CHANNELS] = {0};
    find_footprint(image, &request, &footprint);
    for (uint32_t i = 0; i < footprint.count; i++) {
        const struct tap *tap = &footprint.taps[i];
        bool is_read = tap->offset != BORDER_TEXEL && (tap->counts || request.gathers);
        texels[i] =
            is_read ? locate_texel(lanes, op, lane, opened, tap->offset, image->layout.texel_bytes) : image->border;
        if (!texels[i])
            return false;
    }
    if (footprint.count >= QUAD && request.gathers)
        gather(image, request.mode, &footprint, texels, values);
    else if (footprint.count)
        for (uint32_t channel = 0; channel < image->channels; channel++)
            values[channel] = filter_channel(image, &footprint, texels, channel);
    write_values(lanes, op, lane, values);
    return true;
}

bool fetch_by_lane(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    return run_on_images(lanes, op, mask, fetch);
}

uint64_t fetched_texel(const struct lanes *lanes, const struct op *op, uint32_t lane, const struct image *image)
{
    struct request request = read_request(lanes, op, lane);
    struct footprint footprint;
    struct tap heaviest = {.offset = NO_TEXEL};
    find_footprint(image, &request, &footprint);
    for (const struct tap *tap = footprint.taps; tap < footprint.taps + footprint.count; tap++)
        if (tap->offset != BORDER_TEXEL && tap->weight > heaviest.weight)
            heaviest = *tap;
    return heaviest.offset;
}
