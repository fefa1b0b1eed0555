/* calendar.h: what is to happen in the memory system, by cycle. Events of one cycle come in the order of posting. */
#ifndef SIM_TIMING_CALENDAR_H
#define SIM_TIMING_CALENDAR_H

#include <stddef.h>
#include <stdint.h>

#define NEVER UINT64_MAX

struct model;

/* The first member of whatever it happens to. It is in at most one list at a time. */
struct event {
    struct event *next;
    uint64_t at;
    void (*happen)(struct model *model, struct event *event);
};

struct event_queue {
    struct event *first, *last;
};

enum { CALENDAR_DAYS = 2048 };

/* A wheel: an event that is further off than one turn is looked at, and put back, on each turn. */
struct calendar {
    struct event_queue days[CALENDAR_DAYS];
    uint64_t busy_days[CALENDAR_DAYS / 64];
};

void calendar_post(struct calendar *calendar, struct event *event, uint64_t at,
                   void (*happen)(struct model *, struct event *));

/* Runs the cycle's events, those that they post for the same cycle too. */
void calendar_run(struct calendar *calendar, struct model *model, uint64_t now);

/* The first cycle after `now` that may have an event, or NEVER. */
uint64_t calendar_next(const struct calendar *calendar, uint64_t now);

static inline void queue_push(struct event_queue *queue, struct event *event)
{
    event->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = event;
    queue->last = event;
}

static inline struct event *queue_pop(struct event_queue *queue)
{
    struct event *event = queue->first;
    if (event)
        queue->first = event->next;
    return event;
}

#endif
