#include "frontend/calibrate/benchmarks.h"

#include <string.h>

/* Made by the rule in local.mk. */
#define GROUP(file, ...) extern const unsigned char file##_ptx[];
#define ROW(...)
#include "programs/microbenchmarks/list.def"
#undef GROUP

const char *group_ptx(const struct benchmark *group)
{
#define GROUP(file, ...)                  \
    if (strcmp(group->group, #file) == 0) \
        return (const char *)file##_ptx;
#include "programs/microbenchmarks/list.def"
#undef GROUP
#undef ROW
    return NULL;
}

const struct benchmark benchmarks[] = {
#define GROUP(file, ...) {.group = #file, __VA_ARGS__},
#define ROW(title, function, ...) {.name = (title), .kernel = #function, __VA_ARGS__},
#include "programs/microbenchmarks/list.def"
    {0},
};

const struct benchmark *benchmark_find(const char *name)
{
    for (const struct benchmark *row = benchmarks; !is_last_row(row); row++)
        if (row->name && strcmp(row->name, name) == 0)
            return row;
    return NULL;
}

const struct benchmark *benchmark_group(const struct benchmark *benchmark)
{
    while (!benchmark->group)
        benchmark--;
    return benchmark;
}
