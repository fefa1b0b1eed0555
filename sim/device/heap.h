/* heap.h: what malloc and free in device code hand out: pieces of one allocation, which outlast a launch.
 * Its records are on the host, where a kernel cannot damage them. Safe to call from several threads. */
#ifndef SIM_DEVICE_HEAP_H
#define SIM_DEVICE_HEAP_H

#include <pthread.h>

#include "sim/device/memory.h"

/* CUDA's default size and alignment. */
enum { HEAP_BYTES = 8 << 20, HEAP_UNIT = 16, HEAP_UNITS = HEAP_BYTES / HEAP_UNIT };

struct heap {
    pthread_mutex_t lock;
    uint64_t address;
    uint32_t rover;               /* where the next search starts; never inside a piece */
    uint32_t lengths[HEAP_UNITS]; /* in units, at the start of each piece in use */
};

/* NULL on failure. The caller frees it; its device memory goes with the rest. */
struct heap *heap_create(struct memory *memory, struct diag *diag);

/* 0 if there is no room. */
uint64_t heap_take(struct heap *heap, uint64_t bytes);

/* False if the address is not that of a piece in use. */
bool heap_give_back(struct heap *heap, uint64_t address);

#endif
