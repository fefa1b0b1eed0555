/* arrays.h: arrays, which are rows in ordinary device memory, and the formats of their texels. Private to the driver.
 */
#ifndef FRONTEND_CUDA_DRIVER_ARRAYS_H
#define FRONTEND_CUDA_DRIVER_ARRAYS_H

#include "frontend/cuda/driver/work.h"
#include "sim/texture/image.h"

/* A mipmapped array is one too, of the kind OBJECT_PYRAMID. Its levels are arrays that borrow its memory. */
struct CUarray_st {
    struct object object;
    CUDA_ARRAY3D_DESCRIPTOR shape;
    struct image image; /* without a tag or a way of sampling */
    CUarray levels[MAX_LEVELS];
};

/* Sets an image's type, channels and reading, and the size of its texels. */
CUresult set_format(struct driver *driver, struct image *image, CUarray_format format, uint32_t channels);

/* Memory that the program cannot free as a buffer. It starts with `contents`, unless that is NULL. */
CUresult hidden_allocate(struct driver *driver, const char *name, uint64_t size, const void *contents,
                         uint64_t *address);
void hidden_free(struct driver *driver, uint64_t address);

/* A fixed attribute of the device, or 0. Not while the driver is locked. */
uint64_t texture_limit(CUdevice_attribute attribute);

/* One end of a copy, which starts `x` bytes into row `y` of slice `z`. */
CUresult array_locate(struct driver *driver, CUarray handle, uint64_t x, uint64_t y, uint64_t z,
                      struct transfer_shape shape, struct region *region);

#endif
