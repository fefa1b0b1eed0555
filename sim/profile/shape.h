/* shape.h: the faults of a launch's grid and block: SMs without work, and too few warps on those that have some.
 * A finding's saving is 0 if the launch does not have that fault. */
#ifndef SIM_PROFILE_SHAPE_H
#define SIM_PROFILE_SHAPE_H

#include "sim/profile/advice.h"

void shape_assess_grid(const struct kernel_profile *kernel, struct finding *finding);
void shape_assess_occupancy(const struct kernel_profile *kernel, struct finding *finding);

#endif
