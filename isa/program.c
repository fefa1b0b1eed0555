#include "isa/program.h"

#include <stdlib.h>
#include <string.h>

#include "isa/bits.h"
#include "isa/contraction.h"

enum { MAX_INSTRUCTIONS = 2000000 };
enum { RESERVED_SHARED_BYTES = 1024, MAX_SHARED_BYTES = 16 << 20, DYNAMIC_SHARED_ALIGNMENT = 16 };

#define NO_KEY ((struct text){"", 0})

uint32_t program_routine_of(const struct program *program, uint32_t function)
{
    const uint32_t *routine = table_find(&program->routine_of, NO_KEY, function);
    return routine ? *routine : NO_INDEX;
}

uint32_t program_shared_offset(const struct program *program, uint32_t variable)
{
    if (program->module->variables.items[variable]->is_extern)
        return program->dynamic_shared_offset;
    const uint32_t *offset = table_find(&program->shared_offsets, NO_KEY, variable);
    return offset ? *offset : 0;
}

struct location program_location(const struct program *program, uint32_t pc)
{
    const struct instruction *instruction = program->sites[pc].instruction;
    return (struct location){program->module->name, instruction->line, instruction->column};
}

void program_describe(const struct program *program, uint32_t pc, struct diag *diag)
{
    const struct instruction *instruction = program->sites[pc].instruction;
    const char *path = module_source_path(program->module, instruction->source.file);
    if (path && instruction->source.line)
        diag_append(diag, "%s:%u (%s:%u)", path, instruction->source.line, program->module->name, instruction->line);
    else
        diag_append(diag, "%s:%u", program->module->name, instruction->line);
}

const struct variable *program_shared_variable(const struct program *program, uint32_t address, uint32_t *offset)
{
    const struct variable *nearest = NULL;
    for (uint32_t pc = 0; pc < program->size; pc++) {
        const struct instruction *instruction = program->sites[pc].instruction;
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            uint32_t v = instruction->operands[i].index;
            if (instruction->operands[i].kind != OPERAND_VARIABLE ||
                program->module->variables.items[v]->space != SPACE_SHARED)
                continue;
            uint32_t start = program_shared_offset(program, v);
            if (start <= address && (!nearest || start > *offset)) {
                nearest = program->module->variables.items[v];
                *offset = start;
            }
        }
    }
    return nearest;
}

static void add_routine(struct arena *arena, struct program *program, uint32_t index, struct location needed_at)
{
    const struct function *function = program->module->functions.items[index];
    program->builtins |= bit(builtin_of(function));
    if (program_routine_of(program, index) != NO_INDEX || builtin_of(function))
        return;
    if (!function->is_defined)
        arena_fail(arena, DIAG_UNSUPPORTED, needed_at,
                   "'%s' has no body in this module, and the simulated device does not supply it", function->name);
    if (function->problem) {
        *arena->diag = (struct diag){.kind = DIAG_UNSUPPORTED};
        diag_append(arena->diag, "%s", function->problem);
        arena_abandon(arena);
    }
    if (function->cluster_use.line &&
        (program->routines.count ? program->routines.items[0].function : function)->cluster_blocks > 1)
        arena_fail(arena, DIAG_UNSUPPORTED, function->cluster_use, "clusters of more than one block are not supported");
    if (program->size + function->code.count > MAX_INSTRUCTIONS)
        arena_fail(arena, DIAG_UNSUPPORTED, function->at,
                   "a kernel and its functions may have at most %d instructions; split it", MAX_INSTRUCTIONS);
    table_put(arena, &program->routine_of, NO_KEY, index, program->routines.count);
    *LIST_ADD(arena, program->routines) = (struct routine){function, program->size, flow_analyse(arena, function)};
    program->size += function->code.count;
}

static void add_callees(struct arena *arena, struct program *program)
{
    const struct module *module = program->module;
    bool pointers_linked = false;
    for (uint32_t r = 0; r < program->routines.count; r++) {
        const struct function *caller = program->routines.items[r].function;
        for (uint32_t i = 0; i < caller->code.count; i++) {
            const struct instruction *call = &caller->code.items[i];
            struct location at = {module->name, call->line, call->column};
            if (call->op != OP_call)
                continue;
            if (source_of(call, 0)->kind == OPERAND_FUNCTION) {
                add_routine(arena, program, source_of(call, 0)->index, at);
                continue;
            }
            /* One that cannot run is left out, and faults only if it is really called. */
            for (uint32_t f = 0; !pointers_linked && f < module->functions.count; f++) {
                const struct function *target = module->functions.items[f];
                if (target->address_taken && target->is_defined && !target->is_kernel && !target->problem)
                    add_routine(arena, program, f, at);
            }
            pointers_linked = true;
        }
    }
}

bool reads_clock(const struct instruction *instruction)
{
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i].kind == OPERAND_SPECIAL &&
            special_info[instruction->operands[i].index].variance == VARIES_IN_TIME)
            return true;
    return false;
}

static bool stands_alone(const struct instruction *instruction)
{
    enum op_kind kind = kind_of(instruction);
    return is_strong_access(instruction) || kind == KIND_FENCE || kind == KIND_BARRIER || kind == KIND_SLEEP ||
           reads_clock(instruction) || is_copy_group(instruction);
}

static void lay_out_routine(struct program *program, uint32_t index)
{
    const struct routine *routine = &program->routines.items[index];
    const struct instruction *code = routine->function->code.items;
    struct site *sites = program->sites + routine->first_pc;
    for (uint32_t i = 0, start = 0; i < routine->function->code.count; i++) {
        sites[i] = (struct site){&code[i], index, 0};
        if (i + 1 == routine->flow.blocks[routine->flow.block_of[i]].end || kind_of(&code[i]) >= KIND_COLLECTIVE ||
            stands_alone(&code[i]) || stands_alone(&code[i + 1]) || i + 1 - start == MAX_STRETCH)
            for (; start <= i; start++)
                sites[start].stretch_end = routine->first_pc + i + 1;
    }
}

static int compare_indexes(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Those that the code names, in the order of their declarations. */
static index_list find_shared_variables(struct arena *arena, struct program *program)
{
    index_list used = {0};
    for (uint32_t pc = 0; pc < program->size; pc++) {
        const struct instruction *instruction = program->sites[pc].instruction;
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            struct operand operand = instruction->operands[i];
            if (operand.kind == OPERAND_SPECIAL && operand.index >= SPECIAL_reserved_smem_0 &&
                operand.index <= SPECIAL_aggr_smem_size)
                program->reserved_shared_bytes = RESERVED_SHARED_BYTES;
            if (operand.kind != OPERAND_VARIABLE)
                continue;
            const struct variable *variable = program->module->variables.items[operand.index];
            if (variable->is_extern && variable->space != SPACE_SHARED)
                arena_fail(arena, DIAG_UNSUPPORTED, program_location(program, pc),
                           "'%s' is defined in another module; put its definition in this one", variable->name);
            if (variable->space == SPACE_SHARED && !table_find(&program->shared_offsets, NO_KEY, operand.index)) {
                table_put(arena, &program->shared_offsets, NO_KEY, operand.index, 0);
                *LIST_ADD(arena, used) = operand.index;
            }
        }
    }
    if (used.count)
        qsort(used.items, used.count, sizeof *used.items, compare_indexes);
    return used;
}

/* Every .extern array starts where the static variables end. */
static void lay_out_shared_memory(struct arena *arena, struct program *program)
{
    index_list used = find_shared_variables(arena, program);
    uint64_t top = program->reserved_shared_bytes, dynamic_alignment = DYNAMIC_SHARED_ALIGNMENT;
    for (uint32_t i = 0; i < used.count; i++) {
        const struct variable *variable = program->module->variables.items[used.items[i]];
        if (variable->is_extern) {
            dynamic_alignment = max_u64(dynamic_alignment, variable->alignment);
            continue;
        }
        top = round_up(top, variable->alignment);
        table_put(arena, &program->shared_offsets, NO_KEY, used.items[i], (uint32_t)top);
        top += variable->size;
        if (top > MAX_SHARED_BYTES)
            arena_fail(arena, DIAG_BAD_LAUNCH, variable->at, "'%s' takes a block past 16 MiB of shared memory",
                       variable->name);
    }
    program->static_shared_bytes = (uint32_t)top - program->reserved_shared_bytes;
    program->dynamic_shared_offset = (uint32_t)round_up(top, dynamic_alignment);
}

struct program *program_link(struct arena *arena, const struct module *module, uint32_t kernel, bool contracts)
{
    struct program *program = ARENA_NEW(arena, struct program, 1);
    program->module = module;
    add_routine(arena, program, kernel, module->functions.items[kernel]->at);
    add_callees(arena, program);
    for (uint32_t r = 0; contracts && r < program->routines.count; r++) {
        struct routine *routine = &program->routines.items[r];
        routine->function = contract(arena, module, routine->function, &routine->flow);
    }
    program->sites = ARENA_NEW(arena, struct site, program->size);
    for (uint32_t r = 0; r < program->routines.count; r++)
        lay_out_routine(program, r);
    lay_out_shared_memory(arena, program);
    return program;
}

void program_allow_stepping(struct arena *arena, struct program *program)
{
    program->stepping = ARENA_NEW(arena, struct stepping, 1);
    program->stepping->arena = arena;
    for (uint32_t pc = 0; pc < program->size; pc++)
        program->sites[pc].stretch_end = pc + 1;
}
