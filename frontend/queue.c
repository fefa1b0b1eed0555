#include "frontend/queue.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "isa/bits.h"
#include "sim/host_clock.h"

enum {
    WORKERS = 2,                 /* the second goes on while a host task blocks the first */
    PATIENCE_NS = 100 * 1000000, /* real time, after which a host task counts as blocked */
    LINGER_NS = 2000 * 1000000,
    NAP_NS = 1000000,             /* of a kernel that waits for the host */
    NANOSECONDS = 1000 * 1000000, /* in a second */
};

struct task {
    struct task *next;
    uint32_t references;
    struct task_cost (*run)(void *context);
    void *context;
    bool on_host, gated, ended;
    struct task_times times;
    size_t after_count;
    struct task *after[];
};

struct queue {
    const struct config *config;
    pthread_mutex_t lock;
    pthread_cond_t for_workers, for_callers;
    struct task *pending, **last_link;
    uint32_t device_tasks, host_tasks; /* that are running; a kernel that waits may have others inside it */
    uint32_t wanting_device, waiting;
    bool device_held, device_napping, draining;
    uint64_t host_task_began, last_hope; /* real time */
    uint64_t host_clock, upload_free_at, download_free_at;
    uint64_t sm_free_at[]; /* in rising order */
};

static void sleep_on(struct queue *queue, pthread_cond_t *condition, uint64_t nanoseconds)
{
    uint64_t until = host_ns() + nanoseconds;
    pthread_cond_clockwait(condition, &queue->lock, CLOCK_MONOTONIC,
                           &(struct timespec){(time_t)(until / NANOSECONDS), (long)(until % NANOSECONDS)});
}

struct task *task_retain(struct task *task)
{
    if (task)
        __atomic_add_fetch(&task->references, 1, __ATOMIC_RELAXED);
    return task;
}

void task_release(struct task *task)
{
    if (task && !__atomic_sub_fetch(&task->references, 1, __ATOMIC_ACQ_REL))
        free(task);
}

struct task_times task_times(const struct task *task)
{
    return task->times;
}

/* Takes the SMs that come free first, and returns when the task can start on them. */
static uint64_t occupy_sms(struct queue *queue, uint64_t ready, struct task_cost cost)
{
    uint64_t *free_at = queue->sm_free_at, count = queue->config->sm_count, sms = min_u64(max_u64(cost.sms, 1), count);
    uint64_t start = max_u64(ready, free_at[sms - 1]), end = start + cost.nanoseconds, at = 0;
    for (; at + sms < count && free_at[at + sms] < end; at++)
        free_at[at] = free_at[at + sms];
    for (uint64_t i = 0; i < sms; i++)
        free_at[at + i] = end;
    return start;
}

static void place_on_clock(struct queue *queue, struct task *task, struct task_cost cost)
{
    uint64_t start = task->times.submitted;
    for (size_t i = 0; i < task->after_count; i++)
        start = max_u64(start, task->after[i]->times.ended);
    if (cost.engine == ENGINE_SMS) {
        start = occupy_sms(queue, start, cost);
    } else if (cost.engine != ENGINE_NONE) {
        uint64_t *free_at = cost.engine == ENGINE_UPLOAD ? &queue->upload_free_at : &queue->download_free_at;
        start = max_u64(start, *free_at);
        *free_at = start + cost.nanoseconds;
    }
    task->times.started = start;
    task->times.ended = start + cost.nanoseconds;
}

static void end_task(struct queue *queue, struct task *task, struct task_cost cost)
{
    place_on_clock(queue, task, cost);
    task->ended = true;
    for (size_t i = 0; i < task->after_count; i++)
        task_release(task->after[i]);
    queue->last_hope = 0;
    pthread_cond_broadcast(&queue->for_callers);
}

static bool is_ready(const struct task *task)
{
    for (size_t i = 0; i < task->after_count; i++)
        if (!task->after[i]->ended)
            return false;
    return !task->gated;
}

static struct task **find_ready(struct queue *queue)
{
    struct task **link = &queue->pending;
    while (*link && !is_ready(*link))
        link = &(*link)->next;
    return *link ? link : NULL;
}

static bool device_is_wanted(const struct queue *queue)
{
    return queue->device_held || queue->wanting_device;
}

/* Runs the first task that is ready, without the lock meanwhile. False if there is none. */
static bool run_next(struct queue *queue)
{
    struct task **link = device_is_wanted(queue) ? NULL : find_ready(queue);
    if (!link)
        return false;
    struct task *task = *link;
    if (!(*link = task->next))
        queue->last_link = link;
    uint32_t *running = task->on_host ? &queue->host_tasks : &queue->device_tasks;
    ++*running;
    if (task->on_host) {
        queue->host_task_began = host_ns();
        pthread_cond_signal(&queue->for_workers);
    }
    pthread_mutex_unlock(&queue->lock);
    struct task_cost cost = task->run ? task->run(task->context) : (struct task_cost){.engine = ENGINE_NONE};
    pthread_mutex_lock(&queue->lock);
    --*running;
    end_task(queue, task, cost);
    task_release(task);
    return true;
}

static bool host_task_may_end_soon(const struct queue *queue)
{
    return queue->host_tasks && host_ns() - queue->host_task_began < PATIENCE_NS;
}

static void *work(void *context)
{
    struct queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    for (;;) {
        if (host_task_may_end_soon(queue))
            sleep_on(queue, &queue->for_workers, PATIENCE_NS);
        else if (queue->device_tasks || !run_next(queue))
            pthread_cond_wait(&queue->for_workers, &queue->lock);
    }
    return NULL;
}

/* Signals are for the program's own threads. */
static bool start_workers(struct queue *queue)
{
    sigset_t all, previous;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    pthread_sigmask(SIG_BLOCK, &all, &previous);
    uint32_t started = 0;
    for (pthread_t thread; started < WORKERS && pthread_create(&thread, NULL, work, queue) == 0; started++)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return started;
}

struct queue *queue_create(const struct config *config, struct diag *diag)
{
    struct queue *queue = calloc(1, sizeof *queue + config->sm_count * sizeof *queue->sm_free_at);
    if (queue) {
        *queue = (struct queue){.config = config,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .for_workers = PTHREAD_COND_INITIALIZER,
                                .for_callers = PTHREAD_COND_INITIALIZER,
                                .last_link = &queue->pending};
        if (start_workers(queue))
            return queue;
    }
    free(queue);
    diag_no_memory(diag);
    return NULL;
}

bool queue_revive(struct queue *queue)
{
    if (queue->pending || queue->device_tasks || queue->host_tasks || device_is_wanted(queue))
        return false;
    queue->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    queue->for_workers = queue->for_callers = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    queue->waiting = 0;
    return start_workers(queue);
}

struct task *queue_submit(struct queue *queue, const struct task_request *request)
{
    struct task *task = malloc(sizeof *task + request->after_count * sizeof *task->after);
    if (!task)
        return NULL;
    *task = (struct task){.references = 1,
                          .run = request->run,
                          .context = request->context,
                          .on_host = request->on_host,
                          .gated = request->gated};
    for (size_t i = 0; i < request->after_count; i++)
        if (request->after[i])
            task->after[task->after_count++] = task_retain(request->after[i]);
    pthread_mutex_lock(&queue->lock);
    task->times.submitted = queue->host_clock += task->run ? queue->config->host_call / 1000 : 0;
    if (!task->run && is_ready(task)) {
        end_task(queue, task, (struct task_cost){.engine = ENGINE_NONE});
    } else {
        *queue->last_link = task_retain(task);
        queue->last_link = &task->next;
        pthread_cond_signal(&queue->for_workers);
    }
    pthread_mutex_unlock(&queue->lock);
    return task;
}

void queue_open_gate(struct queue *queue, struct task *task)
{
    pthread_mutex_lock(&queue->lock);
    task->gated = false;
    task->times.submitted = queue->host_clock;
    pthread_cond_signal(&queue->for_workers);
    pthread_mutex_unlock(&queue->lock);
}

static bool observe_end(struct queue *queue, const struct task *task)
{
    if (task && task->ended)
        queue->host_clock = max_u64(queue->host_clock, task->times.ended);
    return !task || task->ended;
}

bool queue_poll(struct queue *queue, const struct task *task)
{
    pthread_mutex_lock(&queue->lock);
    bool ended = observe_end(queue, task);
    pthread_mutex_unlock(&queue->lock);
    return ended;
}

/* Takes the lock and waits until the condition holds or, at that real time, gives up. Ctrl-C stays pending while the
 * device works, so that a kernel sees it and reports before the program ends. */
static void wait_until(struct queue *queue, bool (*holds)(struct queue *queue, const struct task *task),
                       const struct task *task, uint64_t deadline)
{
    sigset_t interrupt, previous;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(SIG_BLOCK, &interrupt, &previous);
    pthread_mutex_lock(&queue->lock);
    queue->waiting++;
    while (!holds(queue, task) && host_ns() < deadline) {
        sleep_on(queue, &queue->for_callers, PATIENCE_NS);
        if (!queue->device_tasks) {
            pthread_mutex_unlock(&queue->lock);
            pthread_sigmask(SIG_SETMASK, &previous, NULL);
            pthread_sigmask(SIG_BLOCK, &interrupt, NULL);
            pthread_mutex_lock(&queue->lock);
        }
    }
    queue->waiting--;
    pthread_mutex_unlock(&queue->lock);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

void queue_wait(struct queue *queue, const struct task *task)
{
    if (!queue_poll(queue, task))
        wait_until(queue, observe_end, task, UINT64_MAX);
}

static bool has_ended_or_waits(struct queue *queue, const struct task *task)
{
    return task->ended || !is_ready(task) || queue->device_napping;
}

void queue_linger(struct queue *queue, const struct task *task)
{
    wait_until(queue, has_ended_or_waits, task, host_ns() + LINGER_NS);
}

static bool has_drained(struct queue *queue, const struct task *task)
{
    (void)task;
    queue->draining = true;
    return !queue->device_tasks && !host_task_may_end_soon(queue) && (queue->device_held || !find_ready(queue));
}

void queue_drain(struct queue *queue)
{
    wait_until(queue, has_drained, NULL, UINT64_MAX);
}

void queue_hold_device(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->wanting_device++;
    while (queue->device_held || (queue->device_tasks && !queue->device_napping))
        pthread_cond_wait(&queue->for_callers, &queue->lock);
    queue->wanting_device--;
    queue->device_held = true;
    pthread_mutex_unlock(&queue->lock);
}

void queue_release_device(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->device_held = false;
    pthread_cond_broadcast(&queue->for_callers);
    if (queue->pending || queue->device_napping)
        pthread_cond_broadcast(&queue->for_workers);
    pthread_mutex_unlock(&queue->lock);
}

static void nap(struct queue *queue)
{
    queue->device_napping = true;
    pthread_cond_broadcast(&queue->for_callers);
    do
        sleep_on(queue, &queue->for_workers, NAP_NS);
    while (device_is_wanted(queue));
    queue->device_napping = false;
}

bool queue_wait_for_host(void *context, bool watches_host_memory)
{
    struct queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    if (!run_next(queue))
        nap(queue);
    if (!queue->last_hope || (!queue->draining && (watches_host_memory || !queue->waiting || queue->host_tasks)))
        queue->last_hope = host_ns();
    /* Although the program waits too, another of its threads may yet act. */
    bool hopeful = host_ns() - queue->last_hope < 2 * PATIENCE_NS;
    pthread_mutex_unlock(&queue->lock);
    return hopeful;
}
