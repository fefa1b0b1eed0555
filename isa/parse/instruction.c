/* Reads an instruction's operands as its row of ops.def describes them, and checks their types. */
#include <string.h>

#include "isa/bits.h"
#include "isa/image.h"
#include "isa/parse/parser.h"

static bool fits(enum type declared, enum type used, uint32_t rules)
{
    enum type_class have = type_info[declared].class, want = type_info[used].class;
    if (have == CLASS_PREDICATE || want == CLASS_PREDICATE)
        return have == want;
    if (rules & ANY_INTEGER)
        return have != CLASS_FLOAT && type_bits(declared) >= 32;
    if (rules & MAY_BE_WIDER)
        return type_bits(declared) >= type_bits(used);
    return type_bits(declared) == type_bits(used) &&
           (have == CLASS_BITS || want == CLASS_BITS || (have == CLASS_FLOAT) == (want == CLASS_FLOAT));
}

static struct operand register_operand(struct parser *p, struct token name, uint32_t index, enum type type,
                                       uint32_t rules)
{
    enum type declared = p->function->registers.items[index].type;
    if (!fits(declared, type, rules))
        parse_fail(p, name.at, "register '%.*s' is .%s, but this operand must be .%s", TEXT_ARGS(name.text),
                   type_info[declared].name, type_info[type].name);
    return (struct operand){OPERAND_REGISTER, rules & ANY_INTEGER ? declared : type, .index = index};
}

static uint32_t parse_element(struct parser *p, struct token name, const struct binding *vector)
{
    static const char letters[] = "xyzwrgba";
    const char *letter = p->token.text.length == 2 ? strchr(letters, p->token.text.start[1]) : NULL;
    if (p->token.kind != TOKEN_DIRECTIVE || !letter || (uint32_t)(letter - letters) % 4 >= vector->elements)
        parse_fail(p, name.at, "'%.*s' is a vector; choose an element, such as .x", TEXT_ARGS(name.text));
    take(p);
    return (uint32_t)(letter - letters) % 4;
}

/* Special registers that exist on hardware but mean nothing without clusters or a driver that sets them. */
static bool is_unsupported_special(struct text name)
{
    static const char *const prefixes[] = {"%envreg", "%cluster", "%ncluster", "%is_explicit"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (!strncmp(name.start, prefixes[i], strlen(prefixes[i])))
            return true;
    return false;
}

static struct operand parse_special(struct parser *p, struct token name, enum type type)
{
    struct text whole = name.text;
    if (p->token.kind == TOKEN_DIRECTIVE && p->token.text.start == whole.start + whole.length)
        whole.length += take(p).text.length;
    for (enum special i = 0; i < SPECIAL_COUNT; i++) {
        if (!text_is(whole, special_info[i].spelling))
            continue;
        if (type_bits(type) > special_info[i].bits || type == TYPE_pred)
            parse_fail(p, name.at, "%s has %u bits, but this operand must be .%s", special_info[i].spelling,
                       special_info[i].bits, type_info[type].name);
        return (struct operand){OPERAND_SPECIAL, type, .index = i};
    }
    struct operand operand;
    if (read_cluster_special(p, (struct token){name.kind, whole, name.at}, type, &operand))
        return operand;
    if (is_unsupported_special(whole))
        parse_refuse(p, name.at, "the special register '%.*s' is not supported", TEXT_ARGS(whole));
    parse_fail(p, name.at, "%s'%.*s' is not declared", *whole.start == '%' ? "register " : "", TEXT_ARGS(whole));
}

/* "+8", "-8", "+-8", or "[2]" after an array. */
static uint64_t parse_offset(struct parser *p, uint32_t element_bytes)
{
    if (element_bytes && take_if(p, "[")) {
        uint64_t offset = parse_integer(p) * element_bytes;
        expect(p, "]");
        return offset;
    }
    return next_is(p, "+") || next_is(p, "-") ? parse_integer(p) : 0;
}

static struct operand parse_named(struct parser *p, enum type type, uint32_t rules)
{
    struct token name = take(p);
    if (text_is(name.text, "_") && (rules & IS_RESULT))
        return (struct operand){OPERAND_NONE, type, .index = 0};
    const struct binding *binding = find_from(p, p->scope, name.text);
    if (!binding) {
        struct operand special = parse_special(p, name, type);
        name.text.length = (size_t)(p->previous.text.start - name.text.start) + p->previous.text.length;
        if (rules & IS_RESULT)
            parse_fail(p, name.at, "%.*s cannot be written", TEXT_ARGS(name.text));
        return special;
    }
    if (binding->kind == BOUND_REGISTER) {
        uint32_t element = binding->elements > 1 ? parse_element(p, name, binding) : 0;
        return register_operand(p, name, binding->index + element, type, rules);
    }
    if (!(rules & MAY_BE_ADDRESS) || binding->kind > BOUND_FUNCTION || type_is_float(type) || type_bits(type) < 32)
        parse_fail(p, name.at, "'%.*s' is not a register; use ld for a variable's value, or mov.u64 for its address",
                   TEXT_ARGS(name.text));
    if (binding->kind == BOUND_FUNCTION) {
        p->module->functions.items[binding->index]->address_taken = true;
        return (struct operand){OPERAND_FUNCTION, type, .index = binding->index};
    }
    uint32_t index = binding->index;
    return (struct operand){OPERAND_VARIABLE, type, false, index,
                            parse_offset(p, type_bytes(p->module->variables.items[index]->type))};
}

struct operand parse_value(struct parser *p, enum type type, uint32_t rules)
{
    bool negated = type == TYPE_pred && !(rules & IS_RESULT) && take_if(p, "!");
    struct operand operand = {OPERAND_IMMEDIATE, type, .index = 0};
    struct location at = p->token.at;
    if (p->token.kind == TOKEN_NAME && !next_is(p, "WARP_SZ"))
        operand = parse_named(p, type, rules);
    else if (rules & IS_RESULT)
        fail_expected(p, "a register for the result");
    else if (p->token.kind == TOKEN_NUMBER || strchr("(+-~!W", *p->token.text.start))
        operand.value = constant_bits(p, at, parse_constant(p), type);
    else
        fail_expected(p, "a register or a number");
    operand.negated = negated;
    return operand;
}

void parse_address(struct parser *p, const struct instruction *instruction)
{
    struct location at = p->token.at;
    bool bracketed = take_if(p, "[");
    if (!bracketed && p->token.kind != TOKEN_NAME)
        fail_expected(p, "an address in [brackets]");
    struct operand address = parse_value(p, TYPE_u64, MAY_BE_ADDRESS | ANY_INTEGER);
    if (address.kind == OPERAND_REGISTER)
        address.value = parse_offset(p, 0);
    if (address.kind == OPERAND_VARIABLE) {
        const struct variable *variable = p->module->variables.items[address.index];
        if (instruction->space != SPACE_GENERIC && instruction->space != variable->space)
            parse_fail(p, at, "'%s' is a .%s variable, but this is a .%s access", variable->name,
                       space_names[variable->space], space_names[instruction->space]);
    } else if (!bracketed || address.kind > OPERAND_IMMEDIATE) {
        parse_fail(p, at, "an address is a register, variable or number in [brackets]");
    }
    if (bracketed)
        expect(p, "]");
    push(p, address);
}

/* "{a, b}" or a vector register. Returns the number of elements, and 0 if neither is next. */
static uint32_t parse_elements(struct parser *p, enum type (*element_type)(enum type, uint32_t), enum type type,
                               uint32_t rules)
{
    struct token first = p->token;
    const struct binding *vector = first.kind == TOKEN_NAME ? find_from(p, p->scope, first.text) : NULL;
    if (vector && vector->kind == BOUND_REGISTER && vector->elements > 1 &&
        first.text.start[first.text.length] != '.') {
        take(p);
        for (uint32_t i = 0; i < vector->elements; i++)
            push(p, register_operand(p, first, vector->index + i, element_type(type, vector->elements), rules));
        return vector->elements;
    }
    if (!take_if(p, "{"))
        return 0;
    uint32_t count = 1;
    for (const char *c = p->token.text.start; *c && *c != '}' && *c != ';' && count <= 4; c++)
        count += *c == ',';
    if (count == 3 || count > 4 || !element_type(type, count))
        parse_fail(p, first.at, "this vector has the wrong number of elements for .%s", type_info[type].name);
    for (uint32_t i = 0; i < count; i++) {
        push(p, parse_value(p, element_type(type, count), rules));
        expect(p, i + 1 < count ? "," : "}");
    }
    return count;
}

static enum type whole_type(enum type type, uint32_t count)
{
    (void)count;
    return type;
}

static enum type part_type(enum type type, uint32_t count)
{
    switch (type_bits(type) / count) {
    case 64: return TYPE_b64;
    case 32: return TYPE_b32;
    case 16: return TYPE_b16;
    case 8: return TYPE_b8;
    default: return TYPE_none;
    }
}

uint32_t parse_vector(struct parser *p, enum type type, uint32_t rules)
{
    uint32_t count = 0;
    if (!take_if(p, "{")) {
        count = parse_elements(p, whole_type, type, rules);
        if (!count)
            push(p, parse_value(p, type, rules));
        return count ? count : 1;
    }
    do {
        if (count++ == MAX_VECTOR)
            parse_fail(p, p->token.at, "a vector may have at most %u elements", MAX_VECTOR);
        push(p, parse_value(p, type, rules));
    } while (take_if(p, ","));
    expect(p, "}");
    return count;
}

static void parse_data(struct parser *p, const struct instruction *instruction, uint32_t rules)
{
    struct location at = p->token.at;
    uint32_t count = parse_vector(p, instruction->type, rules | MAY_BE_WIDER);
    if (count != instruction->elements)
        parse_fail(p, at, "this access moves %u values, but the operand has %u", instruction->elements, count);
}

static void parse_moved(struct parser *p, struct instruction *instruction, uint32_t rules)
{
    bool may_pack = instruction->op == OP_mov && (instruction->elements == 1 || instruction->type == TYPE_b128);
    uint32_t count = may_pack ? parse_elements(p, part_type, instruction->type, rules) : 0;
    if (count)
        instruction->elements = (uint8_t)count;
    else if (instruction->type == TYPE_b128)
        fail_expected(p, "a .b128 register, or its parts in {braces}");
    else
        push(p, parse_value(p, instruction->type, rules || instruction->elements > 1 ? rules : MAY_BE_ADDRESS));
}

static enum type wide_type(const struct instruction *instruction)
{
    return modifier_of(instruction, GROUP_MODE) == MOD_wide ? instruction->type + 1 : instruction->type;
}

/* One that is not written out, and that a function gets when it is first used. */
static struct operand implied_register(struct parser *p, uint32_t *index, const char *name, enum type type)
{
    if (*index == NO_INDEX)
        *index = add_register(p, (struct text){name, strlen(name)}, type);
    return (struct operand){OPERAND_REGISTER, type, .index = *index};
}

static void skip_hint(struct parser *p, const struct instruction *instruction)
{
    uint32_t kept = p->operands.count;
    const struct binding *binding = p->token.kind == TOKEN_NAME ? find_from(p, p->scope, p->token.text) : NULL;
    if (next_is(p, "["))
        parse_address(p, instruction);
    else
        parse_value(p, binding && binding->kind == BOUND_REGISTER ? binding->type : TYPE_b64, 0);
    p->operands.count = kept;
}

static void parse_operand(struct parser *p, struct instruction *instruction, char code)
{
    uint32_t rules = code <= 'Z' ? IS_RESULT : 0;
    switch (code | 0x20) {
    case 't': push(p, parse_value(p, instruction->type, rules)); break;
    case 's': push(p, parse_value(p, instruction->second_type, rules)); break;
    case 'w': push(p, parse_value(p, wide_type(instruction), rules)); break;
    case 'u': push(p, parse_value(p, TYPE_u32, rules)); break;
    case 'p': push(p, parse_value(p, TYPE_pred, rules)); break;
    case 'x': push(p, parse_value(p, TYPE_u64, ANY_INTEGER)); break;
    case 'r':
        push(p, parse_value(p, rules ? instruction->type : instruction->second_type, rules | MAY_BE_WIDER));
        break;
    case 'v': parse_data(p, instruction, rules); break;
    case 'm': parse_moved(p, instruction, rules); break;
    case 'i': skip_hint(p, instruction); break;
    case 'a': parse_address(p, instruction); break;
    default: push(p, (struct operand){OPERAND_LABEL, .index = use_label(p, expect_kind(p, TOKEN_NAME, "a label"))});
    }
}

static void parse_by_pattern(struct parser *p, struct instruction *instruction)
{
    const struct operand discarded = {OPERAND_NONE, TYPE_pred, .index = 0};
    bool needs_comma = false;
    for (const char *code = op_info[instruction->op].operands; *code; code++) {
        if (*code == '?') {
            if (!next_is(p, ","))
                return;
        } else if (*code == 'Q') {
            push(p, take_if(p, "|") ? parse_value(p, TYPE_pred, IS_RESULT) : discarded);
        } else if (*code == 'K' || *code == 'k') {
            push(p, *code == 'k' || modifier_of(instruction, GROUP_CARRY)
                        ? implied_register(p, &p->carry_register, "carry", TYPE_pred)
                        : discarded);
        } else if (*code == 'Z' || *code == 'z') {
            push(p, implied_register(p, &p->stack_register, "stack", TYPE_u32));
        } else {
            if (needs_comma && !take_if(p, ","))
                fail_expected(p, "',' and another operand");
            needs_comma = true;
            parse_operand(p, instruction, *code);
        }
        if (*code >= 'A' && *code <= 'Z')
            instruction->result_count = p->operands.count;
    }
}

/* An argument or result of a call: a .param variable, a register or a number. */
static void parse_call_value(struct parser *p, const operand_list *formals, uint32_t position, uint32_t rules)
{
    const struct binding *binding = p->token.kind == TOKEN_NAME ? find_from(p, p->scope, p->token.text) : NULL;
    if (binding && binding->kind == BOUND_VARIABLE) {
        if (!p->module->variables.items[binding->index]->in_frame)
            fail_expected(p, "a register or a .param variable declared in this function's body");
        push(p, (struct operand){OPERAND_VARIABLE, .index = binding->index});
        take(p);
        return;
    }
    enum type type = formals && position < formals->count ? formals->items[position].type : TYPE_b64;
    push(p, parse_value(p, binding && binding->kind == BOUND_REGISTER ? binding->type : type, rules));
}

static uint32_t parse_call_list(struct parser *p, const operand_list *formals, uint32_t rules)
{
    uint32_t count = 0;
    if (take_if(p, ")"))
        return 0;
    do
        parse_call_value(p, formals, count++, rules);
    while (take_if(p, ","));
    expect(p, ")");
    return count;
}

static void parse_call(struct parser *p, struct instruction *instruction)
{
    if (take_if(p, "(")) {
        instruction->result_count = parse_call_list(p, NULL, IS_RESULT);
        expect(p, ",");
    }
    struct token name = p->token;
    const struct binding *binding = name.kind == TOKEN_NAME ? find_from(p, p->scope, name.text) : NULL;
    const struct function *callee = NULL;
    if (binding && binding->kind == BOUND_FUNCTION) {
        callee = p->module->functions.items[binding->index];
        push(p, (struct operand){OPERAND_FUNCTION, TYPE_u64, .index = binding->index});
        take(p);
    } else {
        push(p, parse_value(p, TYPE_u64, ANY_INTEGER));
    }
    uint32_t arguments = 0;
    bool more = take_if(p, ",");
    if (more && take_if(p, "(")) {
        arguments = parse_call_list(p, callee ? &callee->params : NULL, 0);
        more = take_if(p, ",");
    }
    if (more)
        expect_kind(p, TOKEN_NAME, "a call prototype");
    if (callee && callee->is_kernel)
        parse_refuse(p, name.at, "calling the kernel '%s' as a function is not supported", callee->name);
    if (callee && (arguments != callee->params.count || instruction->result_count > callee->results.count))
        parse_fail(p, name.at, "'%s' takes %u arguments and returns %u values, but this call has %u and %u",
                   callee->name, callee->params.count, callee->results.count, arguments, instruction->result_count);
}

static void parse_indexed_branch(struct parser *p)
{
    push(p, parse_value(p, TYPE_u32, 0));
    expect(p, ",");
    const struct binding *table = p->token.kind == TOKEN_NAME ? find_from(p, p->scope, p->token.text) : NULL;
    if (!table || table->kind != BOUND_BRANCH_TABLE)
        fail_expected(p, "a .branchtargets list declared above");
    for (uint32_t i = 0; i < table->count; i++)
        push(p, (struct operand){OPERAND_LABEL, .index = table->index + i});
    take(p);
}

static bool next_is_predicate(struct parser *p)
{
    const struct binding *binding = p->token.kind == TOKEN_NAME ? find_from(p, p->scope, p->token.text) : NULL;
    return next_is(p, "!") || (binding && binding->type == TYPE_pred);
}

/* result, barrier, [thread count,] predicate */
static void parse_barrier_reduction(struct parser *p, struct instruction *instruction)
{
    instruction->result_count = 1;
    push(p, parse_value(p, instruction->type, IS_RESULT));
    expect(p, ",");
    push(p, parse_value(p, TYPE_u32, 0));
    expect(p, ",");
    if (!next_is_predicate(p)) {
        push(p, parse_value(p, TYPE_u32, 0));
        expect(p, ",");
    }
    push(p, parse_value(p, TYPE_pred, 0));
}

static void check_optional_operands(struct parser *p, struct location at, const struct instruction *instruction)
{
    uint32_t sources = source_count(instruction);
    bool sync = modifier_of(instruction, GROUP_SYNC);
    if ((instruction->op == OP_setp || instruction->op == OP_set) &&
        (sources == 3) != (modifier_of(instruction, GROUP_OPERATION) != MOD_NONE))
        parse_fail(p, at, "a predicate operand and .and, .or or .xor go together");
    if ((instruction->op == OP_shfl && (sources == 4) != sync) ||
        ((instruction->op == OP_vote || instruction->op == OP_ballot) && (sources == 2) != sync))
        parse_fail(p, at, ".sync and a last operand with the member mask go together");
}

void parse_instruction(struct parser *p, struct token first)
{
    struct operand guard = {0};
    struct token opcode = first;
    if (text_is(first.text, "@")) {
        guard = parse_value(p, TYPE_pred, 0);
        if (guard.kind != OPERAND_REGISTER)
            parse_fail(p, first.at, "a guard must be a .pred register");
        opcode = expect_kind(p, TOKEN_NAME, "an instruction");
    }
    struct instruction instruction = parse_mnemonic(p, opcode);
    p->operands.count = 0;
    if (instruction.op == OP_call)
        parse_call(p, &instruction);
    else if (is_video(instruction.op))
        parse_video_operands(p, &instruction);
    else if (instruction.op == OP_brx)
        parse_indexed_branch(p);
    else if (instruction.op == OP_bar_count || instruction.op == OP_bar_vote)
        parse_barrier_reduction(p, &instruction);
    else if (uses_image(&instruction))
        parse_image_operands(p, &instruction);
    else if (instruction.matrix)
        parse_matrix_operands(p, &instruction);
    else if (kind_of(&instruction) == KIND_COPY)
        parse_copy_operands(p, &instruction);
    else
        parse_by_pattern(p, &instruction);
    if (instruction.op >= OP_cluster_arrive && instruction.op <= OP_getctarank)
        note_cluster_use(p, opcode.at);

    instruction.guard = guard;
    instruction.operand_count = p->operands.count;
    instruction.operands = ARENA_NEW(p->arena, struct operand, p->operands.count);
    for (uint32_t i = 0; i < p->operands.count; i++)
        instruction.operands[i] = p->operands.items[i];
    instruction.text.start = first.text.start;
    instruction.text.length = (size_t)(p->previous.text.start - first.text.start) + p->previous.text.length;
    instruction.line = first.at.line;
    instruction.column = first.at.column;
    instruction.source = p->source;
    instruction.innermost = p->innermost;
    instruction.inlined_call = p->inlined_call;
    if (next_is(p, ","))
        parse_fail(p, p->token.at, "'%.*s' has too many operands", TEXT_ARGS(instruction_mnemonic(&instruction)));
    expect(p, ";");
    check_optional_operands(p, opcode.at, &instruction);
    *LIST_ADD(p->arena, p->function->code) = instruction;
}
