/* layouts.h: the structures in device memory that the driver and the OpenCL C library both use.
 * Compiled as C and as OpenCL C. Addresses are the device's. */
#ifndef FRONTEND_OPENCL_LAYOUTS_H
#define FRONTEND_OPENCL_LAYOUTS_H

#ifdef __OPENCL_C_VERSION__
typedef int int32_t;
typedef uint uint32_t;
typedef ulong uint64_t;
#else
#include <stdint.h>
#endif

/* A sampler is these bits, which are those of OpenCL C's CLK_ constants. */
enum { SAMPLER_NORMALIZED = 1, SAMPLER_ADDRESSING_SHIFT = 1, SAMPLER_NEAREST = 0x10, SAMPLER_LINEAR = 0x20 };

enum channel_encoding { ENCODING_UNSIGNED, ENCODING_SIGNED, ENCODING_UNORM, ENCODING_SNORM, ENCODING_FLOAT };

/* Where a component of a colour comes from, if not from channel 0 to 3. */
enum { SOURCE_ZERO = 4, SOURCE_ONE = 5 };

struct texel_format {
    uint32_t order, type; /* as the API names them */
    uint32_t channels, channel_bytes;
    uint32_t encoding, is_srgb;
    uint32_t sources[4];    /* of red, green, blue and alpha */
    uint32_t components[4]; /* that each channel stores */
};

/* An image argument points to this. The layers of an array, of one or two dimensions, are its slices. */
struct image_descriptor {
    uint64_t data, row_pitch, slice_pitch;
    uint32_t width, height, slices;
    struct texel_format format;
};

/* A pipe argument points to this, and its packets start at PIPE_PACKETS_OFFSET. */
struct pipe_header {
    uint64_t packets_read, packets_written; /* ever */
    uint64_t held;                          /* signed: it strays while a reservation fails */
    uint64_t capacity;
};
enum { PIPE_PACKETS_OFFSET = 128 };

/* A clk_event_t points to this. It is free while nothing refers to it. */
struct device_event {
    uint32_t references;
    int32_t status;
    uint64_t profile; /* where capture_event_profiling_info wants two times; or 0 */
};
enum { MAX_DEVICE_EVENTS = 4096 };

/* One for each context. ENV_QUEUES points to it. */
struct device_services {
    uint64_t default_queue;
    uint32_t max_work_group_size, max_local_bytes;
    uint32_t next_event;
    struct device_event events[MAX_DEVICE_EVENTS];
};

/* A queue_t points to this, and the commands follow it. The driver empties it after each kernel. */
struct device_queue_header {
    uint64_t capacity, claimed, used; /* bytes; `claimed` includes those that did not fit */
};

/* Followed by the events that it waits for and the sizes of its __local arguments, 64 bits each, then the block. */
struct device_command {
    uint32_t size; /* with all that follows: a multiple of 8 */
    uint32_t dimensions, wait_count, local_count;
    uint64_t entry; /* the address of the variable that stands for the kernel; 0 for a marker */
    uint64_t event; /* or 0 */
    uint64_t offset[3], global_size[3], local_size[3];
};

#endif
