/* internal.h: what the opaque types of device.h hold. Private to sim/device. */
#ifndef SIM_DEVICE_INTERNAL_H
#define SIM_DEVICE_INTERNAL_H

#include "sim/device/brood.h"
#include "sim/device/device.h"
#include "sim/jit/jit.h"
#include "sim/plugin/observing.h"
#include "sim/timing/timing.h"

struct device {
    pthread_mutex_t lock; /* over changes to the table of allocations, and over preparing kernels */
    struct config config;
    struct plugins plugins;
    struct device_options options;
    struct memory memory;
    struct heap *heap, *launch_buffers; /* NULL until a kernel needs them */
    struct l2_contents l2;
    struct loaded_module *modules;
    uint64_t launches, cycles;
    struct tally *tallies;                  /* of the last launch */
    struct observed observed[MAX_OBSERVED]; /* likewise */
};

struct loaded_module {
    struct loaded_module *next, *previous;
    struct device *device;
    struct module *module;   /* its arena also holds everything below */
    uint64_t *addresses;     /* by variable; 0 for those that are not in device memory */
    struct kernel **kernels; /* by function; NULL until it is looked up */
    LIST(uint32_t) entries;  /* the functions that are kernels */
    const char **names;      /* by entry, as a person would call them */
    struct table entry_by_symbol;
};

struct kernel {
    struct kernel_info info;
    struct loaded_module *module;
    const struct function *function;
    const struct code *code;
    const struct machine *machine;
    struct translation *translations;
    const struct machine **narrower; /* by a smaller number of registers; NULL until a launch needs it */
};

/* The form that fits a block of this size. NULL on failure. */
const struct machine *kernel_machine(const struct kernel *kernel, uint64_t threads, struct diag *diag);

#endif
