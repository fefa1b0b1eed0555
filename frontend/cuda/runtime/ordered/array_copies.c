/* Copies of a rectangle, or of a run of bytes that goes on from row to row, to and from the first slice of an array. */
#include "frontend/cuda/runtime/arrays.h"
#include "isa/bits.h"

struct end {
    bool is_array;
    const void *start; /* the array, or the memory */
    size_t x, y, pitch;
};

#define ARRAY(side) ((struct end){true, side, side##_x, side##_y, 0})
#define MEMORY(side, pitch) ((struct end){false, side, 0, 0, pitch})

struct copy {
    struct end to, from;
    enum cudaMemcpyKind kind;
    bool waits;
    cudaStream_t stream;
};

/* An array's pitch becomes the length of its rows. */
static status check_end(struct end *end, size_t *room)
{
    struct array_rows rows;
    *room = SIZE_MAX;
    if (!end->is_array)
        return cudaSuccess;
    TRY(measure_array(end->start, &rows));
    end->pitch = rows.row;
    *room = end->x < rows.row && end->y < rows.count ? (rows.count - end->y) * rows.row - end->x : 0;
    return cudaSuccess;
}

/* `room` is the most bytes that a run may have. */
static status check(struct copy *copy, size_t *room)
{
    size_t other_room;
    enum cudaMemcpyKind natural = !copy->from.is_array ? cudaMemcpyHostToDevice
                                  : !copy->to.is_array ? cudaMemcpyDeviceToHost
                                                       : cudaMemcpyDeviceToDevice;
    REQUIRE(copy->kind == natural || copy->kind == cudaMemcpyDeviceToDevice || copy->kind == cudaMemcpyDefault,
            cudaErrorInvalidMemcpyDirection);
    TRY(check_end(&copy->to, room));
    TRY(check_end(&copy->from, &other_room));
    *room = min_u64(*room, other_room);
    return cudaSuccess;
}

static status submit(const struct copy *copy, size_t width, size_t height)
{
    CUmemorytype memory = copy->kind == cudaMemcpyDeviceToDevice ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_UNIFIED;
#define END(side, end)                                                                                                \
    .side##XInBytes = (end).x, .side##Y = (end).y, .side##MemoryType = (end).is_array ? CU_MEMORYTYPE_ARRAY : memory, \
    .side##Device = as_address((end).start), .side##Array = (CUarray)(end).start, .side##Pitch = (end).pitch
    const CUDA_MEMCPY2D plane = {END(src, copy->from), END(dst, copy->to), .WidthInBytes = width, .Height = height};
    return copy->waits ? cuMemcpy2DUnaligned(&plane) : cuMemcpy2DAsync(&plane, copy->stream);
}

static status copy_area(struct copy copy, size_t width, size_t height)
{
    const struct end *memory = copy.to.is_array ? &copy.from : &copy.to;
    if (!width || !height)
        return cudaSuccess;
    TRY(check(&copy, &(size_t){0}));
    REQUIRE(memory->is_array || memory->pitch >= width || (height == 1 && !memory->pitch),
            height > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue);
    return submit(&copy, width, height);
}

static void advance(struct end *end, size_t bytes)
{
    if (end->is_array) {
        end->y += (end->x + bytes) / end->pitch;
        end->x = (end->x + bytes) % end->pitch;
    } else {
        end->start = (const char *)end->start + bytes;
    }
}

/* Plain memory takes rows as long as the array's, so that all the whole rows go in one piece. */
static status copy_run(struct copy copy, size_t size)
{
    size_t room;
    if (!size)
        return cudaSuccess;
    TRY(check(&copy, &room));
    REQUIRE(size <= room, cudaErrorInvalidValue);
    copy.to.pitch = copy.to.is_array ? copy.to.pitch : copy.from.pitch;
    copy.from.pitch = copy.from.is_array ? copy.from.pitch : copy.to.pitch;
    while (size) {
        size_t width = min_u64(size, min_u64(copy.to.pitch - copy.to.x, copy.from.pitch - copy.from.x));
        size_t height = width == copy.to.pitch && width == copy.from.pitch ? size / width : 1;
        TRY(submit(&copy, width, height));
        advance(&copy.to, width * height);
        advance(&copy.from, width * height);
        size -= width * height;
    }
    return cudaSuccess;
}

#define WAITING(to, from) ((struct copy){to, from, kind, true, NULL})
#define IN_STREAM(to, from) ((struct copy){to, from, kind, false, stream})

// clang-format off
DEFINE_CALL(cudaMemcpyToArray, (CUDA_TO_ARRAY, const void *from, CUDA_RUN),
            copy_run(WAITING(ARRAY(to), MEMORY(from, 0)), size))
DEFINE_CALL(cudaMemcpyToArrayAsync, (CUDA_TO_ARRAY, const void *from, CUDA_RUN, CUDA_STREAM),
            copy_run(IN_STREAM(ARRAY(to), MEMORY(from, 0)), size))
DEFINE_CALL(cudaMemcpyFromArray, (void *to, CUDA_FROM_ARRAY, CUDA_RUN),
            copy_run(WAITING(MEMORY(to, 0), ARRAY(from)), size))
DEFINE_CALL(cudaMemcpyFromArrayAsync, (void *to, CUDA_FROM_ARRAY, CUDA_RUN, CUDA_STREAM),
            copy_run(IN_STREAM(MEMORY(to, 0), ARRAY(from)), size))
DEFINE_CALL(cudaMemcpyArrayToArray, (CUDA_TO_ARRAY, CUDA_FROM_ARRAY, CUDA_RUN),
            copy_run(WAITING(ARRAY(to), ARRAY(from)), size))
DEFINE_CALL(cudaMemcpy2DToArray, (CUDA_TO_ARRAY, const void *from, size_t pitch, CUDA_AREA),
            copy_area(WAITING(ARRAY(to), MEMORY(from, pitch)), width, height))
DEFINE_CALL(cudaMemcpy2DToArrayAsync, (CUDA_TO_ARRAY, const void *from, size_t pitch, CUDA_AREA, CUDA_STREAM),
            copy_area(IN_STREAM(ARRAY(to), MEMORY(from, pitch)), width, height))
DEFINE_CALL(cudaMemcpy2DFromArray, (void *to, size_t pitch, CUDA_FROM_ARRAY, CUDA_AREA),
            copy_area(WAITING(MEMORY(to, pitch), ARRAY(from)), width, height))
DEFINE_CALL(cudaMemcpy2DFromArrayAsync, (void *to, size_t pitch, CUDA_FROM_ARRAY, CUDA_AREA, CUDA_STREAM),
            copy_area(IN_STREAM(MEMORY(to, pitch), ARRAY(from)), width, height))
DEFINE_CALL(cudaMemcpy2DArrayToArray, (CUDA_TO_ARRAY, CUDA_FROM_ARRAY, CUDA_AREA),
            copy_area(WAITING(ARRAY(to), ARRAY(from)), width, height))
// clang-format on
