/* The PTX instructions that an assembler makes disappear: moves, parameters, and halves of pairs that fuse. */
#include "isa/bits.h"
#include "sim/machine/passes.h"

static uint32_t resolve(const struct lowering *lowering, uint32_t value)
{
    struct value *values = lowering->values.items;
    uint32_t root = value;
    while (root != FOLDED && values[root].alias != root)
        root = values[root].alias;
    for (uint32_t next; value != root; value = next) {
        next = values[value].alias;
        values[value].alias = root;
    }
    return root;
}

uint32_t value_of(const struct lowering *lowering, struct operand operand)
{
    return operand.kind == OPERAND_REGISTER ? resolve(lowering, operand.index) : FOLDED;
}

/* Arguments and results travel in registers on hardware, whatever PTX says. */
bool is_call_parameter(const struct lowering *lowering, const struct instruction *instruction)
{
    if (!accesses_memory(instruction) || instruction->space != SPACE_PARAM)
        return false;
    const struct operand *address = source_of(instruction, 0);
    return address->kind == OPERAND_VARIABLE
               ? lowering->machine->program->module->variables.items[address->index]->in_frame
               : !lowering->routine->function->is_kernel;
}

static void count_definitions(struct lowering *lowering)
{
    const struct function *function = lowering->routine->function;
    for (uint32_t r = 0; r < function->registers.count; r++) {
        enum type type = function->registers.items[r].type;
        *LIST_ADD(lowering->arena, lowering->values) =
            (struct value){.alias = r, .words = type == TYPE_pred ? 0 : divide_up(type_bits(type), 32)};
    }
    for (uint32_t i = 0; i < function->code.count; i++) {
        const struct instruction *instruction = lowering->nodes[i].instruction = &function->code.items[i];
        for (uint32_t j = 0; j < instruction->result_count; j++) {
            if (instruction->operands[j].kind != OPERAND_REGISTER)
                continue;
            lowering->values.items[instruction->operands[j].index].definitions++;
            lowering->values.items[instruction->operands[j].index].definer = i;
        }
    }
}

/* A narrow load fills its whole register. */
static bool widens_loaded_value(const struct lowering *lowering, const struct instruction *conversion)
{
    uint32_t id = value_of(lowering, *source_of(conversion, 0));
    const struct value *from = id == FOLDED ? NULL : &lowering->values.items[id];
    return type_bits(conversion->type) <= 32 && from && from->definitions == 1 &&
           lowering->nodes[from->definer].instruction->op == OP_ld;
}

/* Whether its one result is, for the hardware, its one source. */
static bool is_copy(const struct lowering *lowering, const struct instruction *instruction)
{
    switch (instruction->op) {
    case OP_mov: return instruction->elements == 1;
    case OP_cvta:
    case OP_cvta_to: return instruction->space == SPACE_GLOBAL;
    case OP_not: return instruction->type == TYPE_pred;
    case OP_cvt_int:
        return !modifier_of(instruction, GROUP_LIMIT) &&
               (type_bits(instruction->type) <= type_bits(instruction->second_type) ||
                widens_loaded_value(lowering, instruction));
    default: return false;
    }
}

/* With a uniform datapath, only immediates can be operands, and the rest must be loaded. */
static bool reads_constant_bank(const struct lowering *lowering, const struct instruction *instruction)
{
    const struct config *config = lowering->config;
    if (instruction->op == OP_ld && value_of(lowering, *source_of(instruction, 0)) == FOLDED)
        return !config->uniform_datapath &&
               (instruction->space == SPACE_PARAM ? !is_call_parameter(lowering, instruction)
                                                  : instruction->space == SPACE_CONST && !config->scalar_unit);
    if (!is_copy(lowering, instruction))
        return false;
    const struct operand *source = source_of(instruction, 0);
    if (source->kind == OPERAND_SPECIAL)
        return special_info[source->index].variance == VARIES_BY_LAUNCH && !config->uniform_datapath;
    return value_of(lowering, *source) == FOLDED && !needs_loading(config, source);
}

static bool has_own_results(const struct lowering *lowering, const struct instruction *instruction)
{
    for (uint32_t i = 0; i < instruction->result_count; i++)
        if (instruction->operands[i].kind != OPERAND_REGISTER ||
            lowering->values.items[instruction->operands[i].index].definitions != 1)
            return false;
    return true;
}

/* A copy vanishes if its result is written nowhere else, or if its source can be computed straight into the result. */
static bool coalesce(struct lowering *lowering, uint32_t index)
{
    const struct instruction *copy = lowering->nodes[index].instruction;
    const uint32_t *block_of = lowering->routine->flow.block_of;
    struct value *values = lowering->values.items;
    uint32_t to = value_of(lowering, copy->operands[0]), from = value_of(lowering, *source_of(copy, 0));
    if (to == FOLDED || from == FOLDED)
        return false;
    if (values[to].definitions == 1)
        values[to].alias = from;
    else if (values[from].definitions == 1 && block_of[values[from].definer] == block_of[index] &&
             values[from].words == values[to].words)
        values[from].alias = to;
    else
        return to == from;
    return true;
}

/* Orders the halves of a pair. The last of several definitions says nothing of when a value was written. */
static uint32_t arrival(const struct value *value)
{
    return value->definitions == 1 ? value->definer + 1 : 0;
}

/* A 64-bit value is a pair of registers, so taking it apart or putting it together takes no work. */
static bool coalesce_halves(struct lowering *lowering, const struct instruction *move)
{
    struct value *values = lowering->values.items;
    uint32_t from = value_of(lowering, *source_of(move, 0));
    if (move->result_count == 1) {
        uint32_t high = value_of(lowering, *source_of(move, 1));
        if (from == FOLDED || (high != FOLDED && arrival(&values[high]) > arrival(&values[from])))
            from = high;
    }
    for (uint32_t i = 0; i < move->result_count; i++)
        if (move->operands[i].kind == OPERAND_REGISTER && values[move->operands[i].index].definitions != 1)
            return false;
    if (from != FOLDED && values[from].words)
        values[from].words = 2;
    for (uint32_t i = 0; i < move->result_count; i++)
        if (move->operands[i].kind == OPERAND_REGISTER)
            values[move->operands[i].index].alias = from;
    return true;
}

void add_source(struct lowering *lowering, struct node *node, uint32_t value)
{
    for (uint32_t i = 0; i < node->source_count; i++)
        if (node->sources[i] == value)
            return;
    if (value == FOLDED || node->source_count == MAX_MACHINE_SOURCES)
        return;
    node->sources[node->source_count++] = value;
    lowering->values.items[value].uses++;
}

/* Contraction has given its work to later instructions, which then read the factors where they are. */
static void drop_absorbed(struct lowering *lowering, struct node *node)
{
    const struct instruction *instruction = node->instruction;
    for (uint32_t i = 1; i < instruction->result_count; i++)
        lowering->values.items[instruction->operands[i].index].alias =
            value_of(lowering, *source_of(instruction, i - 1));
    node->dropped = true;
}

void fold_moves(struct lowering *lowering)
{
    uint32_t size = lowering->routine->function->code.count;
    count_definitions(lowering);
    for (uint32_t i = 0; i < size; i++) {
        const struct instruction *instruction = lowering->nodes[i].instruction;
        if (is_guarded(instruction))
            continue;
        if (instruction->is_absorbed && kind_of(instruction) != KIND_SFU) {
            drop_absorbed(lowering, &lowering->nodes[i]);
        } else if (reads_constant_bank(lowering, instruction) && has_own_results(lowering, instruction)) {
            for (uint32_t j = 0; j < instruction->result_count; j++)
                lowering->values.items[instruction->operands[j].index].alias = FOLDED;
            lowering->nodes[i].dropped = true;
        } else if (is_copy(lowering, instruction)) {
            lowering->nodes[i].dropped = coalesce(lowering, i);
        } else if (instruction->op == OP_mov && instruction->elements == 2 && type_bits(instruction->type) == 64) {
            lowering->nodes[i].dropped = coalesce_halves(lowering, instruction);
        }
    }
    for (struct node *node = lowering->nodes; node < lowering->nodes + size; node++) {
        node->guard = value_of(lowering, node->instruction->guard);
        if (node->dropped)
            continue;
        for (uint32_t j = 0; j < source_count(node->instruction); j++)
            add_source(lowering, node, value_of(lowering, *source_of(node->instruction, j)));
        add_source(lowering, node, node->guard);
    }
}

static bool has_immediate_last(const struct instruction *instruction)
{
    return instruction->operands[instruction->operand_count - 1].kind == OPERAND_IMMEDIATE;
}

static bool scales_index(const struct instruction *producer)
{
    return (producer->op == OP_mul && modifier_of(producer, GROUP_MODE) == MOD_wide) ||
           (producer->op == OP_shl && has_immediate_last(producer)) || producer->op == OP_cvt_int;
}

/* Decides whether the consumer can do the producer's work too, and marks it if so. `shared` results have other uses. */
static bool absorbs(const struct config *config, struct node *consumer, const struct node *producer_node,
                    bool is_address, bool shared)
{
    const struct instruction *user = consumer->instruction, *producer = producer_node->instruction;
    bool has_room = !consumer->is_fused && !consumer->scales_address;
    if (is_address)
        return producer->op == OP_add && has_immediate_last(producer) && !producer_node->scales_address &&
               !producer_node->is_fused;
    if (producer->op == OP_fneg || producer->op == OP_fabs)
        return type_is_float(user->type) &&
               (kind_of(user) == KIND_FLOAT || kind_of(user) == KIND_COMPARE || kind_of(user) == KIND_SFU);
    if (user->op == OP_add && type_bits(user->type) == 64 && has_room && scales_index(producer))
        return consumer->scales_address = true;
    if (shared || !has_room)
        return false;
    if (user->type == TYPE_pred && producer->op == OP_setp && source_count(producer) == 2)
        return consumer->is_fused = true;
    if (user->op == OP_add && type_bits(user->type) == 32 && !modifier_of(user, GROUP_LIMIT) && config->integer_mad)
        return consumer->is_fused = (producer->op == OP_shl && has_immediate_last(producer)) ||
                                    (producer->op == OP_mul && modifier_of(producer, GROUP_MODE) == MOD_lo);
    return false;
}

static bool is_logic(const struct instruction *instruction)
{
    enum opcode op = instruction->op;
    return (op == OP_and || op == OP_or || op == OP_xor || op == OP_not) && instruction->type != TYPE_pred;
}

static bool is_plain_sum(const struct node *node)
{
    const struct instruction *instruction = node->instruction;
    return (instruction->op == OP_add || instruction->op == OP_sub) && !node->is_fused &&
           (instruction->type == TYPE_s32 || instruction->type == TYPE_u32) && !modifier_of(instruction, GROUP_LIMIT);
}

/* What the consumer would read if it did the producer's work too. */
static uint32_t joint_inputs(const struct node *consumer, const struct node *producer)
{
    uint32_t inputs = consumer->source_count - 1 + producer->source_count + has_immediate_last(consumer->instruction) +
                      has_immediate_last(producer->instruction);
    for (uint32_t i = 0; i < consumer->source_count; i++)
        for (uint32_t j = 0; j < producer->source_count; j++)
            inputs -= consumer->sources[i] == producer->sources[j];
    return inputs;
}

/* The same decision for a sum of three or with a right shift, any logic on three, and logic that is only tested for
 * zero. */
static bool absorbs_third_input(struct node *consumer, const struct node *producer)
{
    const struct instruction *user = consumer->instruction;
    bool shifts_right = producer->instruction->op == OP_shr && has_immediate_last(producer->instruction);
    if (is_plain_sum(consumer) && (is_plain_sum(producer) || shifts_right))
        return consumer->is_fused = true;
    if (!is_logic(producer->instruction))
        return false;
    if (user->op == OP_setp)
        return source_count(user) == 2 && has_immediate_last(user) && !source_of(user, 1)->value;
    return is_logic(user) && joint_inputs(consumer, producer) <= 3;
}

static void take_over_sources(struct lowering *lowering, struct node *consumer, uint32_t value, struct node *producer)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < consumer->source_count; i++)
        if (consumer->sources[i] != value)
            consumer->sources[kept++] = consumer->sources[i];
    if (kept == consumer->source_count)
        return;
    consumer->source_count = kept;
    for (uint32_t i = 0; i < producer->source_count; i++)
        add_source(lowering, consumer, producer->sources[i]);
    if (--lowering->values.items[value].uses)
        return;
    producer->dropped = true;
    for (uint32_t i = 0; i < producer->source_count; i++)
        lowering->values.items[producer->sources[i]].uses--;
}

/* Whether its work can be done in a later block at no cost in registers. */
static bool travels(const struct lowering *lowering, const struct node *producer)
{
    return producer->source_count == 1 && lowering->values.items[producer->sources[0]].definitions == 1 &&
           (producer->instruction->op == OP_add || lowering->config->wide_multiply);
}

void fuse_pairs(struct lowering *lowering)
{
    const uint32_t *block_of = lowering->routine->flow.block_of;
    for (uint32_t i = 0; i < lowering->routine->function->code.count; i++) {
        struct node *consumer = &lowering->nodes[i];
        for (uint32_t j = 0; !consumer->dropped && j < source_count(consumer->instruction); j++) {
            uint32_t id = value_of(lowering, *source_of(consumer->instruction, j));
            const struct value *value = id == FOLDED ? NULL : &lowering->values.items[id];
            if (!value || value->definitions != 1 || value->definer >= i)
                continue;
            struct node *producer = &lowering->nodes[value->definer];
            bool is_far = block_of[value->definer] != block_of[i], is_shared = value->uses > 1 || is_far;
            if (producer->dropped || is_guarded(producer->instruction) || (is_far && !travels(lowering, producer)))
                continue;
            if (absorbs(lowering->config, consumer, producer, has_address(consumer->instruction) && j == 0,
                        is_shared) ||
                (lowering->config->three_inputs && !is_shared && absorbs_third_input(consumer, producer)))
                take_over_sources(lowering, consumer, id, producer);
        }
    }
}
