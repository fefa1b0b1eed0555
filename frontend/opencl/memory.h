/* memory.h: buffers, images, pipes and samplers, and the copies between them and the host. */
#ifndef FRONTEND_OPENCL_MEMORY_H
#define FRONTEND_OPENCL_MEMORY_H

#include "frontend/opencl/command.h"

#define DEVICE_ACCESS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)
#define HOST_ACCESS (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
#define HOST_POINTER_USE (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)

struct _cl_mem { // NOLINT(bugprone-reserved-identifier)
    struct object object;
    cl_mem_object_type type;
    cl_mem_flags flags;
    uint64_t address, size;
    bool owns_address; /* otherwise it lies in its parent, or in shared virtual memory */
    bool is_in_svm;
    cl_mem parent; /* held */
    size_t offset; /* of a sub-buffer */
    char *host;    /* CL_MEM_USE_HOST_PTR's: it is brought up to date by mapping, as with a real card */
    struct mapping *mappings;
    struct destructor *destructors;
    /* Of an image */
    struct image_descriptor image;
    uint64_t descriptor; /* the address of the device's copy of that */
    /* Of a pipe */
    cl_uint packet_size, packet_count;
};

struct _cl_sampler { // NOLINT(bugprone-reserved-identifier)
    struct object object;
    cl_bool is_normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
};

/* memory.c */
bool is_buffer(cl_mem memory);
bool is_image(cl_mem memory);

/* Checks the flags against each other and the pointer, and against the parent, whose own they then take in. */
cl_int settle_flags(cl_mem_flags *flags, const void *host, cl_mem parent);

/* Without storage. NULL if there is no memory. */
cl_mem memory_create(cl_context context, cl_mem_object_type type, cl_mem_flags flags, uint64_t size);

/* Gives it storage of its own, or that of its parent from `offset` on. */
cl_int memory_allocate(cl_mem memory, const void *contents);
void memory_borrow(cl_mem memory, cl_mem parent, size_t offset);

/* Checks the submission, and that the object is a buffer (or an image) of the queue's context. */
cl_int check_operand(const struct submission *submission, cl_mem memory, bool as_image);
cl_int check_host_access(cl_mem memory, bool reads, bool writes);

/* image.c. Whether it is an array or has three dimensions. */
bool has_slices(cl_mem_object_type type);

/* sampler.c. As a kernel takes it. */
uint64_t sampler_bits(cl_sampler sampler);

/* formats.c */
cl_int describe_format(const cl_image_format *format, cl_mem_object_type kind, cl_mem_flags flags,
                       struct texel_format *described);

static inline uint32_t texel_bytes(const struct texel_format *format)
{
    return format->channels * format->channel_bytes;
}

/* `colour` is four floats or four integers, as the format has it; or one float for a depth. */
void encode_texel(const struct texel_format *format, const void *colour, uint8_t *texel);

/* transfer.c */

/* Bytes by rows by slices. */
struct extent {
    uint64_t bytes, rows, slices;
};

/* One end of a copy: in the host's own memory, or at an address on the device. */
struct place {
    char *host;
    uint64_t address;
    uint64_t row_pitch, slice_pitch;
};

struct copy {
    struct place to, from;
    struct extent extent;
    enum transfer transfer; /* what it is charged as */
};

struct fill {
    struct place to;
    struct extent extent;
    uint64_t pattern_size;
    uint8_t pattern[BUFFER_ALIGNMENT];
};

/* The objects may be NULL. */
cl_int submit_copy(const struct submission *submission, struct copy copy, cl_mem first, cl_mem second);
cl_int submit_fill(const struct submission *submission, const struct fill *fill, cl_mem memory);

/* At once, for a caller that has the device. */
cl_int copy_now(cl_context context, const struct copy *copy);

/* Sets the pattern; false if OpenCL has no such size, or `position` or `size` is not a multiple of it. */
bool fill_with_pattern(struct fill *fill, const void *pattern, size_t pattern_size, uint64_t position, uint64_t size);

/* From the first byte to just past the last. */
uint64_t span_of(struct place place, struct extent extent);
bool copy_overlaps(const struct copy *copy);

/* mapping.c */

/* Makes the device's bytes readable at `pointer`, with the same pitches, and notes that in the list. */
cl_int submit_map(const struct submission *submission, struct mapping **list, cl_mem memory, cl_map_flags flags,
                  struct place device, struct extent extent, void *pointer);
cl_int submit_unmap(const struct submission *submission, struct mapping **list, cl_mem memory, void *pointer);

/* For clEnqueueMapBuffer and clEnqueueMapImage. */
void *map_memory(const struct submission *submission, cl_mem memory, cl_map_flags flags, struct place device,
                 struct extent extent, cl_int *code_out);
cl_uint mappings_count(struct mapping *const *list);
void mappings_free(struct mapping *list);

/* svm.c. Whether all these bytes are in one shared allocation. */
bool is_svm(const void *pointer, uint64_t size);

#endif
