/* calendar.h: what is to happen to one part of the chip, by cycle. The events of a cycle come by their `order`, so it
 * does not matter when the host entered them. */
#ifndef SIM_TIMING_CALENDAR_H
#define SIM_TIMING_CALENDAR_H

#include <stddef.h>

#include "isa/bits.h"

#define NEVER UINT64_MAX

struct event;
struct model;

typedef void event_handler(struct model *model, struct event *event);

/* The first member of whatever it happens to. It is in at most one list at a time. */
struct event {
    struct event *next;
    uint64_t at, order;
    event_handler *happen;
};

struct event_queue {
    struct event *first, *last;
};

enum { CALENDAR_DAYS = 512 };

/* A wheel, whose days are sorted lists. All zero but for `next`, which is NEVER, is an empty one. */
struct calendar {
    uint64_t next; /* the cycle of its first event */
    uint64_t busy_days[CALENDAR_DAYS / 64];
    struct event *days[CALENDAR_DAYS];
};

static inline void calendar_add(struct calendar *calendar, struct event *event)
{
    uint32_t day = event->at % CALENDAR_DAYS;
    struct event **link = &calendar->days[day];
    if (calendar->busy_days[day / 64] & bit(day % 64)) {
        while (*link && ((*link)->at != event->at ? (*link)->at < event->at : (*link)->order < event->order))
            link = &(*link)->next;
        event->next = *link;
    } else {
        event->next = NULL;
    }
    *link = event;
    calendar->busy_days[day / 64] |= bit(day % 64);
    calendar->next = min_u64(calendar->next, event->at);
}

/* Removes the first event, which must exist. */
struct event *calendar_take(struct calendar *calendar);

/* Lists the first event of each day before `until`, up to MAX_FORESEEN, and has the host fetch them into its cache. */
enum { MAX_FORESEEN = 128 };
uint32_t calendar_foresee(const struct calendar *calendar, uint64_t until, const struct event **events);

/* Runs the events of its next cycle, those that they add for the same cycle too. */
void calendar_run(struct calendar *calendar, struct model *model);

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
