/* setup.h: makes a plug-in's state, and puts the simulator's facts in the terms of simtlab_plugin.h. */
#ifndef SIM_PLUGIN_SETUP_H
#define SIM_PLUGIN_SETUP_H

#include "isa/module.h"
#include "sim/plugin/plugins.h"

struct grid;

struct plugin_setup {
    struct simtlab_setup told; /* its functions are set by plugin_start */
    struct arena *arena;       /* holds the state, and must be running a job */
    const struct config *config;
    const struct plugin *plugin;
};

/* For what lasts as long as a launch. */
struct plugin_setup setup_for_launch(struct arena *arena, const struct grid *grid, uint32_t sm, uint32_t index);

/* Returns the new state. */
void *plugin_start(const struct plugin *plugin, struct plugin_setup setup);

enum simtlab_kind plugin_kind(enum op_kind kind);

#endif
