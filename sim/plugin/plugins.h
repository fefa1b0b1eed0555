/* plugins.h: the policies and observers that a config names, built in or from files. Owns the loaded files.
 * This is the only place that loads a plug-in's code: a config only holds its path. */
#ifndef SIM_PLUGIN_PLUGINS_H
#define SIM_PLUGIN_PLUGINS_H

#include "isa/arena.h"
#include "sim/config/fields.h"
#include "sim/plugin/simtlab_plugin.h"

struct plugin {
    const char *key;  /* of the config */
    const char *name; /* a built-in one's word, or the file's path */
    void *library;    /* NULL if built in; the same for two keys that name one file */
    union {
        struct simtlab_warp_scheduler warps;
        struct simtlab_block_scheduler blocks;
        struct simtlab_cache_policy cache;
        struct simtlab_observer observer;
    };
};

enum cache_role { ROLE_INDEXING, ROLE_REPLACEMENT, ROLE_BYPASS, CACHE_ROLES };

struct plugins {
    struct arena arena;
    struct plugin scheduler, placement;
    struct plugin l1[CACHE_ROLES], l2[CACHE_ROLES], constant[CACHE_ROLES];
    struct plugin observers[MAX_OBSERVER_PLUGINS];
    uint32_t observer_count;
    const char *warning; /* a sentence on a file that is older than the source beside it; or NULL */
};

/* On failure there is nothing to unload. */
bool plugins_load(struct plugins *plugins, const struct config *config, struct diag *diag);
void plugins_unload(struct plugins *plugins);

/* Both, so that an error shows before a program is started. */
bool plugins_check(const struct config *config, struct diag *diag);

bool is_counter_name(const char *name); /* that an observer may use */

/* Ends the arena's job with an error that names the key and the file. */
_Noreturn void plugin_fail(struct arena *arena, const struct plugin *plugin, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
