#include "frontend/launch/pool.h"

#include <stdlib.h>

#include "sim/file.h"

static bool make_room(struct pool *pool)
{
    if (pool->count < pool->capacity)
        return true;
    size_t capacity = 2 * pool->capacity + 16;
    void **blocks = reallocarray(pool->blocks, capacity, sizeof *blocks);
    if (!blocks)
        return false;
    pool->blocks = blocks;
    pool->capacity = capacity;
    return true;
}

void *pool_adopt(struct pool *pool, void *block, struct diag *diag)
{
    if (block && make_room(pool))
        return pool->blocks[pool->count++] = block;
    free(block);
    diag_no_memory(diag);
    return NULL;
}

void *pool_array(struct pool *pool, size_t count, size_t size, struct diag *diag)
{
    return pool_adopt(pool, calloc(count ? count : 1, size), diag);
}

char *pool_print(struct pool *pool, struct diag *diag, const char *format, ...)
{
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return pool_adopt(pool, length < 0 ? NULL : text, diag);
}

char *pool_read_file(struct pool *pool, const char *path, size_t limit, size_t *size, struct diag *diag)
{
    char *bytes = file_read(path, limit, size, diag);
    return bytes ? pool_adopt(pool, bytes, diag) : NULL;
}

void pool_free(struct pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        free(pool->blocks[i]);
    free(pool->blocks);
    *pool = (struct pool){0};
}
