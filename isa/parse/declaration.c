/* Registers, variables and parameters, with their initial values and their places in a frame. */
#include <string.h>

#include "isa/bits.h"
#include "isa/parse/parser.h"

enum { MAX_DIMENSIONS = 16, MAX_ALIGNMENT = 1 << 16, MAX_RANGE = 1000000000 };
#define MAX_VARIABLE_BYTES ((uint64_t)1 << 40)

/* What comes before the names: ".shared .align 16 .v4 .f32". */
struct specifiers {
    bool is_register, is_managed;
    enum space space;
    enum type type;
    uint32_t elements, alignment;
};

/* strides[d] is the size of one item at depth d of the initialiser's braces; strides[0] is the whole. */
struct shape {
    uint32_t depth;
    uint64_t strides[MAX_DIMENSIONS + 2];
};

enum type type_named(struct text name)
{
    for (enum type type = TYPE_pred; type < TYPE_COUNT; type++)
        if (text_is(name, type_info[type].name))
            return type;
    return TYPE_none;
}

static struct text after_dot(struct token token)
{
    return token.kind == TOKEN_DIRECTIVE ? (struct text){token.text.start + 1, token.text.length - 1}
                                         : (struct text){0};
}

static enum space next_space(const struct parser *p)
{
    for (enum space space = SPACE_GLOBAL; space < SPACE_COUNT; space++)
        if (text_is(after_dot(p->token), space_names[space]))
            return space;
    return SPACE_GENERIC;
}

bool next_is_declaration(const struct parser *p)
{
    return next_is(p, ".reg") || next_space(p) != SPACE_GENERIC;
}

static uint32_t parse_alignment(struct parser *p)
{
    struct location at = p->token.at;
    uint64_t alignment = parse_count(p, MAX_ALIGNMENT, "an alignment");
    if (!is_power_of_two(alignment))
        parse_fail(p, at, "an alignment must be a power of two");
    return (uint32_t)alignment;
}

/* ".ptr .global .align 16" describes what a parameter points to, not the parameter. */
static void skip_pointer_attributes(struct parser *p)
{
    if (next_space(p) != SPACE_GENERIC)
        take(p);
    if (take_if(p, ".align"))
        parse_alignment(p);
}

static struct specifiers parse_specifiers(struct parser *p)
{
    if (!next_is_declaration(p))
        fail_expected(p, "a state space such as .param or .reg");
    struct specifiers specifiers = {.is_register = next_is(p, ".reg"), .space = next_space(p), .elements = 1};
    take(p);
    while (p->token.kind == TOKEN_DIRECTIVE) {
        if (take_if(p, ".align")) {
            specifiers.alignment = parse_alignment(p);
        } else if (next_is(p, ".v2") || next_is(p, ".v4")) {
            specifiers.elements = (uint32_t)(take(p).text.start[2] - '0');
        } else if (take_if(p, ".ptr")) {
            skip_pointer_attributes(p);
        } else if (take_if(p, ".attribute")) {
            expect(p, "(");
            expect(p, ".managed");
            expect(p, ")");
            specifiers.is_managed = true;
        } else if (next_is(p, ".texref") || next_is(p, ".surfref") || next_is(p, ".samplerref")) {
            /* Only instructions that we refuse can use these, so any placeholder keeps the other kernels working. */
            take(p);
            specifiers.type = TYPE_b64;
        } else if (!specifiers.type && (specifiers.type = type_named(after_dot(p->token)))) {
            take(p);
        } else {
            break;
        }
    }
    if (!specifiers.type || (!specifiers.is_register && !type_bytes(specifiers.type)))
        fail_expected(p, "a type such as .u32 or .f32");
    if (specifiers.type == TYPE_b128) {
        if (specifiers.elements > 1)
            parse_fail(p, p->previous.at, "there are no vectors of .b128");
        specifiers.type = TYPE_b64;
        specifiers.elements = 2;
    }
    return specifiers;
}

static struct operand declare_register(struct parser *p, struct specifiers specifiers, struct token name)
{
    if (!p->function)
        parse_fail(p, name.at, "registers must be declared inside a function");
    struct binding binding = {BOUND_REGISTER, p->function->registers.count, 0, specifiers.elements, specifiers.type};
    if (take_if(p, "<")) {
        binding.kind = BOUND_REGISTER_RANGE;
        binding.count = (uint32_t)parse_count(p, MAX_RANGE, "a number of registers");
        expect(p, ">");
    } else {
        for (uint32_t i = 0; i < specifiers.elements; i++)
            add_register(p, name.text, specifiers.type);
    }
    bind_name(p, name, binding);
    return (struct operand){binding.kind == BOUND_REGISTER ? OPERAND_REGISTER : OPERAND_NONE, specifiers.type,
                            .index = binding.index};
}

/* An array of unstated length has strides[0] == 0. */
static struct shape parse_shape(struct parser *p, struct specifiers specifiers, struct variable *variable)
{
    uint64_t lengths[MAX_DIMENSIONS + 1];
    struct shape shape = {0};
    while (take_if(p, "[")) {
        if (shape.depth == MAX_DIMENSIONS)
            parse_fail(p, p->token.at, "an array may have at most %d dimensions", MAX_DIMENSIONS);
        lengths[shape.depth] = shape.depth == 0 && next_is(p, "]") ? 0 : parse_integer(p);
        shape.depth++;
        expect(p, "]");
    }
    if (specifiers.elements > 1)
        lengths[shape.depth++] = specifiers.elements;
    variable->is_array = shape.depth > 0;
    shape.strides[shape.depth] = type_bytes(specifiers.type);
    for (uint32_t d = shape.depth; d-- > 0;) {
        if ((uint128)lengths[d] * shape.strides[d + 1] > MAX_VARIABLE_BYTES || (d && !lengths[d]))
            parse_fail(p, variable->at, "'%s' must take from 1 byte to 1 TiB", variable->name);
        shape.strides[d] = lengths[d] * shape.strides[d + 1];
    }
    return shape;
}

static void store_initial(struct parser *p, struct variable *variable, uint64_t offset, uint64_t bits)
{
    struct initial_run *run = variable->initial.count ? &variable->initial.items[variable->initial.count - 1] : NULL;
    if (!run || run->offset + run->bytes.count != offset) {
        run = LIST_ADD(p->arena, variable->initial);
        run->offset = offset;
    }
    for (uint32_t i = 0; i < type_bytes(variable->type); i++)
        *LIST_ADD(p->arena, run->bytes) = i < sizeof bits ? (uint8_t)(bits >> 8 * i) : 0;
}

/* name, generic(name), either with an offset. */
static struct relocation parse_initial_address(struct parser *p)
{
    struct token name = expect_kind(p, TOKEN_NAME, "a variable or function");
    struct relocation relocation = {0};
    if (text_is(name.text, "generic") && take_if(p, "(")) {
        name = expect_kind(p, TOKEN_NAME, "a variable");
        expect(p, ")");
    }
    const struct binding *binding = find_from(p, p->scope, name.text);
    if (binding && binding->kind == BOUND_FUNCTION) {
        relocation.target.kind = OPERAND_FUNCTION;
        p->module->functions.items[binding->index]->address_taken = true;
    } else if (binding && binding->kind == BOUND_VARIABLE &&
               (p->module->variables.items[binding->index]->space == SPACE_GLOBAL ||
                p->module->variables.items[binding->index]->space == SPACE_CONST)) {
        relocation.target.kind = OPERAND_VARIABLE;
    } else {
        parse_fail(p, name.at, "'%.*s' is not a function or a .global or .const variable declared above",
                   TEXT_ARGS(name.text));
    }
    relocation.target.index = binding->index;
    if (next_is(p, "+") || next_is(p, "-"))
        relocation.target.value = parse_integer(p);
    return relocation;
}

static void parse_initial_scalar(struct parser *p, struct variable *variable, uint64_t offset)
{
    struct location at = p->token.at;
    uint32_t shift = 0;
    bool masked = false;
    if (p->token.kind != TOKEN_NAME || next_is(p, "WARP_SZ")) {
        struct constant constant = parse_constant(p);
        /* 0xff00(address) selects one byte of an address, for packed structures. */
        masked = constant.bits && take_if(p, "(");
        if (!masked) {
            store_initial(p, variable, offset, constant_bits(p, at, constant, variable->type));
            return;
        }
        shift = lowest_bit(constant.bits);
    }
    struct relocation relocation = parse_initial_address(p);
    relocation.offset = offset;
    relocation.shift = shift;
    relocation.bytes = masked ? 1 : type_bytes(variable->type);
    *LIST_ADD(p->arena, variable->relocations) = relocation;
    if (masked)
        expect(p, ")");
}

/* Returns the bytes covered. */
static uint64_t parse_initial(struct parser *p, struct variable *variable, const struct shape *shape, uint32_t depth,
                              uint64_t offset)
{
    if (depth == shape->depth) {
        parse_initial_scalar(p, variable, offset);
        return shape->strides[depth];
    }
    uint64_t used = 0;
    expect(p, "{");
    while (!next_is(p, "}")) {
        if (used >= (shape->strides[depth] ? shape->strides[depth] : MAX_VARIABLE_BYTES))
            parse_fail(p, p->token.at, "'%s' has more initial values than elements", variable->name);
        uint32_t inner = next_is(p, "{") ? depth + 1 : shape->depth;
        used = round_up(used, shape->strides[inner]);
        parse_initial(p, variable, shape, inner, offset + used);
        used += shape->strides[inner];
        if (!take_if(p, ","))
            break;
    }
    expect(p, "}");
    return round_up(used, shape->strides[depth + 1]);
}

/* The arguments of one call share their space with those of the next; anything else keeps its own. */
static void place_in_frame(struct parser *p, struct variable *variable)
{
    struct function *function = p->function;
    bool transient = variable->space == SPACE_PARAM && p->scopes.items[p->scope].depth > 1;
    uint32_t alignment = max_u64(variable->alignment, 4);
    uint64_t start = round_up(transient ? p->frame_top : function->frame_bytes, alignment);
    if (start + variable->size > MAX_FRAME_BYTES)
        parse_fail(p, variable->at, "'%s' takes this function past a thread's 512 KiB of local memory", variable->name);
    variable->in_frame = true;
    variable->offset = (uint32_t)start;
    p->frame_top = round_up(start + variable->size, 4);
    if (!transient)
        p->frame_floor = p->frame_top;
    function->frame_bytes = max_u64(function->frame_bytes, p->frame_top);
    function->frame_alignment = max_u64(function->frame_alignment, alignment);
}

static void place_kernel_param(struct parser *p, struct variable *variable)
{
    uint64_t start = round_up(p->function->param_bytes, variable->alignment);
    if (start + variable->size > MAX_KERNEL_PARAM_BYTES)
        parse_fail(p, variable->at, "a kernel's parameters may take at most %d bytes", MAX_KERNEL_PARAM_BYTES);
    variable->offset = (uint32_t)start;
    p->function->param_bytes = (uint32_t)(start + variable->size);
}

/* A definition takes the place of an earlier .extern declaration. Of several weak ones the first is kept. */
static uint32_t register_variable(struct parser *p, struct token name, struct variable *variable)
{
    const struct binding *earlier = find_earlier(p, name.text);
    if (earlier && earlier->kind == BOUND_VARIABLE) {
        struct variable **slot = &p->module->variables.items[earlier->index];
        if ((*slot)->space == variable->space &&
            ((*slot)->is_extern || variable->is_extern || (p->linkage == LINKAGE_WEAK && !p->function))) {
            if ((*slot)->is_extern)
                *slot = variable;
            return earlier->index;
        }
    }
    *LIST_ADD(p->arena, p->module->variables) = variable;
    bind_name(p, name, (struct binding){BOUND_VARIABLE, .index = p->module->variables.count - 1});
    return p->module->variables.count - 1;
}

static struct operand declare(struct parser *p, struct specifiers specifiers, bool is_extern, bool is_kernel_param)
{
    struct token name = expect_kind(p, TOKEN_NAME, "a name");
    if (specifiers.is_register)
        return declare_register(p, specifiers, name);
    struct variable *variable = ARENA_NEW(p->arena, struct variable, 1);
    *variable = (struct variable){
        .name = arena_text(p->arena, name.text.start, name.text.length),
        .at = name.at,
        .space = specifiers.space,
        .type = specifiers.type,
        .alignment = specifiers.alignment ? specifiers.alignment : type_bytes(specifiers.type) * specifiers.elements,
        .is_extern = is_extern,
        .is_managed = specifiers.is_managed,
    };
    struct shape shape = parse_shape(p, specifiers, variable);
    variable->size = shape.strides[0];
    uint32_t index = register_variable(p, name, variable);
    if (take_if(p, "=")) {
        if (variable->space != SPACE_GLOBAL && variable->space != SPACE_CONST)
            parse_fail(p, name.at, "only .global and .const variables can have initial values");
        variable->size = max_u64(variable->size, parse_initial(p, variable, &shape, 0, 0));
    }
    if (variable->space == SPACE_LOCAL || variable->space == SPACE_PARAM) {
        if (!p->function)
            parse_fail(p, name.at, ".%s variables must be declared inside a function", space_names[variable->space]);
        (is_kernel_param ? place_kernel_param : place_in_frame)(p, variable);
    }
    return (struct operand){OPERAND_VARIABLE, specifiers.type, .index = index};
}

void parse_declarations(struct parser *p, bool is_extern)
{
    struct specifiers specifiers = parse_specifiers(p);
    do
        declare(p, specifiers, is_extern, false);
    while (take_if(p, ","));
    expect(p, ";");
}

struct operand parse_parameter(struct parser *p)
{
    struct location at = p->token.at;
    struct specifiers specifiers = parse_specifiers(p);
    bool plain_register = specifiers.is_register && specifiers.elements == 1 && !p->function->is_kernel;
    if (specifiers.space != SPACE_PARAM && !plain_register)
        parse_fail(p, at, "a parameter must be a .param, or a scalar .reg of a .func");
    struct operand parameter = declare(p, specifiers, false, p->function->is_kernel);
    if (parameter.kind == OPERAND_NONE)
        parse_fail(p, at, "a parameter cannot be a range of registers");
    return parameter;
}
