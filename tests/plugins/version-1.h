/* Version 1 of simtlab_plugin.h, which plug-ins have been built against. Never change it. */
#ifndef SIMTLAB_PLUGIN_H
#define SIMTLAB_PLUGIN_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#define SIMTLAB_PLUGIN_VERSION 1
#define SIMTLAB_NONE UINT32_MAX
#define SIMTLAB_FOR_EACH(index, mask)               \
    for (uint64_t index##_left = (mask), index = 0; \
         index##_left && (index = (uint64_t)__builtin_ctzll(index##_left), true); index##_left &= index##_left - 1)
enum simtlab_kind {
    SIMTLAB_OTHER,
    SIMTLAB_ARITHMETIC,
    SIMTLAB_LOAD,
    SIMTLAB_STORE,
    SIMTLAB_ATOMIC,
    SIMTLAB_BRANCH,
    SIMTLAB_BARRIER,
};
struct simtlab_setup {
    const char *kernel;
    uint32_t grid[3], block[3];
    uint32_t instructions;
    uint32_t sm;
    uint32_t index;
    uint32_t sets, ways;
    uint64_t (*config)(const struct simtlab_setup *setup, const char *key);
    void *(*allocate)(const struct simtlab_setup *setup, size_t bytes);
};
struct simtlab_warp {
    uint64_t block;
    uint32_t index;
    uint32_t block_warps;
    uint32_t block_waiting;
    uint32_t in_flight;
    uint64_t placed_at;
    uint64_t ready_at;
    uint64_t issued;
    uint64_t lanes;
    uint32_t pc;
    enum simtlab_kind kind;
    bool uses_l1;
};
struct simtlab_warp_choice {
    uint64_t ready;
    uint64_t resident;
    uint64_t long_wait;
    const uint64_t *age;
    uint64_t cycle;
    const struct simtlab_warp *(*warp)(const struct simtlab_warp_choice *choice, uint32_t warp);
};
struct simtlab_warp_scheduler {
    uint32_t version, size;
    size_t state_size;
    void (*start)(void *state, const struct simtlab_setup *setup);
    uint32_t (*pick)(void *state, const struct simtlab_warp_choice *choice);
    void (*placed)(void *state, uint32_t warp);
    void (*loaded)(void *state, uint32_t warp, uint64_t address, bool hit);
};
struct simtlab_block_choice {
    uint64_t block;
    uint64_t cycle;
    uint32_t sm_count;
    uint32_t capacity;
    const uint32_t *room;
    uint32_t previous;
};
struct simtlab_block_scheduler {
    uint32_t version, size;
    size_t state_size;
    void (*start)(void *state, const struct simtlab_setup *setup);
    uint32_t (*pick)(void *state, const struct simtlab_block_choice *choice);
};
struct simtlab_cache_access {
    uint64_t address;
    uint64_t cycle;
    uint64_t tick;
    uint32_t pc;
    enum simtlab_kind kind;
    uint32_t sm;
    bool is_read_only;
    uint32_t set, ways;
    uint64_t *marks;
};
struct simtlab_cache_policy {
    uint32_t version, size;
    size_t state_size;
    void (*start)(void *state, const struct simtlab_setup *setup);
    uint32_t (*index)(void *state, uint64_t line, uint32_t sets);
    uint32_t (*victim)(void *state, const struct simtlab_cache_access *access);
    bool (*bypass)(void *state, const struct simtlab_cache_access *access);
    void (*hit)(void *state, const struct simtlab_cache_access *access, uint32_t way);
    void (*extended)(void *state, const struct simtlab_cache_access *access, uint32_t way);
    void (*evicted)(void *state, const struct simtlab_cache_access *access, uint32_t way, uint64_t address);
    void (*inserted)(void *state, const struct simtlab_cache_access *access, uint32_t way);
};
struct simtlab_instruction {
    uint32_t pc;
    enum simtlab_kind kind;
    const char *text;
    uint32_t ptx_line;
    uint32_t source_line;
};
struct simtlab_event {
    const struct simtlab_instruction *instruction;
    uint64_t block;
    uint32_t warp;
    uint32_t sm;
    uint64_t cycle;
    uint64_t active;
    uint64_t enabled;
    uint64_t global, shared, local, constant;
    const uint64_t *addresses;
    uint32_t bytes;
};
enum { SIMTLAB_MAX_COUNTERS = 32 };
struct simtlab_observer {
    uint32_t version, size;
    size_t state_size;
    void (*start)(void *state, const struct simtlab_setup *setup);
    const char *counters[SIMTLAB_MAX_COUNTERS];
    bool (*watches)(void *state, const struct simtlab_instruction *instruction);
    void (*executed)(void *state, const struct simtlab_event *event, uint64_t *counters);
    void (*finish)(void *state, uint64_t *counters);
};
#define SIMTLAB_WARP_SCHEDULER(...) SIMTLAB_DEFINE(simtlab_warp_scheduler, __VA_ARGS__)
#define SIMTLAB_BLOCK_SCHEDULER(...) SIMTLAB_DEFINE(simtlab_block_scheduler, __VA_ARGS__)
#define SIMTLAB_CACHE_POLICY(...) SIMTLAB_DEFINE(simtlab_cache_policy, __VA_ARGS__)
#define SIMTLAB_OBSERVER(...) SIMTLAB_DEFINE(simtlab_observer, __VA_ARGS__)
#define SIMTLAB_DEFINE(type, ...)          \
    __attribute__((visibility("default"))) \
    const struct type type = {.version = SIMTLAB_PLUGIN_VERSION, .size = sizeof(struct type), __VA_ARGS__}
#endif
