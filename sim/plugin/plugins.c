#include "sim/plugin/plugins.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "isa/bits.h"
#include "sim/result.h"
#include "sim/timing/policy.h"

enum { MAX_COUNTER_NAME = 48 };

struct loading {
    struct plugins *plugins;
    const struct config *config;
};

/* How each of the four structs begins. */
struct head {
    uint32_t version, size;
};

void plugin_fail(struct arena *arena, const struct plugin *plugin, const char *format, ...)
{
    char problem[DIAG_MESSAGE_SIZE];
    va_list args;
    va_start(args, format);
    vsnprintf(problem, sizeof problem, format, args);
    va_end(args);
    arena_fail(arena, DIAG_BAD_INPUT, (struct location){0}, "%s: %s %s", plugin->key, plugin->name, problem);
}

static void compare_with_source(struct plugins *plugins, const char *path, int stem)
{
    char source[PLUGIN_PATHS_SIZE], warning[NOTE_SIZE];
    struct stat built, written;
    snprintf(source, sizeof source, "%.*s.c", stem, path);
    if (stat(path, &built) != 0 || stat(source, &written) != 0 || written.st_mtime <= built.st_mtime)
        return;
    snprintf(warning, sizeof warning, "%.200s has changed since it was built; build it again with 'simtlab plugin'.",
             basename(source));
    plugins->warning = arena_text(&plugins->arena, warning, strlen(warning));
}

static void open_library(struct plugins *plugins, struct plugin *plugin)
{
    struct arena *arena = &plugins->arena;
    int stem = (int)(strlen(plugin->name) - strlen(PLUGIN_EXTENSION));
    if (access(plugin->name, R_OK) != 0)
        plugin_fail(arena, plugin, "cannot be read: %m; 'simtlab plugin %.*s.c' builds it", stem, plugin->name);
    plugin->library = dlopen(plugin->name, RTLD_NOW | RTLD_LOCAL);
    if (!plugin->library)
        plugin_fail(arena, plugin, "cannot be loaded: %s; build it with 'simtlab plugin'", dlerror());
    compare_with_source(plugins, plugin->name, stem);
}

/* An older plug-in's struct is shorter, and the members that it lacks stay NULL. */
static void copy_definition(struct plugins *plugins, struct plugin *plugin, const char *symbol, const char *macro,
                            size_t size)
{
    struct arena *arena = &plugins->arena;
    open_library(plugins, plugin);
    const struct head *head = dlsym(plugin->library, symbol);
    if (!head)
        plugin_fail(arena, plugin, "lacks the symbol %s; define it with %s(...)", symbol, macro);
    if (!head->version || head->version > SIMTLAB_PLUGIN_VERSION)
        plugin_fail(arena, plugin,
                    "was built for version %u of simtlab_plugin.h, and this simtlab has version %d; build it again "
                    "with 'simtlab plugin'",
                    head->version, SIMTLAB_PLUGIN_VERSION);
    memcpy(&plugin->observer, head, min_u64(head->size, size));
}

#define COPY_DEFINITION(plugins, plugin, type, macro) \
    copy_definition(plugins, plugin, #type, #macro, sizeof(struct type))

static void require_function(struct arena *arena, const struct plugin *plugin, bool is_set, const char *member)
{
    if (!is_set)
        plugin_fail(arena, plugin, "has no .%s function, which this key needs", member);
}

/* Returns the built-in policy, or NULL if the key names a file. */
static const struct builtin_policy *name_policy(const struct loading *loading, struct plugin *plugin, const char *key,
                                                const struct builtin_policy *builtins)
{
    const struct config_field *field = field_find(key);
    const char *path = field_plugin(loading->config, field);
    const struct builtin_policy *builtin = path ? NULL : &builtins[field_value(loading->config, field)];
    plugin->key = key;
    plugin->name = path ? arena_text(&loading->plugins->arena, path, strlen(path)) : builtin->name;
    return builtin;
}

static void load_schedulers(const struct loading *loading)
{
    struct arena *arena = &loading->plugins->arena;
    struct plugin *warps = &loading->plugins->scheduler, *blocks = &loading->plugins->placement;
    const struct builtin_policy *builtin = name_policy(loading, warps, "sm.scheduler", scheduler_policies);
    if (builtin)
        warps->warps = builtin->warps;
    else
        COPY_DEFINITION(loading->plugins, warps, simtlab_warp_scheduler, SIMTLAB_WARP_SCHEDULER);
    require_function(arena, warps, warps->warps.pick, "pick");
    builtin = name_policy(loading, blocks, "block.placement", placement_policies);
    if (builtin)
        blocks->blocks = builtin->blocks;
    else
        COPY_DEFINITION(loading->plugins, blocks, simtlab_block_scheduler, SIMTLAB_BLOCK_SCHEDULER);
    require_function(arena, blocks, blocks->blocks.pick, "pick");
}

/* A role without a key gets the first built-in policy. */
static void load_cache(const struct loading *loading, struct plugin *roles, const char *const keys[CACHE_ROLES])
{
    static const struct builtin_policy *const builtins[] = {indexing_policies, replacement_policies, bypass_policies};
    struct arena *arena = &loading->plugins->arena;
    for (enum cache_role role = 0; role < CACHE_ROLES; role++) {
        const struct builtin_policy *builtin =
            keys[role] ? name_policy(loading, &roles[role], keys[role], builtins[role]) : builtins[role];
        if (builtin)
            roles[role].cache = builtin->cache;
        else
            COPY_DEFINITION(loading->plugins, &roles[role], simtlab_cache_policy, SIMTLAB_CACHE_POLICY);
    }
    require_function(arena, &roles[ROLE_INDEXING], roles[ROLE_INDEXING].cache.index, "index");
    require_function(arena, &roles[ROLE_REPLACEMENT], roles[ROLE_REPLACEMENT].cache.victim, "victim");
    require_function(arena, &roles[ROLE_BYPASS], roles[ROLE_BYPASS].cache.bypass, "bypass");
}

static bool is_taken(const struct plugins *plugins, const char *const *counter)
{
    for (uint32_t i = 0; i < plugins->observer_count; i++) {
        const char *const *names = plugins->observers[i].observer.counters;
        for (uint32_t c = 0; c < SIMTLAB_MAX_COUNTERS && names[c] && &names[c] != counter; c++)
            if (strcmp(names[c], *counter) == 0)
                return true;
    }
    return false;
}

bool is_counter_name(const char *name)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");
    return length && length <= MAX_COUNTER_NAME && !name[length];
}

static void check_counters(struct plugins *plugins, const struct plugin *plugin)
{
    const char *const *names = plugin->observer.counters;
    for (uint32_t c = 0; c < SIMTLAB_MAX_COUNTERS && names[c]; c++) {
        if (!is_counter_name(names[c]))
            plugin_fail(&plugins->arena, plugin,
                        "has a counter called '%.80s'; a name is 1 to %d lower-case letters, digits and _", names[c],
                        MAX_COUNTER_NAME);
        if (is_taken(plugins, &names[c]))
            plugin_fail(&plugins->arena, plugin, "has a counter called '%s', a name that is already taken", names[c]);
    }
}

static void load_observers(const struct loading *loading)
{
    struct plugins *plugins = loading->plugins;
    const struct config_field *field = field_find("plugin.observers");
    const char *paths = field_plugin(loading->config, field);
    for (size_t length; paths && (length = plugin_path_length(paths)); paths += length + (paths[length] != '\0')) {
        struct plugin *plugin = &plugins->observers[plugins->observer_count++];
        *plugin = (struct plugin){.key = field->key, .name = arena_text(&plugins->arena, paths, length)};
        COPY_DEFINITION(plugins, plugin, simtlab_observer, SIMTLAB_OBSERVER);
        check_counters(plugins, plugin);
    }
}

static void load_all(void *context)
{
    const struct loading *loading = context;
    load_schedulers(loading);
    load_cache(loading, loading->plugins->l1, (const char *[]){"l1.indexing", "l1.replacement", "l1.bypass"});
    load_cache(loading, loading->plugins->l2, (const char *[]){"l2.indexing", "l2.replacement", NULL});
    load_cache(loading, loading->plugins->constant, (const char *[CACHE_ROLES]){NULL});
    load_observers(loading);
}

bool plugins_load(struct plugins *plugins, const struct config *config, struct diag *diag)
{
    *plugins = (struct plugins){0};
    bool loaded = arena_run(&plugins->arena, diag, load_all, &(struct loading){plugins, config});
    if (!loaded)
        plugins_unload(plugins);
    return loaded;
}

static void close_libraries(const struct plugin *plugins, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (plugins[i].library)
            dlclose(plugins[i].library);
}

void plugins_unload(struct plugins *plugins)
{
    close_libraries(&plugins->scheduler, 1);
    close_libraries(&plugins->placement, 1);
    close_libraries(plugins->l1, CACHE_ROLES);
    close_libraries(plugins->l2, CACHE_ROLES);
    close_libraries(plugins->observers, plugins->observer_count);
    arena_free(&plugins->arena);
}

bool plugins_check(const struct config *config, struct diag *diag)
{
    struct plugins plugins;
    if (!plugins_load(&plugins, config, diag))
        return false;
    plugins_unload(&plugins);
    return true;
}
