#include "sim/profile/profile.h"

#include <string.h>

#include "isa/bits.h"

struct reader {
    struct profile *profile;
    struct arena *arena;
    json_t *record, *member;
};

/* A record comes from the program's process, so nothing in it is taken on trust. */
static void require(const struct reader *reader, bool condition)
{
    if (!condition)
        arena_fail(reader->arena, DIAG_BAD_INPUT, (struct location){0},
                   "the program left a damaged profile of a launch");
}

static void unpack(const struct reader *reader, json_t *value, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int failed = json_vunpack_ex(value, NULL, 0, format, args);
    va_end(args);
    require(reader, !failed);
}

static const char *keep(const struct reader *reader, const char *text)
{
    return printable_text(reader->arena, (struct text){text, strlen(text)});
}

static uint64_t integer_in(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

static void read_lines(const struct reader *reader, const json_t *listing, struct kernel_profile *kernel)
{
    size_t index = 0;
    json_t *row = NULL;
    const char *text = NULL;
    json_array_foreach (json_object_get(listing, "files"), index, row) {
        uint32_t kind = 0;
        unpack(reader, row, "[si]", &text, &kind);
        *LIST_ADD(reader->arena, kernel->files) = (struct profiled_file){keep(reader, text), kind};
    }
    json_array_foreach (json_object_get(listing, "lines"), index, row) {
        uint32_t file = 0, number = 0;
        unpack(reader, row, "[iis]", &file, &number, &text);
        require(reader, file < kernel->files.count);
        *LIST_ADD(reader->arena, kernel->lines) =
            (struct profiled_line){.file = &kernel->files.items[file], .number = number, .text = keep(reader, text)};
    }
}

static void read_code(const struct reader *reader, const json_t *rows, struct kernel_profile *kernel)
{
    kernel->code.count = json_array_size(rows);
    kernel->code.items = ARENA_NEW(reader->arena, struct profiled_instruction, kernel->code.count);
    for (uint32_t pc = 0; pc < kernel->code.count; pc++) {
        struct profiled_instruction *instruction = &kernel->code.items[pc];
        uint32_t kind = 0, is_fp64 = 0, is_matrix = 0;
        unpack(reader, json_array_get(rows, pc), "[iisibbi]", &instruction->line, &instruction->ptx_line,
               &instruction->text, &kind, &is_fp64, &is_matrix, &instruction->access_bytes);
        require(reader, instruction->line < kernel->lines.count);
        instruction->text = keep(reader, instruction->text);
        instruction->kind = kind;
        instruction->is_fp64 = is_fp64;
        instruction->is_matrix = is_matrix;
        *LIST_ADD(reader->arena, kernel->lines.items[instruction->line].code) = instruction;
    }
}

static struct kernel_profile *find_kernel(const struct reader *reader)
{
    struct profile *profile = reader->profile;
    uint64_t id = integer_in(reader->member, "id");
    for (uint32_t i = 0; i < profile->kernels.count; i++)
        if (profile->kernels.items[i]->id == id)
            return profile->kernels.items[i];
    struct kernel_profile *kernel = ARENA_NEW(reader->arena, struct kernel_profile, 1);
    const char *symbol = NULL, *name = NULL;
    json_t *listing = NULL;
    unpack(reader, reader->record, "{sssss{so}}", "kernel", &symbol, "kernel_name", &name, "profile", "listing",
           &listing);
    kernel->id = id;
    kernel->config = profile->config;
    kernel->result =
        (struct launch_result){.kernel = keep(reader, symbol), .kernel_name = keep(reader, name), .timed = true};
    read_lines(reader, listing, kernel);
    read_code(reader, json_object_get(listing, "code"), kernel);
    *LIST_ADD(reader->arena, profile->kernels) = kernel;
    return kernel;
}

static struct tally read_total(const json_t *record)
{
    struct tally total;
    for (enum counter i = 0; i < CTR_COUNT; i++)
        total.counters[i] = integer_in(record, counter_info[i].name);
    for (enum stall i = 0; i < STALL_COUNT; i++)
        total.stalls[i] = integer_in(json_object_get(record, "stalls"), stall_info[i].name);
    return total;
}

static void read_notes(const struct reader *reader, struct launch_result *result)
{
    const json_t *notes = json_object_get(reader->record, "notes");
    result->note_count = min_u64(json_array_size(notes), MAX_NOTES);
    for (uint32_t i = 0; i < result->note_count; i++) {
        const char *note = NULL;
        unpack(reader, json_array_get(notes, i), "s", &note);
        snprintf(result->notes[i], NOTE_SIZE, "%s", keep(reader, note));
    }
}

/* Registers are a property of the launch, so they too are the longest one's and not a sum. */
static void add_launch(const struct reader *reader, struct kernel_profile *kernel)
{
    struct launch_result *result = &kernel->result;
    struct dim3 grid, block;
    unpack(reader, reader->record, "{s[iii]s[iii]}", "grid", &grid.x, &grid.y, &grid.z, "block", &block.x, &block.y,
           &block.z);
    kernel->shapes_differ |= kernel->launches && (memcmp(&grid, &result->grid, sizeof grid) != 0 ||
                                                  memcmp(&block, &result->block, sizeof block) != 0);
    struct tally total = read_total(reader->record);
    uint64_t registers = total.counters[CTR_registers];
    total.counters[CTR_registers] = 0;
    tally_add(&result->total, &total);
    reader->profile->cycles += total.counters[CTR_cycles];
    if (integer_in(reader->member, "outcome") != DIAG_NONE)
        result->outcome = integer_in(reader->member, "outcome");
    if (kernel->launches++ && total.counters[CTR_cycles] <= kernel->longest_cycles)
        return;
    kernel->longest_cycles = total.counters[CTR_cycles];
    result->grid = grid;
    result->block = block;
    result->shared_bytes = integer_in(reader->record, "shared_bytes");
    result->total.counters[CTR_registers] = registers;
    read_notes(reader, result);
    struct block_needs needs = {dim3_volume(block), registers, result->shared_bytes};
    require(reader, occupancy_compute(&kernel->config, needs, &result->occupancy, reader->arena->diag));
}

static void add_tally(const struct reader *reader, const json_t *row, struct kernel_profile *kernel)
{
    uint64_t pc = (uint64_t)json_integer_value(json_array_get(row, 0));
    require(reader, pc < kernel->code.count);
    struct tally tally = {0};
    for (size_t at = 1; at < json_array_size(row); at += 2) {
        uint64_t index = (uint64_t)json_integer_value(json_array_get(row, at));
        require(reader, index < CTR_COUNT + STALL_COUNT);
        *(index < CTR_COUNT ? &tally.counters[index] : &tally.stalls[index - CTR_COUNT]) =
            (uint64_t)json_integer_value(json_array_get(row, at + 1));
    }
    struct profiled_instruction *instruction = &kernel->code.items[pc];
    tally_add(&instruction->tally, &tally);
    tally_add(&kernel->lines.items[instruction->line].tally, &tally);
    tally_add(&kernel->in_code, &tally);
    instruction->pattern_is_stale = tally.counters[CTR_warp_instructions] > instruction->most_executions;
    instruction->most_executions = max_u64(instruction->most_executions, tally.counters[CTR_warp_instructions]);
}

static void read_pattern(const struct reader *reader, json_t *row, struct kernel_profile *kernel)
{
    uint32_t pc = 0, spacing = 0, same_address = 0;
    json_int_t stride = 0;
    const char *array = NULL;
    unpack(reader, row, "[iiIbs]", &pc, &spacing, &stride, &same_address, &array);
    require(reader, pc < kernel->code.count && spacing < SPACING_COUNT);
    if (kernel->code.items[pc].pattern_is_stale)
        kernel->code.items[pc].pattern =
            (struct pattern){spacing, (uint64_t)stride, same_address, *array ? keep(reader, array) : NULL};
}

static void read_record(void *context)
{
    const struct reader *reader = context;
    struct kernel_profile *kernel = find_kernel(reader);
    add_launch(reader, kernel);
    size_t index = 0;
    json_t *row = NULL;
    json_array_foreach (json_object_get(reader->member, "tallies"), index, row)
        add_tally(reader, row, kernel);
    json_array_foreach (json_object_get(reader->member, "patterns"), index, row)
        read_pattern(reader, row, kernel);
    kernel->config.launch_overhead = kernel->launches * reader->profile->config.launch_overhead;
    kernel->metrics = metrics_compute(&kernel->config, &kernel->result);
}

bool profile_take(struct profile *profile, json_t *record, struct diag *diag)
{
    struct reader reader = {profile, &profile->arena, record, json_object_get(record, "profile")};
    profile->untimed_launches += !reader.member;
    bool taken = !reader.member || arena_run(&profile->arena, diag, read_record, &reader);
    json_object_del(record, "profile");
    return taken;
}

void profile_free(struct profile *profile)
{
    arena_free(&profile->arena);
}

uint64_t charged_cycles(const struct tally *tally)
{
    uint64_t cycles = 0;
    for (enum stall stall = 0; stall < STALL_COUNT; stall++)
        cycles += tally->stalls[stall];
    return cycles;
}

uint64_t stalled_cycles(const struct tally *tally)
{
    return charged_cycles(tally) - tally->stalls[STALL_issued];
}

uint64_t line_executions(const struct profiled_line *line)
{
    uint64_t most = 0;
    for (uint32_t i = 0; i < line->code.count; i++)
        most = max_u64(most, line->code.items[i]->tally.counters[CTR_warp_instructions]);
    return most;
}
