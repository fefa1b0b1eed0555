#include "sim/timing/calendar.h"

#include "isa/bits.h"

void calendar_post(struct calendar *calendar, struct event *event, uint64_t at,
                   void (*happen)(struct model *, struct event *))
{
    uint32_t day = at % CALENDAR_DAYS;
    event->at = at;
    event->happen = happen;
    queue_push(&calendar->days[day], event);
    calendar->busy_days[day / 64] |= bit(day % 64);
}

void calendar_run(struct calendar *calendar, struct model *model, uint64_t now)
{
    uint32_t day = now % CALENDAR_DAYS;
    struct event_queue later = {0};
    for (struct event *event; (event = queue_pop(&calendar->days[day]));) {
        if (event->at > now)
            queue_push(&later, event);
        else
            event->happen(model, event);
    }
    calendar->days[day] = later;
    if (!later.first)
        calendar->busy_days[day / 64] &= ~bit(day % 64);
}

uint64_t calendar_next(const struct calendar *calendar, uint64_t now)
{
    for (uint64_t at = now + 1; at <= now + CALENDAR_DAYS; at = (at | 63) + 1) {
        uint64_t busy = calendar->busy_days[at % CALENDAR_DAYS / 64] >> at % 64;
        if (busy)
            return at + lowest_bit(busy);
    }
    return NEVER;
}
