/* A launch: whether it fits, running it in either mode, and its result. */
#include <fenv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/device/internal.h"
#include "sim/exec/observer.h"

enum { MAX_GRID_X = INT32_MAX, MAX_GRID_YZ = 65535, MAX_BLOCK_Z = 64, MIN_PRIVATE_MEMORY = 256 << 20 };

static void PRINTF_LIKE(2, 3) add_note(struct launch_result *result, const char *format, ...)
{
    if (result->note_count == MAX_NOTES)
        return;
    va_list args;
    va_start(args, format);
    vsnprintf(result->notes[result->note_count++], NOTE_SIZE, format, args);
    va_end(args);
}

static bool check_shape(const struct launch *launch, struct diag *diag)
{
    struct dim3 grid = launch->grid, block = launch->block, required = launch->kernel->info.required_block;
    uint32_t most = launch->kernel->function->max_threads;
    uint32_t most_yz = launch->environment[ENV_DIMENSIONS] ? MAX_GRID_X : MAX_GRID_YZ;
    if (!grid.x || !grid.y || !grid.z || grid.x > MAX_GRID_X || grid.y > most_yz || grid.z > most_yz)
        return diag_fail(diag, DIAG_BAD_LAUNCH,
                         "a grid of %u x %u x %u is not possible: x is 1 to %d, and y and z are 1 to %u", grid.x,
                         grid.y, grid.z, MAX_GRID_X, most_yz);
    if (!block.x || !block.y || !block.z || block.x > UINT16_MAX || block.y > UINT16_MAX || block.z > MAX_BLOCK_Z)
        return diag_fail(diag, DIAG_BAD_LAUNCH,
                         "a block of %u x %u x %u is not possible: x and y are 1 to 1024, and z is 1 to %d", block.x,
                         block.y, block.z, MAX_BLOCK_Z);
    if (required.x && (required.x != block.x || required.y != block.y || required.z != block.z))
        return diag_fail(diag, DIAG_BAD_LAUNCH, "kernel %.200s needs blocks of %u x %u x %u (.reqntid)",
                         launch->kernel->info.name, required.x, required.y, required.z);
    if (most && dim3_volume(block) > most)
        return diag_fail(diag, DIAG_BAD_LAUNCH,
                         "kernel %.200s allows at most %u threads in a block (.maxntid, from __launch_bounds__)",
                         launch->kernel->info.name, most);
    return true;
}

static void note_missing_instructions(const struct config *config, const struct program *program,
                                      struct launch_result *result)
{
    const struct instruction *newest = NULL;
    uint32_t level = config->compute_capability;
    for (uint32_t pc = 0; pc < program->size; pc++) {
        const struct instruction *instruction = program->sites[pc].instruction;
        if (instruction_level(instruction) > level) {
            newest = instruction;
            level = instruction_level(instruction);
        }
    }
    if (!newest)
        return;
    struct text mnemonic = instruction_mnemonic(newest);
    add_note(result,
             "The real chip lacks %.*s (PTX line %u), which needs compute capability %u.%u; it ran here all the same.",
             (int)mnemonic.length, mnemonic.start, newest->line, level / 10, level % 10);
}

static uint32_t registers_given(const struct config *config, const struct machine *machine, uint32_t threads)
{
    uint32_t most = threads <= config->max_block_threads ? occupancy_register_budget(config, threads, 1) : 0;
    return max_u64(machine->registers, min_u64(config->min_thread_registers, most));
}

/* On hardware too, the local memory of all the threads that can be resident must fit in DRAM. */
static bool check_private_memory(const struct config *config, const struct launch *launch,
                                 const struct occupancy *occupancy, struct diag *diag)
{
    uint64_t per_thread = launch->kernel->info.local_bytes + launch->kernel->code->layouts[0].register_bytes / LANES;
    uint64_t threads =
        min_u64(dim3_volume(launch->grid), occupancy->blocks * config->sm_count) * dim3_volume(launch->block);
    if (per_thread <= MAX_LOCAL_BYTES && per_thread * threads <= max_u64(config->dram_size, MIN_PRIVATE_MEMORY))
        return true;
    return diag_fail(diag, DIAG_BAD_LAUNCH,
                     "%" PRIu64 " resident threads with %" PRIu64
                     " bytes of local memory and registers each do not fit: a thread may have 512 KiB, and all of them "
                     "dram.size; use smaller arrays or fewer threads",
                     threads, per_thread);
}

/* No type is aligned to more than its size, which divides that of an array of it. */
void launch_add_shared(struct launch *launch, uint64_t bytes, void *param)
{
    enum { MAX_ALIGNMENT = 128, TOO_MUCH = 1 << 30 };
    uint64_t base = launch->kernel->info.dynamic_shared_offset, alignment = bit(lowest_bit(bytes | MAX_ALIGNMENT));
    uint64_t address = round_up(base + launch->dynamic_shared_bytes, max_u64(alignment, sizeof(uint64_t)));
    launch->dynamic_shared_bytes = min_u64(address - base + min_u64(bytes, TOO_MUCH), TOO_MUCH);
    memcpy(param, &address, sizeof address);
}

bool device_plan(struct device *device, const struct launch *launch, struct launch_result *result, struct diag *diag)
{
    const struct kernel *kernel = launch->kernel;
    *result = (struct launch_result){
        .kernel = kernel->info.symbol,
        .kernel_name = kernel->info.name,
        .grid = launch->grid,
        .block = launch->block,
        .shared_bytes = (uint64_t)kernel->info.static_shared_bytes + launch->dynamic_shared_bytes,
        .program = kernel->code->program,
    };
    if (!check_shape(launch, diag))
        return false;
    struct block_needs needs = {min_u64(dim3_volume(launch->block), UINT32_MAX), 0, result->shared_bytes};
    const struct machine *machine = kernel_machine(kernel, needs.threads, diag);
    if (!machine)
        return false;
    result->total.counters[CTR_registers] = needs.registers = registers_given(&device->config, machine, needs.threads);
    if (machine->spilled_words)
        add_note(result,
                 "The kernel needs more than the %u registers that a thread can have, and spills about %u bytes a "
                 "thread to local memory.",
                 machine->registers, 4 * machine->spilled_words);
    if (device->plugins.warning)
        add_note(result, "%s", device->plugins.warning);
    note_missing_instructions(&device->config, result->program, result);
    return occupancy_compute(&device->config, needs, &result->occupancy, diag) &&
           check_private_memory(&device->config, launch, &result->occupancy, diag);
}

static struct grid describe_grid(struct device *device, const struct launch *launch)
{
    const struct kernel *kernel = launch->kernel;
    const struct program *program = kernel->code->program;
    uint32_t static_end = program->reserved_shared_bytes + program->static_shared_bytes;
    struct grid grid = {
        .code = kernel->code,
        .config = &device->config,
        .memory = &device->memory,
        .heap = device->heap,
        .pads_reads = device->options.pads_reads,
        .kernel_name = kernel->info.name,
        .size = launch->grid,
        .block_size = launch->block,
        .shared_bytes =
            launch->dynamic_shared_bytes ? program->dynamic_shared_offset + launch->dynamic_shared_bytes : static_end,
        .dynamic_shared_bytes = launch->dynamic_shared_bytes,
        .param_bytes = kernel->info.param_bytes,
        .number = ++device->launches,
        .start_cycle = device->cycles,
        .output = device->options.output ? device->options.output : stdout,
    };
    memcpy(grid.environment, launch->environment, sizeof grid.environment);
    grid.environment[ENV_WARP_SIZE] = device->config.warp_size;
    for (enum observer_role role = 0; role < OBSERVER_ROLES; role++)
        if (device->options.observers[role])
            grid.observers[grid.observer_count++] = device->options.observers[role];
    return grid;
}

static bool run_without_timing(const struct launch *launch, struct run *run)
{
    if (run->options->engine == EXECUTOR_INTERPRETER || run->options->pilot || run->grid->observer_count)
        return run_functionally(run, NULL);
    return jit_run(&launch->kernel->translations, run);
}

static void note_estimate(struct launch_result *result, double unevenness)
{
    const double tolerated = 1.1;
    add_note(result,
             "Only the first %" PRIu64 " of %" PRIu64 " blocks were timed (--sample). Results and PTX instruction "
             "totals are exact; the other figures are estimates.",
             result->sampled_blocks, dim3_volume(result->grid));
    if (unevenness > tolerated || unevenness < 1 / tolerated)
        add_note(
            result,
            "The other blocks ran %.2f times as many instructions each as the sampled ones, so the estimate may be "
            "far off.",
            unevenness);
}

static bool run_unsampled_blocks(const struct launch *launch, const struct timed_launch *timed,
                                 struct launch_result *result)
{
    struct run *run = timed->run;
    uint64_t blocks = run->next_block, instructions = run->warp_instructions;
    uint8_t *watchers = timed->grid->watchers;
    timed->grid->watchers = timed->grid->observer_count ? watchers : NULL;
    bool finished = run_without_timing(launch, run);
    timed->grid->watchers = watchers;
    result->timed = finished && !run->exceeded_capacity;
    if (!result->timed)
        return finished;
    result->sampled_blocks = blocks;
    note_estimate(result, sample_extrapolate(timed, run->blocks_done - blocks, run->warp_instructions - instructions));
    return true;
}

static bool run_with_timing(struct device *device, const struct launch *launch, struct grid *grid, struct run *run,
                            struct launch_result *result)
{
    uint32_t size = grid->code->program->size, waves = device->options.sample_waves;
    const struct machine *machine = kernel_machine(launch->kernel, dim3_volume(launch->block), run->diag);
    if (!machine)
        return false;
    struct tally *tallies = calloc((size_t)(size + 1) * (waves ? 2 : 1), sizeof *tallies);
    if (!tallies)
        return diag_no_memory(run->diag);
    if (device->options.cold_caches)
        l2_empty(&device->l2);
    struct sample sample = {.waves = waves, .steady = tallies + size + 1};
    const struct timed_launch timed = {
        run,     grid,   machine, &device->plugins, result->occupancy, &device->l2, device->options.watcher,
        tallies, &sample};
    bool finished = run_timed(&timed);
    result->timed = !run->exceeded_capacity;
    if (finished && run->blocks_done < dim3_volume(grid->size))
        finished = run_unsampled_blocks(launch, &timed, result);
    free(device->tallies);
    device->tallies = tallies;
    for (uint32_t pc = 0; result->timed && pc <= size; pc++)
        tally_add(&result->total, &device->tallies[pc]);
    result->by_instruction = result->timed ? device->tallies : NULL;
    return finished;
}

static void summarise(const struct config *config, const struct run *run, struct launch_result *result)
{
    uint64_t *counters = result->total.counters;
    counters[CTR_blocks] = run->blocks_done;
    counters[CTR_warp_instructions] = run->warp_instructions;
    counters[CTR_thread_instructions] = run->thread_instructions;
    counters[CTR_forced_switches] = run->forced_switches;
    if (run->needed_independent_threads && !config->independent_threads)
        add_note(result, "Lanes of one warp waited for each other, as at a spin lock. The real chip runs a warp's "
                         "lanes in lock step and could hang here.");
    if (run->exceeded_capacity)
        add_note(result,
                 "Blocks waited for others that could not start, since the chip holds %" PRIu64
                 " at a time. The real chip would hang, so there are results but no cycles.",
                 run->capacity);
}

static bool run_grid(struct device *device, const struct launch *launch, struct grid *grid,
                     struct launch_result *result, struct diag *diag)
{
    struct run run = {grid, &device->options, (uint64_t)result->occupancy.blocks * device->config.sm_count,
                      .diag = diag};
    /* The program that we run inside may have its own rounding, or flush subnormals. */
    fenv_t host_environment;
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);
    if (grid->observer_count)
        observers_subscribe(grid);
    NOTIFY(grid, launch_started, grid);
    bool finished = device->options.functional ? run_without_timing(launch, &run)
                                               : run_with_timing(device, launch, grid, &run, result);
    NOTIFY(grid, launch_ended, grid, finished ? NULL : diag);
    fesetenv(&host_environment);
    fflush(grid->output);
    result->outcome = finished ? DIAG_NONE : diag->kind;
    summarise(&device->config, &run, result);
    device->cycles += result->timed ? result->total.counters[CTR_cycles] : run.warp_instructions;
    return finished;
}

static bool need_heap(struct device *device, struct heap **heap, const char *name, uint64_t bytes, struct diag *diag)
{
    pthread_mutex_lock(&device->lock);
    if (!*heap)
        *heap = heap_create(&device->memory, name, bytes ? bytes : DEFAULT_HEAP_BYTES, diag);
    pthread_mutex_unlock(&device->lock);
    return *heap;
}

static bool supply_builtins(struct device *device, const struct launch *launch, struct diag *diag)
{
    uint32_t builtins = launch->kernel->code->program->builtins;
    if (builtins & HEAP_BUILTINS && !need_heap(device, &device->heap, "malloc heap", device->options.heap_bytes, diag))
        return false;
    if (!(builtins & BROOD_BUILTINS))
        return true;
    if (!launch->descendants)
        return diag_fail(diag, DIAG_UNSUPPORTED,
                         "kernel %.200s uses CUDA's device runtime; run it with the simtlab command",
                         launch->kernel->info.name);
    return need_heap(device, &device->launch_buffers, "launch parameters", 0, diag);
}

bool device_launch(struct device *device, const struct launch *launch, struct launch_result *result, struct diag *diag)
{
    if (!device_plan(device, launch, result, diag) || !supply_builtins(device, launch, diag))
        return false;
    struct brood brood = {.lock = PTHREAD_MUTEX_INITIALIZER, .buffers = device->launch_buffers};
    struct grid grid = describe_grid(device, launch);
    struct observing observing;
    if (!observing_begin(&observing, &device->plugins, &grid, diag))
        return false;
    bool watched = grid.observer_count || !device->options.functional;
    char *params = malloc(grid.param_bytes + 1);
    grid.params = params;
    grid.brood = &brood;
    grid.watchers = watched ? malloc(grid.code->program->size) : NULL;
    grid.further_accesses = watched ? malloc(MAX_FURTHER_ACCESSES * sizeof(struct access)) : NULL;
    if (params && grid.param_bytes)
        memcpy(params, launch->params, grid.param_bytes);
    bool finished = params && ((grid.watchers && grid.further_accesses) || !watched)
                        ? run_grid(device, launch, &grid, result, diag)
                        : diag_no_memory(diag);
    result->observed = device->observed;
    result->observed_count = observing_end(&observing, device->observed);
    brood_hand_over(&brood, launch->kernel->module, launch->descendants);
    free(params);
    free(grid.watchers);
    free(grid.further_accesses);
    return finished;
}
