#include "sim/profile/page.h"

#include <string.h>

#include "isa/bits.h"
#include "sim/config/export.h"
#include "sim/file.h"
#include "sim/profile/advice.h"
#include "sim/profile/facts.h"
#include "sim/report/build.h"

#define DATA_MARK "@data@"

enum { SHARED_STEPS = 192 };

static json_t *integer(uint64_t value)
{
    return json_integer((json_int_t)value);
}

/* What is 0 is left out. */
static json_t *tally_json(const struct tally *tally)
{
    json_t *counters = json_object(), *stalls = json_object();
    for (enum counter i = 0; i < CTR_COUNT; i++)
        if (tally->counters[i])
            counters = with_member(counters, counter_info[i].name, integer(tally->counters[i]));
    for (enum stall i = 0; i < STALL_COUNT; i++)
        if (tally->stalls[i])
            stalls = with_member(stalls, stall_info[i].name, integer(tally->stalls[i]));
    return json_pack("{soso}", "counters", counters, "stalls", stalls);
}

static json_t *row_json(uint32_t number, const char *text, uint64_t executions, const struct tally *tally)
{
    return json_pack("{sososososo}", "number", integer(number), "text", json_from_text(text), "executions",
                     integer(executions), "tally", tally_json(tally), "facts", json_string(tally_facts(tally).text));
}

static json_t *line_json(const struct profiled_line *line)
{
    json_t *code = json_array();
    for (uint32_t i = 0; line->file->kind != FILE_PTX && i < line->code.count; i++) {
        const struct profiled_instruction *instruction = line->code.items[i];
        code = with_item(code, row_json(instruction->ptx_line, instruction->text,
                                        instruction->tally.counters[CTR_warp_instructions], &instruction->tally));
    }
    json_t *row = row_json(line->number, line->text, line_executions(line), &line->tally);
    return with_member(row, "code", code);
}

static json_t *files_json(const struct kernel_profile *kernel)
{
    json_t *files = json_array();
    for (const struct profiled_file *file = kernel->files.items; file < kernel->files.items + kernel->files.count;
         file++) {
        json_t *lines = json_array();
        for (uint32_t i = 0; i < kernel->lines.count; i++)
            if (kernel->lines.items[i].file == file)
                lines = with_item(lines, with_member(line_json(&kernel->lines.items[i]), "id", integer(i)));
        files = with_item(files, json_pack("{sosbso}", "name", json_from_text(base_name(file->path)), "is_source",
                                           file->kind == FILE_SOURCE, "lines", lines));
    }
    return files;
}

static json_t *advice_json(const struct kernel_profile *kernel)
{
    struct advice advice;
    advice_find(kernel, &advice);
    json_t *items = json_array();
    for (const struct finding *finding = advice.items; finding < advice.items + advice.count; finding++) {
        json_t *item = json_pack("{sssososf}", "kind", finding->kind, "problem", json_from_text(finding->problem.text),
                                 "cure", json_from_text(finding->cure.text), "saving", finding->saving);
        if (finding->line)
            item = with_member(item, "line",
                               json_pack("{soso}", "id", integer(finding->line - kernel->lines.items), "label",
                                         json_from_text(line_label(kernel, finding->line).text)));
        items = with_item(items, item);
    }
    return items;
}

static json_t *caveats_json(const struct kernel_profile *kernel)
{
    struct row caveats[MAX_CAVEATS];
    json_t *items = json_array();
    for (uint32_t i = 0, count = kernel_caveats(kernel, caveats); i < count; i++)
        items = with_item(items, json_from_text(caveats[i].text));
    return items;
}

static json_t *with_point(json_t *curve, const struct config *config, uint64_t x, struct block_needs needs)
{
    struct occupancy occupancy;
    struct diag no_room;
    uint32_t warps = occupancy_compute(config, needs, &occupancy, &no_room) ? occupancy.warps : 0;
    return with_item(curve, json_pack("[oi]", integer(x), warps));
}

/* Resident warps as each need changes alone. A point's value holds from the point before it. */
static json_t *occupancy_json(const struct kernel_profile *kernel)
{
    const struct config *config = &kernel->config;
    const struct launch_result *result = &kernel->result;
    const struct block_needs own = {dim3_volume(result->block), result->total.counters[CTR_registers],
                                    result->shared_bytes};
    json_t *by_registers = json_array(), *by_threads = json_array(), *by_shared = json_array();
    for (uint32_t x = 1; x <= config->max_thread_registers; x++)
        by_registers = with_point(by_registers, config, x, (struct block_needs){own.threads, x, own.shared_bytes});
    for (uint32_t x = config->warp_size; x <= config->max_block_threads; x += config->warp_size)
        by_threads = with_point(by_threads, config, x, (struct block_needs){x, own.registers, own.shared_bytes});
    uint64_t most = config_block_shared_limit(config);
    uint64_t step = round_up(max_u64(most / SHARED_STEPS, 1), config->shared_unit);
    for (uint64_t x = 0; x < most + step; x += step)
        by_shared = with_point(by_shared, config, min_u64(x, most),
                               (struct block_needs){own.threads, own.registers, min_u64(x, most)});
    return json_pack("{sisfsss{sosi}s{sosi}s{soso}}", "warps", result->occupancy.warps, "achieved",
                     kernel->metrics.achieved_occupancy, "limit", limit_terms[result->occupancy.limit].words,
                     "registers", "curve", by_registers, "own", own.registers, "threads", "curve", by_threads, "own",
                     own.threads, "shared", "curve", by_shared, "own", integer(own.shared_bytes));
}

static json_t *busy_json(const struct metrics *metrics)
{
    json_t *busy = json_object();
    for (enum part part = 0; part < PART_COUNT; part++)
        busy = with_member(busy, part_terms[part].name,
                           json_pack("{sssf}", "label", part_terms[part].words, "share", metrics->busy[part]));
    return busy;
}

static json_t *kernel_json(const struct kernel_profile *kernel)
{
    json_t *json = json_object();
    json = with_member(json, "name", json_from_text(kernel->result.kernel_name));
    json = with_member(json, "symbol", json_from_text(kernel->result.kernel));
    json = with_member(json, "summary", json_string(kernel_summary(kernel).text));
    json = with_member(json, "working_cycles", json_real(kernel->metrics.working_cycles));
    json = with_member(json, "total", tally_json(&kernel->result.total));
    json = with_member(json, "code_cycles", integer(charged_cycles(&kernel->in_code)));
    json = with_member(json, "busy", busy_json(&kernel->metrics));
    json = with_member(json, "advice", advice_json(kernel));
    json = with_member(json, "caveats", caveats_json(kernel));
    json = with_member(json, "occupancy", occupancy_json(kernel));
    return with_member(json, "files", files_json(kernel));
}

static json_t *chip_json(const struct config *config)
{
    double hertz = (double)config->core_mhz * 1e6;
    uint64_t issue_width = config->sm_count * config->schedulers * config->issue_warps * (1 + config->dual_issue);
    return json_pack("{sososososfsfsfsfsf}", "name", json_from_text(config->name), "description",
                     json_from_text(config->description), "warp_size", integer(config->warp_size), "max_warps",
                     integer(config->max_warps), "hertz", hertz, "peak_fp32", config_peak_flops(config, UNIT_FP32),
                     "peak_fp64", config_peak_flops(config, UNIT_FP64), "peak_dram", config_peak_dram_bytes(config),
                     "peak_issue", ratio(hertz * (double)issue_width, config->issue_interval));
}

static json_t *profile_json(const struct profile *profile)
{
    json_t *stalls = json_array(), *kernels = json_array();
    for (const struct stall_info *stall = stall_info; stall < stall_info + STALL_COUNT; stall++)
        stalls = with_item(
            stalls, json_pack("{ssssss}", "name", stall->name, "label", stall->label, "meaning", stall->meaning));
    for (uint32_t i = 0; i < profile->kernels.count; i++)
        kernels = with_item(kernels, kernel_json(profile->kernels.items[i]));
    return json_pack("{sososo}", "chip", chip_json(&profile->config), "stalls", stalls, "kernels", kernels);
}

/* In a script element only '<' can start markup, and in JSON it occurs only within strings, which may escape it. */
static int write_escaped(const char *text, size_t size, void *stream)
{
    for (size_t i = 0; i < size; i++)
        text[i] == '<' ? fputs("\\u003c", stream) : fputc(text[i], stream);
    return 0;
}

static bool write_page(const json_t *data, const char *path, struct diag *diag)
{
    struct output_file file;
    if (!output_open(&file, path, diag))
        return false;
    const char *page = (const char *)page_template, *mark = strstr(page, DATA_MARK);
    fwrite(page, 1, (size_t)(mark - page), file.stream);
    if (json_dump_callback(data, write_escaped, file.stream, JSON_COMPACT) != 0) {
        output_discard(&file);
        return diag_no_memory(diag);
    }
    fputs(mark + strlen(DATA_MARK), file.stream);
    return output_commit(&file, diag);
}

bool profile_write_page(const struct profile *profile, const char *path, struct diag *diag)
{
    json_t *data = profile_json(profile);
    bool written = data ? write_page(data, path, diag) : diag_no_memory(diag);
    json_decref(data);
    return written;
}
