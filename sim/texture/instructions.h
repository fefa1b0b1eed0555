/* instructions.h: running texture and surface instructions on a warp. Every texel is checked against the allocation
 * that holds the image, whatever its descriptor claims. */
#ifndef SIM_TEXTURE_INSTRUCTIONS_H
#define SIM_TEXTURE_INSTRUCTIONS_H

#include "sim/exec/observer.h"
#include "sim/texture/image.h"

handler *choose_image_handler(const struct op *op, enum vector_backend backend);

/* One texel for each lane: of several that are blended, the heaviest. A lane that reads none is in no space. */
void observe_image_access(const struct warp *warp, const struct op *op, lanemask enabled, struct access *access);

/* The rest is private to the handlers. */

/* A copy of a sound descriptor, and where its texels are. */
struct opened_image {
    struct image image;
    uint64_t handle;
    char *host;
    uint64_t bytes; /* from `host` to the end of its allocation; 0 if that is gone */
};

#define NO_TEXEL UINT64_MAX

/* Fails if the handle is no object of the kind that the instruction needs. */
bool open_image(const struct lanes *lanes, const struct op *op, uint64_t handle, struct opened_image *opened);

/* Calls `run` for each lane, with the image that it names. */
typedef bool image_lane_handler(struct lanes *lanes, const struct op *op, uint32_t lane,
                                const struct opened_image *opened);
bool run_on_images(struct lanes *lanes, const struct op *op, uint32_t mask, image_lane_handler *run);

/* NULL after reporting a fault. */
char *locate_texel(const struct lanes *lanes, const struct op *op, uint32_t lane, const struct opened_image *opened,
                   uint64_t offset, uint32_t bytes);

handler fetch_by_lane, query_by_lane, surface_by_lane;
handler fetch_portable, fetch_avx2, fetch_avx512; /* for .1d and .2d without offsets, at the base level */

/* For observers: an offset from the image's address, or NO_TEXEL. */
uint64_t fetched_texel(const struct lanes *lanes, const struct op *op, uint32_t lane, const struct image *image);
uint64_t surface_texel(const struct lanes *lanes, const struct op *op, uint32_t lane, const struct image *image);
uint32_t surface_access_bytes(const struct instruction *instruction, const struct image *image);

static inline struct place image_source(const struct op *op, uint32_t position)
{
    return op_places(op)[op->instruction->result_count + position];
}

static inline uint32_t read_image_source(const struct lanes *lanes, const struct op *op, uint32_t position,
                                         uint32_t lane)
{
    return (uint32_t)read_lane(lanes, image_source(op, position), lane);
}

#endif
