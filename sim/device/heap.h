/* heap.h: what malloc and free in device code hand out: pieces of one allocation, which outlast a launch.
 * Its records are on the host, where a kernel cannot damage them. Safe to call from several threads. */
#ifndef SIM_DEVICE_HEAP_H
#define SIM_DEVICE_HEAP_H

#include <pthread.h>

#include "sim/device/memory.h"

/* CUDA's default size and alignment. */
enum { DEFAULT_HEAP_BYTES = 8 << 20, HEAP_UNIT = 16 };
#define MAX_HEAP_BYTES ((uint64_t)16 << 30)

struct heap {
    pthread_mutex_t lock;
    uint64_t address, bytes;
    uint32_t rover;     /* where the next search starts; never inside a piece */
    uint32_t lengths[]; /* in units, at the start of each piece in use */
};

/* NULL on failure. The caller frees it; its device memory goes with the rest. */
struct heap *heap_create(struct memory *memory, const char *name, uint64_t bytes, struct diag *diag);

/* 0 if there is no room. */
uint64_t heap_take(struct heap *heap, uint64_t bytes);

/* Of the piece in use that starts at the address, rounded up; 0 if there is none. */
uint64_t heap_piece_bytes(struct heap *heap, uint64_t address);

/* False if the address is not that of a piece in use. */
bool heap_give_back(struct heap *heap, uint64_t address);

#endif
