#include "viz/footprint.h"

#include "sim/timing/cache.h"
#include "sim/timing/layout.h"

/* Returns how many rows the busiest bank has. */
static uint32_t stack_group(struct bank_footprint *footprint, struct bank_rule rule, const uint64_t *addresses,
                            uint64_t lanes)
{
    uint32_t tallest = 0;
    FOR_EACH_BIT (lane, lanes) {
        uint32_t bank = bank_of(rule, addresses[lane]), level = footprint->levels;
        FOR_EACH_BIT (earlier, lanes & low_bits(lane)) {
            if (footprint->bank[earlier] != bank)
                continue;
            if (bank_row_of(rule, addresses[earlier]) == bank_row_of(rule, addresses[lane])) {
                level = footprint->level[earlier];
                break;
            }
            level = max_u64(level, footprint->level[earlier] + 1);
        }
        footprint->bank[lane] = bank;
        footprint->level[lane] = level;
        footprint->conflicted |= (uint64_t)(level > footprint->levels) << lane;
        tallest = max_u64(tallest, level + 1 - footprint->levels);
    }
    return tallest;
}

struct bank_footprint footprint_on_banks(const struct trace_launch *launch, const struct lanes_record *access)
{
    const struct trace_instruction *instruction = &launch->kernel->ptx.items[access->pc];
    struct bank_rule rule = bank_rule_for(launch->config, instruction->access_bytes);
    if (instruction->results.count && !instruction->is_atomic)
        pair_lanes(&rule, launch->config, access->values, access->mask);
    struct bank_footprint footprint = {.banks = rule.banks};
    for (uint32_t first = 0; first < MAX_TRACE_LANES; first += rule.group) {
        uint32_t rows = stack_group(&footprint, rule, access->values, access->mask & low_bits(rule.group) << first);
        footprint.levels += rows;
        footprint.passes += rows * rule.passes_per_row;
        footprint.conflicts += rows ? (rows - 1) * rule.passes_per_row : 0;
        footprint.ways = max_u64(footprint.ways, rows);
    }
    return footprint;
}

/* Lines are kept in order of address. */
static void touch(struct line_footprint *footprint, uint32_t lane, uint64_t address, uint32_t bytes)
{
    uint64_t start = address & ~(uint64_t)(footprint->line_bytes - 1);
    struct line_use *line = footprint->lines, *end = line + footprint->line_count;
    while (line < end && line->address < start)
        line++;
    if (line == end || line->address != start) {
        memmove(line + 1, line, (size_t)(end - line) * sizeof *line);
        *line = (struct line_use){.address = start};
        footprint->line_count++;
    }
    uint32_t *sector = &line->bytes[(address - start) / SECTOR_BYTES];
    footprint->sectors += !*sector;
    *sector |= (uint32_t)(low_bits(bytes) << address % SECTOR_BYTES);
    line->lanes |= bit(lane);
}

void footprint_on_lines(const struct trace_launch *launch, const struct lanes_record *access,
                        struct line_footprint *footprint)
{
    uint32_t bytes = launch->kernel->ptx.items[access->pc].access_bytes, used_bytes = 0;
    footprint->line_bytes = access->detail == SPACE_CONST ? launch->config->constant_line : launch->config->l1_line;
    footprint->line_count = footprint->sectors = 0;
    FOR_EACH_BIT (lane, access->mask) {
        if (access->detail != SPACE_LOCAL)
            touch(footprint, lane, access->values[lane], bytes);
        for (uint32_t word = 0; access->detail == SPACE_LOCAL && word < divide_up(bytes, 4); word++)
            touch(footprint, lane, local_word_offset(launch->config, access->values[lane] / 4 + word, lane), 4);
    }
    for (uint32_t i = 0; i < footprint->line_count; i++)
        for (uint32_t sector = 0; sector < MAX_LINE_SECTORS; sector++)
            used_bytes += count_bits(footprint->lines[i].bytes[sector]);
    footprint->ideal_sectors = divide_up(used_bytes, SECTOR_BYTES);
}
