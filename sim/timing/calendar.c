#include "sim/timing/calendar.h"

#include "sim/timing/crew.h"

/* A day's first event may be one or more turns of the wheel away. */
static uint64_t find_next(const struct calendar *calendar, uint64_t now)
{
    uint64_t next = NEVER;
    for (uint64_t at = now; at < now + CALENDAR_DAYS;) {
        uint64_t busy = calendar->busy_days[at % CALENDAR_DAYS / 64] >> at % 64;
        if (!busy) {
            at = (at | 63) + 1;
            continue;
        }
        at += lowest_bit(busy);
        next = min_u64(next, calendar->days[at % CALENDAR_DAYS]->at);
        if (next == at++)
            break;
    }
    return next;
}

static void close_day(struct calendar *calendar, uint64_t now)
{
    uint32_t day = now % CALENDAR_DAYS;
    if (!calendar->days[day])
        calendar->busy_days[day / 64] &= ~bit(day % 64);
    calendar->next = find_next(calendar, now);
}

struct event *calendar_take(struct calendar *calendar)
{
    struct event **day = &calendar->days[calendar->next % CALENDAR_DAYS], *event = *day;
    *day = event->next;
    close_day(calendar, event->at);
    return event;
}

uint32_t calendar_foresee(const struct calendar *calendar, uint64_t until, const struct event **events)
{
    uint32_t count = 0;
    until = min_u64(until, calendar->next + MAX_FORESEEN);
    for (uint64_t at = calendar->next; at < until; at = (at | 63) + 1) {
        FOR_EACH_BIT (ahead, calendar->busy_days[at % CALENDAR_DAYS / 64] >> at % 64 & low_bits(until - at)) {
            const struct event *event = events[count++] = calendar->days[(at + ahead) % CALENDAR_DAYS];
            __builtin_prefetch(event);
            __builtin_prefetch((const char *)event + HOST_LINE);
        }
    }
    return count;
}

void calendar_run(struct calendar *calendar, struct model *model)
{
    uint64_t now = calendar->next;
    struct event **day = &calendar->days[now % CALENDAR_DAYS];
    for (struct event *event; (event = *day) && event->at == now;) {
        *day = event->next;
        event->happen(model, event);
    }
    close_day(calendar, now);
}
