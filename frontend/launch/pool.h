/* pool.h: allocations that are freed together. A zeroed pool is empty. Failures return NULL with the diag set. */
#ifndef FRONTEND_LAUNCH_POOL_H
#define FRONTEND_LAUNCH_POOL_H

#include <stddef.h>

#include "isa/diag.h"

struct pool {
    void **blocks;
    size_t count, capacity;
};

/* Takes over memory from malloc, and frees it at once on failure. */
void *pool_adopt(struct pool *pool, void *block, struct diag *diag);

/* Zeroed. */
void *pool_array(struct pool *pool, size_t count, size_t size, struct diag *diag);
char *pool_print(struct pool *pool, struct diag *diag, const char *format, ...) PRINTF_LIKE(3, 4);
char *pool_read_file(struct pool *pool, const char *path, size_t limit, size_t *size, struct diag *diag);
void pool_free(struct pool *pool);

#endif
