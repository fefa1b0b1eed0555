#include "sim/plugin/setup.h"

#include "sim/exec/warp.h"

enum { MAX_ALLOCATION = 1 << 30 };

struct plugin_setup setup_for_launch(struct arena *arena, const struct grid *grid, uint32_t sm, uint32_t index)
{
    return (struct plugin_setup){.told = {.kernel = grid->kernel_name,
                                          .grid = {grid->size.x, grid->size.y, grid->size.z},
                                          .block = {grid->block_size.x, grid->block_size.y, grid->block_size.z},
                                          .instructions = grid->code->program->size,
                                          .sm = sm,
                                          .index = index},
                                 .arena = arena,
                                 .config = grid->config};
}

static uint64_t config_value(const struct simtlab_setup *told, const char *key)
{
    const struct plugin_setup *setup = (const struct plugin_setup *)told;
    const struct config_field *field = field_find(key);
    if (!field || field->kind > KIND_FLAG)
        plugin_fail(setup->arena, setup->plugin,
                    "asked for '%.80s', which is not a numeric config key ('simtlab config keys' lists them)", key);
    return field_value(setup->config, field);
}

static void *allocate(const struct simtlab_setup *told, size_t bytes)
{
    const struct plugin_setup *setup = (const struct plugin_setup *)told;
    if (bytes > MAX_ALLOCATION)
        plugin_fail(setup->arena, setup->plugin, "asked for %zu bytes, and may have 1 GiB at a time", bytes);
    return arena_alloc(setup->arena, bytes);
}

/* Every kind begins with the same members, so any one of the union shows them. */
void *plugin_start(const struct plugin *plugin, struct plugin_setup setup)
{
    setup.told.config = config_value;
    setup.told.allocate = allocate;
    setup.plugin = plugin;
    void *state = allocate(&setup.told, plugin->warps.state_size);
    if (plugin->warps.start)
        plugin->warps.start(state, &setup.told);
    return state;
}

enum simtlab_kind plugin_kind(enum op_kind kind)
{
    switch (kind) {
    case KIND_LOAD:
    case KIND_COPY: return SIMTLAB_LOAD;
    case KIND_STORE: return SIMTLAB_STORE;
    case KIND_ATOMIC: return SIMTLAB_ATOMIC;
    case KIND_BRANCH: return SIMTLAB_BRANCH;
    case KIND_BARRIER: return SIMTLAB_BARRIER;
    case KIND_WARPGROUP:
    case KIND_MATRIX: return SIMTLAB_ARITHMETIC;
    default: return kind <= KIND_MOVE ? SIMTLAB_ARITHMETIC : SIMTLAB_OTHER;
    }
}
