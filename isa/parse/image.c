/* Reads the operands of texture and surface instructions into the order that image.h gives. */
#include "isa/image.h"

#include "isa/parse/parser.h"

static void push_zeros(struct parser *p, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        push(p, (struct operand){OPERAND_IMMEDIATE, TYPE_b32, .index = 0});
}

static void parse_values(struct parser *p, const struct instruction *instruction, uint32_t rules)
{
    struct location at = p->token.at;
    uint32_t count = parse_vector(p, instruction->type, rules | MAY_BE_WIDER);
    if (count != instruction->elements)
        parse_fail(p, at, "this instruction moves %u values, but the operand has %u", instruction->elements, count);
}

/* A vector of `layers` indexes and then `axes` numbers, which may be padded to four. Leaves one number for each axis.
 */
static void parse_axes(struct parser *p, uint32_t layers, uint32_t axes, enum type type)
{
    struct location at = p->token.at;
    uint32_t first = p->operands.count, wanted = layers + axes, count = 0;
    if (layers && take_if(p, "{")) {
        do
            push(p, parse_value(p, count++ ? type : TYPE_b32, 0));
        while (count <= CHANNELS && take_if(p, ","));
        expect(p, "}");
    } else {
        count = parse_vector(p, layers ? TYPE_b32 : type, 0);
    }
    if (count != wanted && count != CHANNELS)
        parse_fail(p, at, "this geometry needs a vector of %u elements, but the operand has %u",
                   wanted == AXES ? CHANNELS : wanted, count);
    p->operands.count = first + wanted;
    push_zeros(p, AXES - axes);
}

/* "[handle]" for a query, or "[handle, {layer, x, y, z}]". */
static void parse_image(struct parser *p, const struct instruction *instruction)
{
    enum modifier geometry = modifier_of(instruction, GROUP_GEOMETRY);
    expect(p, "[");
    struct location at = p->token.at;
    struct operand handle = parse_value(p, TYPE_u64, 0);
    if (handle.kind != OPERAND_REGISTER)
        parse_fail(p, at, "a texture or surface is named by a 64-bit register that holds its object");
    push(p, handle);
    if (geometry) {
        expect(p, ",");
        push_zeros(p, !geometry_is_layered(geometry));
        parse_axes(p, geometry_is_layered(geometry), geometry_axes(geometry),
                   is_fetch(instruction) ? instruction->second_type : TYPE_s32);
    }
    expect(p, "]");
}

static void parse_detail(struct parser *p, const struct instruction *instruction, uint32_t axes)
{
    enum modifier mode = modifier_of(instruction, GROUP_MODE);
    if (mode == MOD_level) {
        expect(p, ",");
        push(p, parse_value(p, instruction->second_type, 0));
    }
    for (uint32_t i = 0; mode == MOD_grad && i < 2; i++) {
        expect(p, ",");
        parse_axes(p, 0, axes, TYPE_f32);
    }
}

static void parse_fetch_options(struct parser *p, const struct instruction *instruction)
{
    enum modifier geometry = modifier_of(instruction, GROUP_GEOMETRY);
    uint32_t offsets = p->operands.count;
    push_zeros(p, AXES);
    parse_detail(p, instruction, geometry_axes(geometry));
    bool more = take_if(p, ",");
    if (more && next_is(p, "{")) {
        if (geometry_is_cube(geometry))
            parse_fail(p, p->token.at, "a cubemap takes no offsets");
        parse_axes(p, 0, geometry_axes(geometry), TYPE_s32);
        p->operands.count -= AXES;
        for (uint32_t axis = 0; axis < AXES; axis++)
            p->operands.items[offsets + axis] = p->operands.items[p->operands.count + axis];
        more = take_if(p, ",");
    }
    if (more)
        parse_refuse(p, p->token.at, "comparing a texture with a depth is not supported");
}

static void parse_fetch(struct parser *p, struct instruction *instruction)
{
    if (geometry_is_cube(modifier_of(instruction, GROUP_GEOMETRY)) && instruction->second_type != TYPE_f32)
        parse_fail(p, p->token.at, "a cubemap needs .f32 coordinates");
    parse_values(p, instruction, IS_RESULT);
    push(p, take_if(p, "|") ? parse_value(p, TYPE_pred, IS_RESULT)
                            : (struct operand){OPERAND_NONE, TYPE_pred, .index = 0});
    instruction->result_count = p->operands.count;
    expect(p, ",");
    parse_image(p, instruction);
    parse_fetch_options(p, instruction);
    /* To the rest of the simulator it is a read-only load, of a texel whose size is known only when it runs. */
    instruction->modifiers[GROUP_READ_ONLY] = MOD_nc;
    instruction->elements = 1;
}

static void parse_queried_level(struct parser *p, const struct instruction *instruction)
{
    if (modifier_of(instruction, GROUP_MODE) != MOD_level) {
        push_zeros(p, 1);
        return;
    }
    expect(p, ",");
    push(p, parse_value(p, TYPE_u32, 0));
}

void parse_image_operands(struct parser *p, struct instruction *instruction)
{
    instruction->space = SPACE_GLOBAL;
    if (instruction->op == OP_sust && modifier_of(instruction, GROUP_MODE) == MOD_p && instruction->type != TYPE_b32)
        parse_fail(p, p->token.at, "sust.p needs .b32 values");
    if (is_fetch(instruction)) {
        parse_fetch(p, instruction);
    } else if (kind_of(instruction) == KIND_LOAD) {
        parse_values(p, instruction, IS_RESULT);
        instruction->result_count = p->operands.count;
        expect(p, ",");
        parse_image(p, instruction);
        if (is_image_query(instruction))
            parse_queried_level(p, instruction);
    } else {
        parse_image(p, instruction);
        expect(p, ",");
        parse_values(p, instruction, 0);
    }
}
