/* Dynamic insertion. LRU, but a new line may go in as the next to be evicted, which keeps part of a loop that does not
 * fit. One set always inserts in each way, and the others follow whichever of the two has missed less of late. */
#include <simtlab_plugin.h>

enum { LRU_LEADER, BIMODAL_LEADER, MOST_EVIDENCE = 16, RECENT_EVERY = 32 };

struct state {
    uint32_t insertions;
    int32_t against_lru;
};

static void hit(void *state, const struct simtlab_cache_access *access, uint32_t way)
{
    access->marks[way] = access->tick;
}

static void inserted(void *state, const struct simtlab_cache_access *access, uint32_t way)
{
    struct state *own = state;
    own->against_lru += access->set == LRU_LEADER && own->against_lru < MOST_EVIDENCE;
    own->against_lru -= access->set == BIMODAL_LEADER && own->against_lru > -MOST_EVIDENCE;
    bool is_bimodal =
        access->set == BIMODAL_LEADER || (access->set != LRU_LEADER && own->against_lru > MOST_EVIDENCE / 2);
    access->marks[way] = is_bimodal && ++own->insertions % RECENT_EVERY ? 0 : access->tick;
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
