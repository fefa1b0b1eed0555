/* Things in a trace, in words. */
#include "viz/frame.h"

struct figure block_name(const struct trace_launch *launch, uint64_t block)
{
    struct dim3 grid = launch->grid;
    uint32_t x = block % grid.x, y = block / grid.x % grid.y, z = block / grid.x / grid.y;
    struct figure name;
    if (grid.z > 1)
        snprintf(name.text, sizeof name.text, "block (%u, %u, %u)", x, y, z);
    else if (grid.y > 1)
        snprintf(name.text, sizeof name.text, "block (%u, %u)", x, y);
    else
        snprintf(name.text, sizeof name.text, "block %u", x);
    return name;
}

struct figure place_name(const struct trace_launch *launch, uint32_t pc)
{
    const struct trace_instruction *instruction = &launch->kernel->ptx.items[pc];
    struct figure name;
    snprintf(name.text, sizeof name.text, "%sline %u", instruction->source ? "" : "PTX ",
             instruction->source ? instruction->source_line : instruction->ptx_line);
    return name;
}

struct figure per_second(const struct config *config, double bytes_per_cycle)
{
    struct figure rate;
    double gigabytes = bytes_per_cycle * (double)config->core_mhz / 1e3;
    if (gigabytes > 0 && gigabytes < 10)
        snprintf(rate.text, sizeof rate.text, "%.2f GB/s", gigabytes);
    else
        snprintf(rate.text, sizeof rate.text, "%.30s GB/s", grouped((uint64_t)fmin(round(gigabytes), 1e15)).text);
    return rate;
}

struct row lane_list(uint64_t lanes)
{
    struct row row = {""};
    row_add(&row, "", count_bits(lanes) == 1 ? "lane" : "lanes");
    for (const char *joint = " "; lanes; joint = ", ") {
        uint32_t first = lowest_bit(lanes), last = first;
        while (last + 1 < MAX_TRACE_LANES && lanes & bit(last + 1))
            last++;
        row_add(&row, joint, "%u", first);
        if (last > first)
            row_add(&row, "-", "%u", last);
        lanes &= ~low_bits(last + 1);
    }
    return row;
}

/* To its scheduler, a warp whose block is still being set up is no warp at all. */
const char *warp_state_label(uint32_t state)
{
    return state == STALL_idle ? "starting" : look_of(state).label;
}

static void add_instruction(struct row *row, const struct trace_launch *launch, const char *lead, uint32_t pc)
{
    if (pc != NO_INDEX)
        row_add(row, "\n", "%s %.200s (%s)", lead, launch->kernel->ptx.items[pc].text, place_name(launch, pc).text);
}

struct row warp_in_words(const struct trace_launch *launch, const struct step *step, uint64_t cycle)
{
    uint32_t state = state_at(step, cycle);
    struct row row = {""};
    row_add(&row, "", "Warp %u, of %s: %s", step->slot, block_name(launch, step->block).text, warp_state_label(state));
    if (state == STALL_idle)
        row_add(&row, "\n", "Its block has just been placed on the SM, and is being set up.");
    else if (state != STALL_issued)
        row_add(&row, "\n", "%s.", look_of(state).meaning);
    if (cycle < step->ready)
        add_instruction(&row, launch, "It waits for", step->blamed_pc);
    if (step->instruction != NO_INDEX)
        add_instruction(&row, launch, state == STALL_issued ? "It issues" : "Next is", step_pc(launch, step));
    if (state != STALL_issued && !step->is_open)
        row_add(&row, ", ", "in %s.", counted(step->at - cycle, "cycle").text);
    row_add(&row, "\n", "%u of its %" PRIu64 " lanes are active.", count_bits(step->mask), launch->config->warp_size);
    return row;
}
