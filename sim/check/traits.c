/* What the code of a launch shows before it runs: its declared arrays, and what each access is for. */
#include <string.h>

#include "isa/names.h"
#include "sim/check/state.h"

enum { MAX_GROUP_SPAN = 256, MAX_GROUP_DISTANCE = 64, MAX_SEED_PASSES = 8 };

struct register_facts {
    bool is_read, is_compared, seeds_swap;
    bool is_depot; /* it holds the start of the array into which compilers put all of a function's local variables */
    /* It is this far from another register, by its latest definition */
    uint32_t root;
    int64_t distance;
};

struct study {
    struct checked_launch *launch;
    const struct module *module;
    uint32_t *array_of;  /* by variable */
    bool *seeding_param; /* by variable */
    bool *swaps;         /* by routine: it, or one that it calls, has a compare-and-swap */
    /* Of the routine in hand */
    const struct routine *routine;
    const struct instruction *code;
    uint32_t size;
    struct register_facts *registers;
    struct traits *traits;
};

static struct register_facts *facts_of(const struct study *study, const struct operand *operand)
{
    return operand->kind == OPERAND_REGISTER ? &study->registers[operand->index] : NULL;
}

static void find_uses(const struct study *study)
{
    for (const struct instruction *instruction = study->code; instruction < study->code + study->size; instruction++) {
        for (uint32_t i = 0; i < source_count(instruction); i++) {
            struct register_facts *facts = facts_of(study, source_of(instruction, i));
            if (facts) {
                facts->is_read = true;
                facts->is_compared |= kind_of(instruction) == KIND_COMPARE;
            }
        }
    }
    const operand_list *results = &study->routine->function->results;
    for (uint32_t i = 0; i < results->count; i++)
        if (facts_of(study, &results->items[i]))
            facts_of(study, &results->items[i])->is_read = true;
}

/* A loop around a compare-and-swap starts from a plain load, which is allowed to be stale. */

static bool swaps(const struct study *study, const struct instruction *instruction)
{
    if (instruction->op != OP_call || source_of(instruction, 0)->kind != OPERAND_FUNCTION)
        return instruction->op == OP_atom_cas;
    uint32_t callee = program_routine_of(study->launch->program, source_of(instruction, 0)->index);
    return callee != NO_INDEX && study->swaps[callee];
}

static void find_swapping_routines(const struct study *study)
{
    const struct program *program = study->launch->program;
    bool changed = true;
    for (uint32_t pass = 0; changed && pass < MAX_SEED_PASSES; pass++) {
        changed = false;
        for (const struct site *site = program->sites + program->size; site-- > program->sites;)
            if (!study->swaps[site->routine] && swaps(study, site->instruction))
                changed = study->swaps[site->routine] = true;
    }
}

static bool *seed_flag(const struct study *study, const struct operand *operand)
{
    if (operand->kind == OPERAND_VARIABLE)
        return &study->seeding_param[operand->index];
    return operand->kind == OPERAND_REGISTER ? &facts_of(study, operand)->seeds_swap : NULL;
}

static bool passes_on_seed(const struct study *study, const struct instruction *instruction)
{
    bool copies = instruction->op == OP_mov || instruction->op == OP_call ||
                  (accesses_memory(instruction) && instruction->space == SPACE_PARAM);
    const bool *target = copies ? seed_flag(study, instruction->operands) : NULL;
    return (target && *target) || (instruction->op == OP_call && swaps(study, instruction));
}

static void find_seeds(const struct study *study)
{
    for (uint32_t pass = 0; pass < MAX_SEED_PASSES; pass++) {
        for (const struct instruction *instruction = study->code + study->size; instruction-- > study->code;) {
            bool passes_on = passes_on_seed(study, instruction);
            for (uint32_t i = 0; i < source_count(instruction); i++) {
                bool *flag = seed_flag(study, source_of(instruction, i));
                if (flag && (passes_on || (instruction->op == OP_atom_cas && i == 1)))
                    *flag = true;
            }
        }
    }
}

/* Arrays */

static uint32_t add_array(struct checked_launch *launch, struct declared_array array)
{
    *LIST_ADD(&launch->arena, launch->arrays) = array;
    return launch->arrays.count - 1;
}

static bool is_depot(const struct variable *variable)
{
    return variable->space == SPACE_LOCAL && strncmp(variable->name, "__local_depot", strlen("__local_depot")) == 0;
}

static uint32_t array_of_variable(const struct study *study, uint32_t index)
{
    const struct variable *variable = study->module->variables.items[index];
    struct checked_launch *launch = study->launch;
    struct declared_array array = {is_depot(variable) ? NULL : plain_variable_name(variable->name), variable->space,
                                   variable->offset, (uint32_t)variable->size};
    bool is_kernel_param = variable->space == SPACE_PARAM && !variable->in_frame;
    if (study->array_of[index] ||
        !(variable->space == SPACE_SHARED || variable->space == SPACE_LOCAL || is_kernel_param))
        return study->array_of[index];
    if (variable->space == SPACE_SHARED)
        array.start = program_shared_offset(launch->program, index);
    if (variable->is_extern)
        array.size = launch->grid->dynamic_shared_bytes;
    return study->array_of[index] = add_array(launch, array);
}

/* LLVM takes the address of a variable in the depot by an add.u64, and does all other arithmetic by add.s64. */
static bool starts_local_variable(const struct study *study, const struct instruction *instruction)
{
    if (instruction->op != OP_add || instruction->type != TYPE_u64)
        return false;
    const struct register_facts *base = facts_of(study, source_of(instruction, 0));
    return base && base->is_depot && source_of(instruction, 1)->kind == OPERAND_IMMEDIATE;
}

/* Each variable ends where the next one starts. Those from `first` on are of this depot. */
static uint32_t split_depot(struct checked_launch *launch, struct declared_array depot, uint32_t first, uint64_t offset)
{
    if (offset >= depot.size)
        return 0;
    struct declared_array part = {NULL, SPACE_LOCAL, depot.start + (uint32_t)offset, depot.size - (uint32_t)offset};
    for (uint32_t id = first; id < launch->arrays.count; id++) {
        struct declared_array *other = &launch->arrays.items[id];
        if (other->start == part.start)
            return id;
        if (other->start < part.start)
            other->size = min_u64(other->size, part.start - other->start);
        else
            part.size = min_u64(part.size, other->start - part.start);
    }
    return add_array(launch, part);
}

static void find_arrays(const struct study *study)
{
    uint32_t depot = 0;
    for (uint32_t at = 0; at < study->size; at++) {
        const struct instruction *instruction = &study->code[at];
        if ((kind_of(instruction) != KIND_MOVE && !has_address(instruction)) || !source_count(instruction))
            continue;
        const struct operand *source = source_of(instruction, 0);
        bool takes_depot = facts_of(study, source) && facts_of(study, source)->is_depot && instruction->op == OP_cvta;
        if (source->kind == OPERAND_VARIABLE) {
            study->traits[at].array = array_of_variable(study, source->index);
            takes_depot = kind_of(instruction) == KIND_MOVE && is_depot(study->module->variables.items[source->index]);
            depot = takes_depot ? study->traits[at].array : depot;
        }
        if (takes_depot && facts_of(study, instruction->operands))
            facts_of(study, instruction->operands)->is_depot = true;
    }
    struct checked_launch *launch = study->launch;
    for (uint32_t at = 0, first = launch->arrays.count; depot && at < study->size; at++)
        if (starts_local_variable(study, &study->code[at]))
            study->traits[at].array =
                split_depot(launch, launch->arrays.items[depot], first, source_of(&study->code[at], 1)->value);
}

/* Groups of loads */

struct load_address {
    uint32_t root; /* 0 for what is not a load; a register plus one, or a variable counted from the top */
    int64_t distance;
};

static struct load_address resolve(const struct study *study, const struct operand *base, uint64_t distance)
{
    const struct register_facts *facts = facts_of(study, base);
    if (facts && facts->root)
        return (struct load_address){facts->root, (int64_t)((uint64_t)facts->distance + distance)};
    return (struct load_address){facts ? base->index + 1 : ~base->index, (int64_t)distance};
}

static uint32_t span_of_group(const struct study *study, const struct load_address *addresses, uint32_t at)
{
    const struct flow *flow = &study->routine->flow;
    const struct basic_block *block = &flow->blocks[flow->block_of[at]];
    uint32_t first = at - min_u64(at - block->first, MAX_GROUP_DISTANCE), span = 0;
    for (uint32_t other = first; other < min_u64(block->end, at + MAX_GROUP_DISTANCE); other++) {
        uint64_t distance = (uint64_t)addresses[at].distance - (uint64_t)addresses[other].distance;
        if (addresses[other].root == addresses[at].root && distance <= MAX_GROUP_SPAN &&
            study->code[other].innermost.line == study->code[at].innermost.line)
            span = max_u64(span, distance);
    }
    return span;
}

static void find_groups(const struct study *study)
{
    struct load_address *addresses = ARENA_NEW(&study->launch->arena, struct load_address, study->size);
    for (uint32_t at = 0; at < study->size; at++) {
        const struct instruction *instruction = &study->code[at];
        if (kind_of(instruction) == KIND_LOAD)
            addresses[at] = resolve(study, source_of(instruction, 0), source_of(instruction, 0)->value);
        if (instruction->op == OP_add && source_of(instruction, 1)->kind == OPERAND_IMMEDIATE &&
            facts_of(study, instruction->operands)) {
            struct load_address sum = resolve(study, source_of(instruction, 0), source_of(instruction, 1)->value);
            facts_of(study, instruction->operands)->root = sum.root;
            facts_of(study, instruction->operands)->distance = sum.distance;
        }
    }
    for (uint32_t at = 0; at < study->size; at++)
        if (addresses[at].root)
            study->traits[at].copied_span = span_of_group(study, addresses, at);
}

/* Accesses */

static uint32_t bytes_read_later(const struct study *study, const struct instruction *instruction)
{
    uint32_t bytes = type_bytes(instruction->type), used = 0;
    if (is_opaque(instruction))
        return UINT32_MAX;
    for (uint32_t i = 0; i < instruction->result_count; i++)
        if (facts_of(study, &instruction->operands[i]) && facts_of(study, &instruction->operands[i])->is_read)
            used |= (uint32_t)(low_bits(bytes) << i * bytes);
    return used;
}

static void describe_access(const struct study *study, const struct instruction *instruction, struct traits *traits)
{
    enum modifier order = modifier_of(instruction, GROUP_ORDER);
    const struct register_facts *result = instruction->result_count ? facts_of(study, instruction->operands) : NULL;
    uint32_t used = bytes_read_later(study, instruction);
    bool is_load = kind_of(instruction) == KIND_LOAD;
    /* Code from before the memory model polls with accesses that bypass the L1. */
    bool communicates =
        is_strong_access(instruction) || (modifier_of(instruction, GROUP_CACHING) == MOD_cg && !is_opaque(instruction));
    traits->used_bytes = is_load && used ? used : (uint32_t)low_bits(access_bytes(instruction));
    traits->strong = communicates || (is_load && result && result->seeds_swap);
    traits->observes = communicates && used && (is_load || !is_mbarrier_access(instruction));
    traits->awaits_fence = is_load && order == MOD_relaxed;
    traits->releases = order == MOD_release || order == MOD_acq_rel || instruction->op == OP_cp_bulk_load ||
                       instruction->op == OP_mbarrier_copies;
    traits->exchanges_data = is_load && order == MOD_volatile && result && !result->is_compared;
}

static uint32_t count_marks(const struct code *code, uint32_t index)
{
    const struct routine *routine = &code->program->routines.items[index];
    const struct frame_layout *layout = &code->layouts[index];
    uint32_t count = mark_index((struct place){layout->register_bytes, .class = SLOT_64});
    for (const struct op *op = code->ops + routine->first_pc;
         op < code->ops + routine->first_pc + routine->function->code.count; op++) {
        if (op->guarded)
            count = max_u64(count, mark_index((struct place){op->guard_offset, .class = SLOT_PREDICATE}) + 1);
        for (uint32_t i = 0; i < op->instruction->operand_count; i++)
            if (op_places(op)[i].bank == BANK_FRAME)
                count = max_u64(count, mark_index(op_places(op)[i]) + 1);
    }
    return count;
}

static void study_routine(struct study *study, uint32_t index)
{
    struct checked_launch *launch = study->launch;
    study->routine = &launch->program->routines.items[index];
    study->code = study->routine->function->code.items;
    study->size = study->routine->function->code.count;
    study->traits = launch->traits + study->routine->first_pc;
    study->registers = ARENA_NEW(&launch->arena, struct register_facts, study->routine->function->registers.count);
    find_uses(study);
    if (study->swaps[index])
        find_seeds(study);
    find_arrays(study);
    find_groups(study);
    for (uint32_t at = 0; at < study->size; at++) {
        study->traits[at].narrow = modifier_of(&study->code[at], GROUP_SCOPE) == MOD_cta ||
                                   is_mbarrier_access(&study->code[at]) || study->code[at].op == OP_cp_bulk_load;
        if (accesses_memory(&study->code[at]))
            describe_access(study, &study->code[at], &study->traits[at]);
    }
    launch->mark_counts[index] = count_marks(launch->grid->code, index);
    launch->most_marks = max_u64(launch->most_marks, launch->mark_counts[index]);
}

void study_program(struct checked_launch *launch)
{
    const struct program *program = launch->program;
    struct arena *arena = &launch->arena;
    struct study study = {
        .launch = launch,
        .module = program->module,
        .array_of = ARENA_NEW(arena, uint32_t, program->module->variables.count),
        .seeding_param = ARENA_NEW(arena, bool, program->module->variables.count),
        .swaps = ARENA_NEW(arena, bool, program->routines.count),
    };
    launch->traits = ARENA_NEW(arena, struct traits, program->size);
    launch->mark_counts = ARENA_NEW(arena, uint32_t, program->routines.count);
    add_array(launch, (struct declared_array){0});
    find_swapping_routines(&study);
    for (uint32_t r = 0; r < program->routines.count; r++)
        study_routine(&study, r);
}
