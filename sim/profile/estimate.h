/* estimate.h: what share of a kernel's cycles a fix could plausibly save. Shares leave out the launch overhead.
 * A fix saves the stalls that it removes, or the time of the busiest part that it relieves, whichever is more;
 * but never so much that some part would have to work more than all of the time. */
#ifndef SIM_PROFILE_ESTIMATE_H
#define SIM_PROFILE_ESTIMATE_H

#include "sim/profile/profile.h"

/* What a fix takes away. */
struct relief {
    double cycles;           /* of the schedulers */
    double work[PART_COUNT]; /* in the units of relief_add */
};

/* Adds `share` of one instruction's work in some parts, given as a bit each. */
void relief_add(struct relief *relief, const struct config *config, const struct profiled_instruction *instruction,
                double share, uint32_t parts);

/* The share of each part's work that goes. */
void relief_shares(const struct kernel_profile *kernel, const struct relief *relief, double shares[PART_COUNT]);

double relief_saving(const struct kernel_profile *kernel, const struct relief *relief);

/* Of every kind of global and local access. */
uint64_t sectors_touched(const struct tally *tally);

#endif
