/* memory.h: the allocations that a program has made. Private to the driver. */
#ifndef FRONTEND_CUDA_DRIVER_MEMORY_H
#define FRONTEND_CUDA_DRIVER_MEMORY_H

#include "frontend/cuda/driver/work.h"

enum buffer_kind { BUFFER_DEVICE, BUFFER_MANAGED, BUFFER_PINNED, BUFFER_REGISTERED };

/* Its handle is its address. */
struct buffer {
    struct object object;
    enum buffer_kind kind;
    uint32_t flags;
    uint64_t size;
    CUmemoryPool pool; /* may be NULL, or destroyed */
    /* Memory that a graph allocates keeps its address, freed or not, as long as any node could allocate it again. */
    uint32_t allocating_nodes;
    bool is_freed;
    bool is_left_to_task; /* one has been submitted to free the memory */
};

/* memory.c. `host` is the memory of a BUFFER_REGISTERED. */
CUresult buffer_create(struct driver *driver, enum buffer_kind kind, uint64_t size, void *host, struct buffer **buffer);
struct buffer *buffer_at(struct driver *driver, uint64_t address);
/* Whether the range lies within one allocation of managed memory. */
bool is_managed(struct driver *driver, uint64_t address, uint64_t size);

/* pool.c. With a NULL pool, the context's own. */
CUresult pool_allocate(struct driver *driver, CUmemoryPool pool, uint64_t size, struct buffer **buffer);
void pool_take_back(struct driver *driver, const struct buffer *buffer);

#endif
