/* support.h: what the unit tests of the core share. */
#ifndef TESTS_UNIT_SUPPORT_H
#define TESTS_UNIT_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "isa/bits.h"

#define PTX_HEADER ".version 8.0\n.target sm_75\n.address_size 64\n"

#define assert_contains(text, fragment)                     \
    do {                                                    \
        if (!strstr(text, fragment))                        \
            fail_msg("'%s' is not in: %s", fragment, text); \
    } while (0)

static inline uint64_t next_random(uint64_t *seed)
{
    return scramble(*seed += 0x9e3779b97f4a7c15U);
}

#endif
