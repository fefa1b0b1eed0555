/* The JSON that makes a trace self-contained: the chip, each kernel with its source, and each launch.
 * Jansson's packers take over their values and fail on NULL, so one check at the end covers every allocation. */
#include "sim/config/export.h"
#include "sim/config/value.h"
#include "sim/report/source.h"
#include "sim/trace/recording.h"

enum { INSTRUCTION_TEXT_SIZE = 400 };

static void append(json_t **array, json_t *item)
{
    if (json_array_append_new(*array, item) == 0)
        return;
    json_decref(*array);
    *array = NULL;
}

static json_t *describe_names(const char *const *names, uint32_t count)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++)
        append(&list, json_string(names[i]));
    return list;
}

/* Stalls and units are numbered by these lists, so a later version may add to its own and still read the file. */
json_t *describe_chip(const struct config *config)
{
    json_t *values = json_array(), *stalls = json_array();
    for (const struct config_field *field = config_fields; field < config_fields + CONFIG_FIELD_COUNT; field++)
        append(&values, json_pack("[so]", field->key, json_from_text(field_spell(config, field).text)));
    for (uint32_t i = 0; i < STALL_COUNT; i++)
        append(&stalls, json_string(stall_info[i].name));
    return json_pack("{so so so so so}", "name", json_from_text(config->name), "config", values, "stalls", stalls,
                     "units", describe_names(unit_names, UNIT_COUNT), "spaces",
                     describe_names(space_names, SPACE_COUNT));
}

/* Compilers move floats with untyped instructions, so the register may know better. */
static json_t *describe_results(const struct function *function, const struct instruction *instruction)
{
    json_t *results = json_array();
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        const struct operand *operand = &instruction->operands[i];
        const struct reg *reg = operand->kind == OPERAND_REGISTER ? &function->registers.items[operand->index] : NULL;
        bool is_untyped = type_info[operand->type].class == CLASS_BITS;
        enum type type =
            reg && is_untyped && type_bits(reg->type) == type_bits(operand->type) ? reg->type : operand->type;
        append(&results, json_pack("[os]", json_from_text(reg ? reg->name : "_"), type_info[type].name));
    }
    return results;
}

static json_int_t branch_target(const struct routine *routine, const struct instruction *instruction)
{
    return instruction->op == OP_bra ? (json_int_t)routine->first_pc + source_of(instruction, 0)->index : -1;
}

static json_t *describe_instruction(const struct program *program, uint32_t pc)
{
    const struct instruction *instruction = program->sites[pc].instruction;
    const struct routine *routine = &program->routines.items[program->sites[pc].routine];
    struct source_line source = instruction->innermost.line && instruction->innermost.file == instruction->source.file
                                    ? instruction->innermost
                                    : instruction->source;
    char text[INSTRUCTION_TEXT_SIZE];
    instruction_one_line(instruction, text, sizeof text);
    return json_pack("[oIIIIIbo]", json_from_text(text), (json_int_t)instruction->line, (json_int_t)source.file,
                     (json_int_t)source.line, branch_target(routine, instruction),
                     (json_int_t)(accesses_memory(instruction) ? access_bytes(instruction) : 0),
                     kind_of(instruction) == KIND_ATOMIC, describe_results(routine->function, instruction));
}

static json_t *describe_machine(const struct machine *machine)
{
    json_t *code = json_array();
    for (uint32_t i = 0; i < machine->code.count; i++) {
        const struct machine_instruction *instruction = &machine->code.items[i];
        json_t *banks = json_array();
        for (uint32_t read = 0; read < instruction->bank_read_count; read++)
            append(&banks, json_integer(instruction->banks[read]));
        append(&code, json_pack("[Iiob]", (json_int_t)instruction->pc, instruction->unit, banks, false));
    }
    for (uint32_t pc = 0; pc < machine->program->size; pc = machine->program->sites[pc].stretch_end)
        if (machine->sites[pc].count)
            json_array_set_new(json_array_get(code, machine->sites[pc].first), 3, json_true());
    for (uint32_t i = 0; i < machine->loops.count * MAX_TURNS; i++)
        json_array_set_new(json_array_get(code, machine->loops.items[i / MAX_TURNS].turns[i % MAX_TURNS].first), 3,
                           json_true());
    return code;
}

/* A file goes by its base name, since a trace is passed on and its author's folders are nobody's business. */
static json_t *describe_sources(const struct program *program)
{
    struct sources sources = {0};
    struct diag diag;
    json_t *files = sources_load(&sources, program, &diag) ? json_array() : NULL;
    for (uint32_t i = 0; i < sources.files.count; i++) {
        const struct source_text *file = &sources.files.items[i];
        append(&files, json_pack("[Iso]", (json_int_t)file->number, basename(file->path),
                                 describe_names(file->lines.items, file->lines.count)));
    }
    sources_free(&sources);
    return files;
}

json_t *describe_kernel(const struct machine *machine)
{
    json_t *code = json_array();
    for (uint32_t pc = 0; pc < machine->program->size; pc++)
        append(&code, describe_instruction(machine->program, pc));
    return json_pack("{so so so}", "ptx", code, "machine", describe_machine(machine), "sources",
                     describe_sources(machine->program));
}

static uint64_t hash_text(uint64_t hash, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = hash * 257 + (uint8_t)text[i];
    return scramble(hash);
}

uint64_t kernel_fingerprint(const struct machine *machine)
{
    const struct program *program = machine->program;
    const char *name = program->routines.items[0].function->name;
    uint64_t hash = hash_text(machine->code.count, name, strlen(name));
    for (uint32_t pc = 0; pc < program->size; pc++) {
        const struct instruction *instruction = program->sites[pc].instruction;
        hash = hash_text(hash + instruction->line + ((uint64_t)instruction->source.line << 32), instruction->text.start,
                         instruction->text.length);
    }
    return hash;
}

static json_t *describe_buffers(const struct memory *memory)
{
    json_t *buffers = json_array();
    for (size_t i = 0; i < memory->count; i++) {
        const struct allocation *each = memory->allocations[i];
        if (each->name)
            append(&buffers,
                   json_pack("[oII]", json_from_text(each->name), (json_int_t)each->address, (json_int_t)each->size));
    }
    return buffers;
}

static json_t *describe_size(struct dim3 size)
{
    return json_pack("[III]", (json_int_t)size.x, (json_int_t)size.y, (json_int_t)size.z);
}

json_t *describe_launch(const struct recording *recording, const struct grid *grid, const struct occupancy *occupancy,
                        uint64_t number)
{
    return json_pack("{sI so so so sI sI s[II] so}", "number", (json_int_t)number, "name",
                     json_from_text(grid->kernel_name), "grid", describe_size(grid->size), "block",
                     describe_size(grid->block_size), "blocks_per_sm", (json_int_t)occupancy->blocks, "warps_per_sm",
                     (json_int_t)occupancy->warps, "sms", (json_int_t)recording->sm_range.first,
                     (json_int_t)recording->sm_range.last, "buffers", describe_buffers(grid->memory));
}
