/* facts.h: the phrases that the terminal and the page both show: about a kernel, and about one line or instruction. */
#ifndef SIM_PROFILE_FACTS_H
#define SIM_PROFILE_FACTS_H

#include "sim/profile/profile.h"
#include "sim/report/words.h"

/* The launches, their shape and their time. */
struct row kernel_summary(const struct kernel_profile *kernel);

enum { MAX_CAVEATS = MAX_NOTES + 3 };

/* What a reader should know before trusting the figures, in sentences. Returns how many there are. */
uint32_t kernel_caveats(const struct kernel_profile *kernel, struct row caveats[MAX_CAVEATS]);

/* Divergent branches, sectors per request, conflicts and misses; empty for plain arithmetic. */
struct row tally_facts(const struct tally *tally);

#endif
