/* Reading, writing, copying, filling and mapping images. */
#include "frontend/opencl/memory.h"

static bool fits(size_t start, size_t length, uint32_t size)
{
    return length && start < size && length <= size - start;
}

/* Checks the command and its region of an image. The layers of a 1D array come second in the API, and are our slices.
 */
static cl_int locate(const struct submission *submission, cl_mem memory, const size_t *origin, const size_t *region,
                     struct place *place, struct extent *extent)
{
    cl_int code = check_operand(submission, memory, true);
    if (code || !origin || !region)
        return code ? code : CL_INVALID_VALUE;
    const struct image_descriptor *image = &memory->image;
    uint32_t y = memory->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 2 : 1, z = 3 - y, bytes = texel_bytes(&image->format);
    if (!fits(origin[0], region[0], image->width) || !fits(origin[y], region[y], image->height) ||
        !fits(origin[z], region[z], image->slices))
        return CL_INVALID_VALUE;
    uint64_t offset = origin[z] * image->slice_pitch + origin[y] * image->row_pitch + origin[0] * bytes;
    *place = (struct place){NULL, image->data + offset, image->row_pitch, image->slice_pitch};
    *extent = (struct extent){region[0] * bytes, region[y], region[z]};
    return CL_SUCCESS;
}

static cl_int copy_with_host(const struct submission *submission, cl_mem image, const size_t *origin,
                             const size_t *region, struct place host, bool writes)
{
    struct place device;
    struct extent extent;
    cl_int code = locate(submission, image, origin, region, &device, &extent);
    if (code || (code = check_host_access(image, !writes, writes)))
        return code;
    host.row_pitch = host.row_pitch ? host.row_pitch : extent.bytes;
    host.slice_pitch = host.slice_pitch ? host.slice_pitch : host.row_pitch * extent.rows;
    if (!host.host || host.row_pitch < extent.bytes || host.slice_pitch / extent.rows < host.row_pitch)
        return CL_INVALID_VALUE;
    return submit_copy(submission,
                       writes ? (struct copy){device, host, extent, TRANSFER_UPLOAD}
                              : (struct copy){host, device, extent, TRANSFER_DOWNLOAD},
                       image, NULL);
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t *origin,
                          const size_t *region, size_t row_pitch, size_t slice_pitch, void *host, cl_uint wait_count,
                          const cl_event *waits, cl_event *event)
{
    return copy_with_host(&(struct submission){queue, CL_COMMAND_READ_IMAGE, wait_count, waits, event, blocks}, image,
                          origin, region, (struct place){host, 0, row_pitch, slice_pitch}, false);
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t *origin,
                           const size_t *region, size_t row_pitch, size_t slice_pitch, const void *host,
                           cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return copy_with_host(&(struct submission){queue, CL_COMMAND_WRITE_IMAGE, wait_count, waits, event, blocks}, image,
                          origin, region, (struct place){(char *)host, 0, row_pitch, slice_pitch}, true);
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                          const size_t *to_origin, const size_t *region, cl_uint wait_count, const cl_event *waits,
                          cl_event *event)
{
    const struct submission submission = {queue, CL_COMMAND_COPY_IMAGE, wait_count, waits, event, false};
    struct copy copy = {.transfer = TRANSFER_ON_DEVICE};
    struct extent to_extent;
    cl_int code = locate(&submission, from, from_origin, region, &copy.from, &copy.extent);
    if (code || (code = locate(&submission, to, to_origin, region, &copy.to, &to_extent)))
        return code;
    if (from->image.format.order != to->image.format.order || from->image.format.type != to->image.format.type)
        return CL_IMAGE_FORMAT_MISMATCH;
    /* The layers of a 1D array may be the other image's rows. */
    if (to_extent.rows != copy.extent.rows)
        copy.to = (struct place){NULL, copy.to.address, copy.to.slice_pitch, copy.to.row_pitch};
    return copy_overlaps(&copy) ? CL_MEM_COPY_OVERLAP : submit_copy(&submission, copy, from, to);
}

static cl_int copy_with_buffer(const struct submission *submission, cl_mem image, const size_t *origin,
                               const size_t *region, cl_mem buffer, size_t offset, bool to_image)
{
    struct place texels;
    struct extent extent;
    cl_int code = check_operand(submission, buffer, false);
    if (code || (code = locate(submission, image, origin, region, &texels, &extent)))
        return code;
    if (image->parent == buffer)
        return CL_INVALID_MEM_OBJECT;
    const struct place packed = {NULL, buffer->address + offset, extent.bytes, extent.bytes * extent.rows};
    if (offset > buffer->size || span_of(packed, extent) > buffer->size - offset)
        return CL_INVALID_VALUE;
    return submit_copy(
        submission, (struct copy){to_image ? texels : packed, to_image ? packed : texels, extent, TRANSFER_ON_DEVICE},
        image, buffer);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t *origin,
                                  const size_t *region, size_t offset, cl_uint wait_count, const cl_event *waits,
                                  cl_event *event)
{
    return copy_with_buffer(
        &(struct submission){queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, wait_count, waits, event, false}, image, origin,
        region, buffer, offset, false);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t *origin, const size_t *region, cl_uint wait_count, const cl_event *waits,
                                  cl_event *event)
{
    return copy_with_buffer(
        &(struct submission){queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, wait_count, waits, event, false}, image, origin,
        region, buffer, offset, true);
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *colour, const size_t *origin,
                          const size_t *region, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    const struct submission submission = {queue, CL_COMMAND_FILL_IMAGE, wait_count, waits, event, false};
    struct fill fill;
    cl_int code = locate(&submission, image, origin, region, &fill.to, &fill.extent);
    if (code || !colour)
        return code ? code : CL_INVALID_VALUE;
    fill.pattern_size = texel_bytes(&image->image.format);
    encode_texel(&image->image.format, colour, fill.pattern);
    return submit_fill(&submission, &fill, image);
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags, const size_t *origin,
                        const size_t *region, size_t *row_pitch, size_t *slice_pitch, cl_uint wait_count,
                        const cl_event *waits, cl_event *event, cl_int *code_out)
{
    const struct submission submission = {queue, CL_COMMAND_MAP_IMAGE, wait_count, waits, event, blocks};
    struct place place;
    struct extent extent;
    cl_int code = locate(&submission, image, origin, region, &place, &extent);
    if (code || !row_pitch || (!slice_pitch && has_slices(image->type)))
        return refuse(code ? code : CL_INVALID_VALUE, code_out);
    *row_pitch = place.row_pitch;
    if (slice_pitch)
        *slice_pitch = has_slices(image->type) ? place.slice_pitch : 0;
    return map_memory(&submission, image, flags, place, extent, code_out);
}
