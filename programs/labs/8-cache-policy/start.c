/* Least recently used. A line's mark is the time of its last use. */
#include <simtlab_plugin.h>

struct state {
    uint32_t insertions;
};

static void hit(void *state, const struct simtlab_cache_access *access, uint32_t way)
{
    access->marks[way] = access->tick;
}

static void inserted(void *state, const struct simtlab_cache_access *access, uint32_t way)
{
    struct state *own = state;
    own->insertions++;
    access->marks[way] = access->tick;
}

static uint32_t victim(void *state, const struct simtlab_cache_access *access)
{
    uint32_t oldest = 0;
    for (uint32_t way = 1; way < access->ways; way++)
        if (access->marks[way] < access->marks[oldest])
            oldest = way;
    return oldest;
}

SIMTLAB_CACHE_POLICY(.state_size = sizeof(struct state), .hit = hit, .inserted = inserted, .victim = victim);
