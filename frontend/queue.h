/* queue.h: the work that a program hands to a device, run in the background and placed on a simulated clock.
 * Tasks run one at a time, in the order of submission among those that are ready, so results and times repeat.
 * They overlap only on the clock. Others pass a kernel that waits for the host, or a host task that blocks.
 * Any thread may call any of this. */
#ifndef FRONTEND_QUEUE_H
#define FRONTEND_QUEUE_H

#include <stddef.h>

#include "sim/result.h"

struct queue;
struct task;

/* What a task occupies, and for how long. Kernels overlap if they fit on different SMs. */
enum engine { ENGINE_NONE, ENGINE_SMS, ENGINE_UPLOAD, ENGINE_DOWNLOAD };

struct task_cost {
    enum engine engine;
    uint32_t sms;
    uint64_t nanoseconds;
};

struct task_request {
    /* Called once, on one of the queue's threads; it also frees the context. NULL marks a place and does nothing. */
    struct task_cost (*run)(void *context);
    void *context;
    bool on_host;              /* it runs the program's own code, and does not touch the device */
    bool gated;                /* it also waits for queue_open_gate */
    struct task *const *after; /* earlier tasks that must end first; NULL entries are skipped */
    size_t after_count;
};

/* In simulated nanoseconds. */
struct task_times {
    uint64_t submitted, started, ended;
};

/* The config must outlast the queue. */
struct queue *queue_create(const struct config *config, struct diag *diag);

/* In the child of a fork, which has none of the queue's threads. False if there was work in hand. */
bool queue_revive(struct queue *queue);

/* Returns a reference for the caller to release; NULL if there is no memory, and then `run` is never called. */
struct task *queue_submit(struct queue *queue, const struct task_request *request);
void queue_open_gate(struct queue *queue, struct task *task);

/* Both accept NULL, which stands for a task that has ended. Once it has, the host's clock is no earlier than its end.
 */
bool queue_poll(struct queue *queue, const struct task *task);
void queue_wait(struct queue *queue, const struct task *task);

/* Gives a task that can start now up to two seconds to end, or to begin waiting for the host. No simulated time passes.
 */
void queue_linger(struct queue *queue, const struct task *task);

/* For a process that is ending: runs what can be run without the program's help. */
void queue_drain(struct queue *queue);

/* Between these the device is the caller's, to allocate, free, load and unload. No task may be waited for meanwhile. */
void queue_hold_device(struct queue *queue);
void queue_release_device(struct queue *queue);

/* For device_options.wait_for_host, with the queue as its context. */
bool queue_wait_for_host(void *queue, bool watches_host_memory);

/* Both accept NULL. */
struct task *task_retain(struct task *task);
void task_release(struct task *task);

/* Of a task that has ended. */
struct task_times task_times(const struct task *task);

enum transfer { TRANSFER_ON_HOST, TRANSFER_UPLOAD, TRANSFER_DOWNLOAD, TRANSFER_ON_DEVICE, TRANSFER_FILL };

struct task_cost transfer_cost(const struct config *config, enum transfer transfer, uint64_t bytes);

/* Of a launch that was not timed, a rough guess from its count of instructions. */
struct task_cost launch_cost(const struct config *config, const struct launch_result *result);

#endif
