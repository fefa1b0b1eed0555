/* The chunks that hold JSON. Every value is checked as it is taken, and a bad one abandons the job. */
#include <jansson.h>

#include "sim/config/value.h"
#include "sim/report/source.h"
#include "sim/trace/reading.h"

enum { MAX_ACCESS_BYTES = 32, MAX_BLOCK_THREADS = 1024 };

struct parser {
    struct trace *trace;
    struct arena *arena;
    struct chunk *chunk;
    struct trace_launch *launch;
    json_t *root;
};

static void require(const struct parser *parser, bool condition)
{
    if (condition)
        return;
    chunk_mark_damaged(parser->trace, parser->chunk);
    arena_abandon(parser->arena);
}

static uint64_t number_of(const struct parser *parser, const json_t *value, uint64_t least, uint64_t greatest)
{
    json_int_t number = json_integer_value(value);
    require(parser, json_is_integer(value) && number >= 0 && (uint64_t)number >= least && (uint64_t)number <= greatest);
    return (uint64_t)number;
}

static uint64_t number_at(const struct parser *parser, const json_t *row, size_t index, uint64_t greatest)
{
    return number_of(parser, json_array_get(row, index), 0, greatest);
}

static const char *text_of(const struct parser *parser, const json_t *value)
{
    require(parser, json_is_string(value));
    return printable_text(parser->arena, (struct text){json_string_value(value), json_string_length(value)});
}

static json_t *member(const struct parser *parser, const char *key)
{
    return json_object_get(parser->root, key);
}

static bool is_text(const json_t *value, const char *text)
{
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

static bool parse(struct trace *trace, struct chunk *chunk, struct trace_launch *launch, void (*job)(void *context))
{
    struct cursor payload = chunk->is_damaged ? (struct cursor){.is_bad = true} : chunk_payload(trace, chunk);
    json_t *root = payload.is_bad ? NULL : json_loadb((const char *)payload.at, chunk->header.bytes, 0, NULL);
    struct parser parser = {trace, &trace->arena, chunk, launch, root};
    bool parsed = root && arena_run(&trace->arena, &trace->damage, job, &parser);
    if (!parsed)
        chunk_mark_damaged(trace, chunk);
    json_decref(root);
    return parsed;
}

/* A name that this build lacks gets `unknown`. */
static void read_numbering(const struct parser *parser, const char *key, const char *const *names, uint32_t count,
                           uint8_t unknown, struct numbering *numbering)
{
    const json_t *list = member(parser, key);
    require(parser, json_array_size(list) && json_array_size(list) <= MAX_NAMES);
    numbering->count = (uint32_t)json_array_size(list);
    for (uint32_t theirs = 0; theirs < numbering->count; theirs++) {
        numbering->ours[theirs] = unknown;
        for (uint32_t ours = 0; ours < count; ours++)
            if (is_text(json_array_get(list, theirs), names[ours]))
                numbering->ours[theirs] = (uint8_t)ours;
    }
}

/* Keys and policies that this build lacks are passed over; keys that the file lacks get their defaults.
 * A plug-in is only a name here: nothing that reads a trace makes a device, which is what would load it. */
static void read_config(const struct parser *parser, struct config *config)
{
    const struct location nowhere = {0};
    struct diag ignored;
    for (const struct config_field *field = config_fields; field < config_fields + CONFIG_FIELD_COUNT; field++)
        value_parse(field, field->default_text, field_member(config, field), nowhere, &ignored);
    size_t i;
    const json_t *row;
    json_array_foreach (member(parser, "config"), i, row) {
        const struct config_field *field = field_find(text_of(parser, json_array_get(row, 0)));
        const char *text = text_of(parser, json_array_get(row, 1));
        require(parser, !field || field_assign(config, field, text, NULL, nowhere, &ignored) || field_is_choice(field));
    }
    require(parser, i && config_validate(config, &ignored));
    snprintf(config->name, sizeof config->name, "%s", text_of(parser, member(parser, "name")));
}

static void read_chip(void *context)
{
    const struct parser *parser = context;
    struct trace *trace = parser->trace;
    const char *stall_names[STALL_COUNT];
    for (uint32_t i = 0; i < STALL_COUNT; i++)
        stall_names[i] = stall_info[i].name;
    read_config(parser, &trace->config);
    read_numbering(parser, "stalls", stall_names, STALL_COUNT, STALL_dependency, &trace->stalls);
    read_numbering(parser, "units", unit_names, UNIT_COUNT, UNIT_CONTROL, &trace->units);
    read_numbering(parser, "spaces", space_names, SPACE_COUNT, SPACE_GLOBAL, &trace->spaces);
}

bool parse_chip(struct trace *trace, struct chunk *chunk)
{
    return parse(trace, chunk, NULL, read_chip);
}

static void read_source(const struct parser *parser, const json_t *row, struct trace_source *source)
{
    source->number = number_at(parser, row, 0, UINT32_MAX);
    source->name = text_of(parser, json_array_get(row, 1));
    size_t i;
    const json_t *line;
    json_array_foreach (json_array_get(row, 2), i, line) {
        const char *text = text_of(parser, line);
        *LIST_ADD(parser->arena, source->lines) = text;
    }
}

static struct trace_register read_register(const struct parser *parser, const json_t *row)
{
    struct trace_register reg = {text_of(parser, json_array_get(row, 0)), TYPE_b64};
    for (enum type type = 0; type < TYPE_COUNT; type++)
        if (is_text(json_array_get(row, 1), type_info[type].name))
            reg.type = type;
    return reg;
}

static void read_instruction(const struct parser *parser, const json_t *row, struct trace_kernel *kernel, size_t pc)
{
    struct trace_instruction *instruction = &kernel->ptx.items[pc];
    instruction->text = text_of(parser, json_array_get(row, 0));
    instruction->ptx_line = number_at(parser, row, 1, UINT32_MAX);
    uint32_t file = number_at(parser, row, 2, UINT32_MAX);
    instruction->source_line = number_at(parser, row, 3, UINT32_MAX);
    for (uint32_t i = 0; instruction->source_line && i < kernel->sources.count; i++)
        if (kernel->sources.items[i].number == file)
            instruction->source = &kernel->sources.items[i];
    const char *last_word = strrchr(instruction->text, ' ');
    if (json_integer_value(json_array_get(row, 4)) >= 0 && last_word)
        kernel->ptx.items[number_at(parser, row, 4, kernel->ptx.count - 1)].label = last_word + 1;
    instruction->access_bytes = number_at(parser, row, 5, MAX_ACCESS_BYTES);
    require(parser, !instruction->access_bytes || is_power_of_two(instruction->access_bytes));
    instruction->is_atomic = json_is_true(json_array_get(row, 6));
    instruction->is_folded = true;
    size_t i;
    const json_t *result;
    json_array_foreach (json_array_get(row, 7), i, result) {
        struct trace_register reg = read_register(parser, result);
        *LIST_ADD(parser->arena, instruction->results) = reg;
    }
}

static void read_machine_instruction(const struct parser *parser, const json_t *row, struct trace_kernel *kernel)
{
    const struct trace *trace = parser->trace;
    const json_t *banks = json_array_get(row, 2);
    struct trace_machine_instruction *instruction = LIST_ADD(parser->arena, kernel->machine);
    instruction->pc = number_at(parser, row, 0, kernel->ptx.count - 1);
    instruction->unit = trace->units.ours[number_at(parser, row, 1, trace->units.count - 1)];
    instruction->bank_read_count = min_u64(json_array_size(banks), MAX_BANK_READS);
    for (uint32_t i = 0; i < instruction->bank_read_count; i++)
        instruction->banks[i] = number_at(parser, banks, i, trace->config.register_banks - 1);
    instruction->starts_stretch = json_is_true(json_array_get(row, 3));
    kernel->ptx.items[instruction->pc].is_folded = false;
    kernel->units |= bit(instruction->unit);
}

static void read_kernel(void *context)
{
    const struct parser *parser = context;
    struct trace_kernel *kernel = ARENA_NEW(parser->arena, struct trace_kernel, 1);
    size_t i;
    const json_t *row;
    json_array_foreach (member(parser, "sources"), i, row)
        read_source(parser, row, LIST_ADD(parser->arena, kernel->sources));
    kernel->ptx.count = (uint32_t)json_array_size(member(parser, "ptx"));
    require(parser, kernel->ptx.count);
    kernel->ptx.items = ARENA_NEW(parser->arena, struct trace_instruction, kernel->ptx.count);
    json_array_foreach (member(parser, "ptx"), i, row)
        read_instruction(parser, row, kernel, i);
    json_array_foreach (member(parser, "machine"), i, row)
        read_machine_instruction(parser, row, kernel);
    parser->chunk->kernel = kernel;
}

static struct dim3 read_size(const struct parser *parser, const char *key, uint32_t most_in_x, uint32_t most)
{
    const json_t *size = member(parser, key);
    return (struct dim3){number_of(parser, json_array_get(size, 0), 1, most_in_x),
                         number_of(parser, json_array_get(size, 1), 1, most),
                         number_of(parser, json_array_get(size, 2), 1, most)};
}

static void read_launch(void *context)
{
    const struct parser *parser = context;
    struct trace_launch *launch = parser->launch;
    const struct config *config = launch->config;
    launch->number = number_of(parser, member(parser, "number"), 1, INT64_MAX);
    launch->name = text_of(parser, member(parser, "name"));
    launch->grid = read_size(parser, "grid", INT32_MAX, INT32_MAX);
    launch->block = read_size(parser, "block", MAX_BLOCK_THREADS, MAX_BLOCK_THREADS);
    launch->warps_per_block = divide_up(dim3_volume(launch->block), config->warp_size);
    launch->blocks_per_sm = number_of(parser, member(parser, "blocks_per_sm"), 1, config->max_blocks);
    launch->slots = number_of(parser, member(parser, "warps_per_sm"), 1, config->max_warps);
    require(parser, launch->slots == (uint64_t)launch->blocks_per_sm * launch->warps_per_block);
    launch->sms.last = number_at(parser, member(parser, "sms"), 1, config->sm_count - 1);
    launch->sms.first = number_at(parser, member(parser, "sms"), 0, launch->sms.last);
    size_t i;
    const json_t *row;
    json_array_foreach (member(parser, "buffers"), i, row) {
        struct trace_buffer buffer = {text_of(parser, json_array_get(row, 0)), number_at(parser, row, 1, INT64_MAX),
                                      number_at(parser, row, 2, INT64_MAX)};
        *LIST_ADD(parser->arena, launch->buffers) = buffer;
    }
    launch->kernel = launch->code->kernel;
}

bool parse_launch(struct trace_launch *launch)
{
    return (launch->code->kernel || parse(launch->trace, launch->code, launch, read_kernel)) &&
           parse(launch->trace, launch->description, launch, read_launch);
}

/* What was not modelled is null, and what a later version counts is missing. */
static uint64_t count_of(const struct parser *parser, const json_t *value)
{
    return json_is_integer(value) ? number_of(parser, value, 0, INT64_MAX) : 0;
}

static void read_result(void *context)
{
    const struct parser *parser = context;
    struct trace_launch *launch = parser->launch;
    if (!json_is_object(member(parser, "stalls")))
        return;
    for (uint32_t i = 0; i < CTR_COUNT; i++)
        launch->total.counters[i] = count_of(parser, member(parser, counter_info[i].name));
    for (uint32_t i = 0; i < STALL_COUNT; i++)
        launch->total.stalls[i] = count_of(parser, json_object_get(member(parser, "stalls"), stall_info[i].name));
    launch->ipc = json_number_value(member(parser, "ipc"));
    launch->verdict = text_of(parser, member(parser, "bottleneck"));
    launch->outcome = text_of(parser, member(parser, "outcome"));
    launch->has_result = true;
}

bool parse_result(struct trace_launch *launch)
{
    return parse(launch->trace, launch->result, launch, read_result);
}
