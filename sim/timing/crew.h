/* crew.h: host threads that share out rounds of independent tasks. Knows nothing of what the tasks do.
 * The caller is member 0 and works too. It never waits for a helper that has not taken a task, so a helper that the
 * host does not run costs little; and while waiting costs more than the helpers give, the crew asks to be left out. */
#ifndef SIM_TIMING_CREW_H
#define SIM_TIMING_CREW_H

#include <stdbool.h>
#include <stdint.h>

enum { HOST_LINE = 64 }; /* bytes of the host's cache line */

struct crew;

typedef void crew_task(void *context, uint32_t member, uint32_t task);

/* NULL if memory ran out. It may have fewer members than were asked for. */
struct crew *crew_create(uint32_t members, crew_task *run, void *context);
void crew_destroy(struct crew *crew);

/* Whether the next round is worth sharing. */
bool crew_is_willing(struct crew *crew);

/* Runs each task below `count` once. Task t goes to member t modulo their number, unless another is idle first. */
void crew_run(struct crew *crew, uint32_t count);

#endif
