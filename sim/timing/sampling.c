/* Times only the first blocks of a large grid. Once the chip has warmed up, some whole waves show its steady rate; then
 * it drains as it would at the grid's end. The blocks that are left out count at that rate. */
#include <math.h>

#include "sim/timing/chip.h"

enum {
    WARMING_WAVES = 2,
    WARMING_L2_SIZES = 2, /* of traffic, after which write-backs keep pace with writes */
};

static uint64_t wave_of(const struct chip *chip)
{
    return chip->model.launch->run->capacity;
}

static uint64_t grid_blocks(const struct chip *chip)
{
    return dim3_volume(chip->model.launch->grid->size);
}

/* An estimate is not worth its error unless it saves half the work. The last wave is as full as the grid's. */
static uint64_t sample_size(const struct chip *chip, uint64_t steady_from)
{
    uint64_t size = steady_from + chip->model.launch->sample->waves * wave_of(chip) + grid_blocks(chip) % wave_of(chip);
    return 2 * size <= grid_blocks(chip) ? size : grid_blocks(chip);
}

void sampling_start(struct chip *chip)
{
    uint64_t steady_from = WARMING_WAVES * wave_of(chip);
    bool samples = chip->model.launch->sample->waves && sample_size(chip, steady_from) < grid_blocks(chip);
    chip->placement.end = grid_blocks(chip);
    chip->sampling.next_mark = samples ? steady_from : NEVER;
}

static uint64_t count_so_far(const struct chip *chip, enum counter counter)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < chip->model_count; i++)
        for (uint32_t pc = 0; pc <= chip->model.no_pc; pc++)
            sum += chip->models[i]->tallies[pc].counters[counter];
    return sum;
}

/* Writes cost DRAM nothing until the L2 is full, which matters only if the whole grid would fill it. */
static bool is_l2_warming(const struct chip *chip)
{
    const struct config *config = chip->model.config;
    uint64_t written = count_so_far(chip, CTR_l2_write_sectors) * SECTOR_BYTES;
    double traffic = (double)(written + count_so_far(chip, CTR_dram_read_bytes));
    double share = (double)chip->model.launch->run->next_block / (double)grid_blocks(chip);
    return written && traffic < (double)(WARMING_L2_SIZES * config->l2_size) &&
           traffic > share * (double)config->l2_size;
}

/* Into zeroed tallies. */
static void take_reading(const struct chip *chip, struct tally *tallies)
{
    for (uint32_t i = 0; i < chip->model_count; i++)
        for (uint32_t pc = 0; pc <= chip->model.no_pc; pc++)
            tally_add(&tallies[pc], &chip->models[i]->tallies[pc]);
    add_up_to(&chip->model, chip->window.end, tallies);
    tallies[chip->model.no_pc].counters[CTR_cycles] = chip->window.end;
}

static void begin_steady_waves(struct chip *chip)
{
    struct sampling *sampling = &chip->sampling;
    const struct timed_launch *launch = chip->model.launch;
    chip->placement.end = sample_size(chip, sampling->next_mark);
    sampling->next_mark += launch->sample->waves * wave_of(chip);
    sampling->before = ARENA_NEW(&chip->model.arena, struct tally, chip->model.no_pc + 1);
    sampling->blocks_before = launch->run->next_block;
    sampling->instructions_before = chip->warp_instructions;
    take_reading(chip, sampling->before);
}

/* The busiest SM may have changed, and so on; such a count does not go backwards. */
static void subtract(uint64_t *counts, const uint64_t *earlier, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        counts[i] -= min_u64(counts[i], earlier[i]);
}

static void end_steady_waves(struct chip *chip)
{
    struct sampling *sampling = &chip->sampling;
    const struct timed_launch *launch = chip->model.launch;
    struct sample *sample = launch->sample;
    sampling->next_mark = NEVER;
    sample->steady_blocks = launch->run->next_block - sampling->blocks_before;
    sample->steady_instructions = chip->warp_instructions - sampling->instructions_before;
    take_reading(chip, sample->steady);
    for (uint32_t pc = 0; pc <= chip->model.no_pc; pc++) {
        subtract(sample->steady[pc].counters, sampling->before[pc].counters, CTR_COUNT);
        subtract(sample->steady[pc].stalls, sampling->before[pc].stalls, STALL_COUNT);
    }
    if (!sample->steady_blocks || !sample->steady_instructions)
        sampling_give_up(chip);
}

void sampling_follow(struct chip *chip)
{
    struct sampling *sampling = &chip->sampling;
    if (chip->model.launch->run->next_block < sampling->next_mark)
        return;
    if (sampling->before)
        end_steady_waves(chip);
    else if (is_l2_warming(chip))
        sampling->next_mark += wave_of(chip);
    else
        begin_steady_waves(chip);
}

bool sampling_give_up(struct chip *chip)
{
    bool was_sampling = chip->placement.end < grid_blocks(chip);
    chip->placement.end = grid_blocks(chip);
    chip->sampling.next_mark = NEVER;
    return was_sampling;
}

static bool may_spin(const struct code *code)
{
    for (uint32_t pc = 0; pc < code->program->size; pc++)
        if (code->ops[pc].polls)
            return true;
    return false;
}

static uint64_t scaled(uint64_t count, double factor)
{
    return (uint64_t)llround((double)count * factor);
}

/* A scheduler's cycles are charged late, so the steady waves' stalls only give the shares. SMs without a block, and
 * the rounding, are idle. */
static void extend_stalls(const struct timed_launch *launch, uint32_t no_pc, uint64_t cycles)
{
    const struct config *config = launch->grid->config;
    const struct tally *steady = launch->sample->steady;
    uint64_t left = cycles * config->sm_count * config->schedulers, charged = 0;
    for (uint32_t pc = 0; pc <= no_pc; pc++)
        for (uint32_t i = 0; i < STALL_COUNT; i++)
            charged += steady[pc].stalls[i];
    double factor = (double)left / (double)max_u64(charged, 1);
    for (uint32_t pc = 0; pc <= no_pc; pc++) {
        for (uint32_t i = 0; i < STALL_COUNT; i++) {
            uint64_t more = min_u64(scaled(steady[pc].stalls[i], factor), left);
            launch->tallies[pc].stalls[i] += more;
            left -= more;
        }
    }
    launch->tallies[no_pc].stalls[STALL_idle] += left;
}

/* If blocks differ in length, the rest is weighed by its instructions; but those of a loop that waits mean little. */
double sample_extrapolate(const struct timed_launch *launch, uint64_t blocks, uint64_t instructions)
{
    const double same_length = 0.02;
    const struct sample *sample = launch->sample;
    const struct run *run = launch->run;
    uint32_t no_pc = launch->machine->program->size;
    double sampled_length = (double)(run->warp_instructions - instructions) / (double)(run->blocks_done - blocks);
    double unevenness = (double)instructions / (double)blocks / sampled_length;
    double factor = fabs(unevenness - 1) < same_length || may_spin(launch->grid->code)
                        ? (double)blocks / (double)sample->steady_blocks
                        : (double)instructions / (double)sample->steady_instructions;
    for (uint32_t pc = 0; pc <= no_pc; pc++)
        for (uint32_t i = 0; i < CTR_COUNT; i++)
            launch->tallies[pc].counters[i] += scaled(sample->steady[pc].counters[i], factor);
    extend_stalls(launch, no_pc, scaled(sample->steady[no_pc].counters[CTR_cycles], factor));
    return unevenness;
}
