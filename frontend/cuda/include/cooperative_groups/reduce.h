/* reduce.h: what programs look for here is in cooperative_groups.h. */
#include "../cooperative_groups.h"
