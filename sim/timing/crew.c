#include "sim/timing/crew.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "isa/bits.h"
#include "sim/host_clock.h"

enum {
    SPIN_NS = 20000,      /* before a thread that waits offers its core to others */
    SLEEP_NS = 500000,    /* and before a helper goes to sleep */
    REVIEW_NS = 10000000, /* of shared rounds, between two looks at whether they paid */
    LONGEST_REST_NS = 1000000000,
};

struct member {
    _Alignas(HOST_LINE) uint64_t tasks; /* its share: the next in the lower half, the round's count in the upper */
    struct crew *crew;
    pthread_t thread;
};

struct crew {
    crew_task *run;
    void *context;
    uint32_t size, started;
    pthread_mutex_t lock;
    pthread_cond_t has_round;
    uint64_t tasks_shared, tasks_led, shared_ns, led_ns; /* since the last review; "led" is what the caller did */
    uint64_t rest_ns, rests_until;
    _Alignas(HOST_LINE) uint64_t round; /* 0 before the first; UINT64_MAX sends the helpers home */
    uint32_t sleepers;
    _Alignas(HOST_LINE) uint32_t unfinished;
    struct member members[];
};

#define LOAD(shared) __atomic_load_n(&(shared), __ATOMIC_SEQ_CST)
#define STORE(shared, value) __atomic_store_n(&(shared), value, __ATOMIC_SEQ_CST)
#define ADD(shared, value) __atomic_fetch_add(&(shared), value, __ATOMIC_SEQ_CST)

/* Returns how long the wait has lasted. */
static uint64_t wait_a_moment(uint64_t since)
{
    uint64_t waited = host_ns() - since;
    if (waited > SPIN_NS)
        sched_yield();
    return waited;
}

static bool has_task(uint64_t tasks)
{
    return (uint32_t)tasks < tasks >> 32;
}

/* Its own share first. A helper that is late may take tasks of a later round than it woke for, which does no harm. */
static uint32_t take_tasks(struct crew *crew, uint32_t member)
{
    uint32_t done = 0;
    for (uint32_t i = 0; i < crew->size; i++) {
        struct member *owner = &crew->members[(member + i) % crew->size];
        for (uint64_t tasks; has_task(LOAD(owner->tasks)) && has_task(tasks = ADD(owner->tasks, crew->size)); done++)
            crew->run(crew->context, member, (uint32_t)tasks);
    }
    if (done)
        ADD(crew->unfinished, -done);
    return done;
}

static uint64_t await_round(struct crew *crew, uint64_t last)
{
    uint64_t since = host_ns();
    while (LOAD(crew->round) == last && wait_a_moment(since) < SLEEP_NS)
        continue;
    if (LOAD(crew->round) == last) {
        pthread_mutex_lock(&crew->lock);
        ADD(crew->sleepers, 1);
        while (LOAD(crew->round) == last)
            pthread_cond_wait(&crew->has_round, &crew->lock);
        ADD(crew->sleepers, -1);
        pthread_mutex_unlock(&crew->lock);
    }
    return LOAD(crew->round);
}

static void announce(struct crew *crew, uint64_t round)
{
    STORE(crew->round, round);
    if (!LOAD(crew->sleepers))
        return;
    pthread_mutex_lock(&crew->lock);
    pthread_cond_broadcast(&crew->has_round);
    pthread_mutex_unlock(&crew->lock);
}

static void *help(void *context)
{
    struct member *member = context;
    struct crew *crew = member->crew;
    for (uint64_t round = await_round(crew, 0); round != UINT64_MAX; round = await_round(crew, round))
        take_tasks(crew, (uint32_t)(member - crew->members));
    return NULL;
}

struct crew *crew_create(uint32_t members, crew_task *run, void *context)
{
    size_t bytes = sizeof(struct crew) + members * sizeof(struct member);
    struct crew *crew = aligned_alloc(HOST_LINE, bytes);
    if (!crew)
        return NULL;
    memset(crew, 0, bytes);
    *crew = (struct crew){
        run, context, members, 1, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .rest_ns = REVIEW_NS};
    for (; crew->started < members; crew->started++) {
        struct member *helper = &crew->members[crew->started];
        helper->crew = crew;
        if (pthread_create(&helper->thread, NULL, help, helper))
            break;
    }
    return crew;
}

void crew_destroy(struct crew *crew)
{
    if (!crew)
        return;
    announce(crew, UINT64_MAX);
    for (uint32_t i = 1; i < crew->started; i++)
        pthread_join(crew->members[i].thread, NULL);
    free(crew);
}

bool crew_is_willing(struct crew *crew)
{
    if (crew->rests_until && host_ns() >= crew->rests_until)
        crew->rests_until = 0;
    return !crew->rests_until;
}

/* The caller's own pace says how long it would have taken alone. Each rest in a row is twice as long. */
static void review(struct crew *crew, uint64_t now)
{
    bool paid = crew->led_ns * crew->tasks_shared > crew->shared_ns * crew->tasks_led;
    crew->rests_until = paid ? 0 : now + crew->rest_ns;
    crew->rest_ns = paid ? REVIEW_NS : min_u64(2 * crew->rest_ns, LONGEST_REST_NS);
    crew->tasks_shared = crew->tasks_led = crew->shared_ns = crew->led_ns = 0;
}

void crew_run(struct crew *crew, uint32_t count)
{
    uint64_t start = host_ns();
    STORE(crew->unfinished, count);
    for (uint32_t i = 0; i < crew->size; i++)
        __atomic_store_n(&crew->members[i].tasks, (uint64_t)count << 32 | i, __ATOMIC_RELEASE);
    announce(crew, LOAD(crew->round) + 1);
    crew->tasks_led += take_tasks(crew, 0);
    uint64_t idle_since = host_ns(), waited = 0;
    while (LOAD(crew->unfinished))
        waited = wait_a_moment(idle_since);
    crew->tasks_shared += count;
    crew->led_ns += idle_since - start;
    crew->shared_ns += idle_since - start + waited;
    if (crew->shared_ns >= REVIEW_NS)
        review(crew, idle_since + waited);
}
