/* A cache policy for any of l1.replacement, l1.indexing, l1.bypass, l2.replacement and l2.indexing: static re-reference
 * interval prediction (SRRIP), XOR indexing, and a bypass for instructions whose lines leave the cache unused.
 *
 *     simtlab plugin srrip.c
 *     simtlab run --config fermi --set l1.replacement=srrip.so --set l1.bypass=srrip.so ../matmul/launch.yaml */
#include <simtlab_plugin.h>

/* A line's mark: how far off its next use is thought to be, whether it has had a hit, and a hash of its load's pc. */
enum { DISTANT = 3, REUSED = 4, PC_SHIFT = 3, PCS = 256, DEAD = 16, SAMPLE_EVERY = 32 };

struct state {
    uint32_t unused_in_a_row[PCS], skipped;
};

static uint32_t index_xor(void *state, uint64_t line, uint32_t sets)
{
    return (line ^ line / sets) % sets;
}

static void inserted(void *state, const struct simtlab_cache_access *access, uint32_t way)
{
    access->marks[way] = access->pc % PCS << PC_SHIFT | (DISTANT - 1);
}

static void hit(void *state, const struct simtlab_cache_access *access, uint32_t way)
{
    access->marks[way] = (access->marks[way] & ~DISTANT) | REUSED;
}

static uint32_t victim(void *state, const struct simtlab_cache_access *access)
{
    for (;;) {
        for (uint32_t way = 0; way < access->ways; way++)
            if ((access->marks[way] & DISTANT) == DISTANT)
                return way;
        for (uint32_t way = 0; way < access->ways; way++)
            access->marks[way]++;
    }
}

static void evicted(void *state, const struct simtlab_cache_access *access, uint32_t way, uint64_t address)
{
    uint32_t *unused = &((struct state *)state)->unused_in_a_row[access->marks[way] >> PC_SHIFT];
    *unused = access->marks[way] & REUSED ? 0 : *unused + 1;
}

/* A few lines still go in, or an instruction could never show that it has changed. */
static bool bypass(void *state, const struct simtlab_cache_access *access)
{
    struct state *own = state;
    return own->unused_in_a_row[access->pc % PCS] >= DEAD && ++own->skipped % SAMPLE_EVERY;
}

SIMTLAB_CACHE_POLICY(.state_size = sizeof(struct state), .index = index_xor, .victim = victim, .bypass = bypass,
                     .hit = hit, .evicted = evicted, .inserted = inserted);
