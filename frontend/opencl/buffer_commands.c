/* Reading, writing, copying, filling and mapping buffers. A plain range is a rectangle of one row. */
#include "frontend/opencl/memory.h"

/* One end of a rectangular copy, as the API gives it: a buffer, or the host's memory. */
struct end {
    cl_mem buffer;
    const void *host;
    const size_t *origin;
    size_t row_pitch, slice_pitch;
};

static bool add_product(uint64_t *sum, uint64_t a, uint64_t b)
{
    uint64_t product;
    return !__builtin_mul_overflow(a, b, &product) && !__builtin_add_overflow(*sum, product, sum);
}

static bool locate(const struct end *end, struct extent extent, struct place *place)
{
    if (!end->origin || !(end->buffer || end->host))
        return false;
    uint64_t row_pitch = end->row_pitch ? end->row_pitch : extent.bytes, rows_bytes = 0;
    if (row_pitch < extent.bytes || !add_product(&rows_bytes, extent.rows, row_pitch))
        return false;
    uint64_t slice_pitch = end->slice_pitch ? end->slice_pitch : rows_bytes, start = end->origin[0];
    if (slice_pitch < rows_bytes || (row_pitch && slice_pitch % row_pitch) ||
        !add_product(&start, end->origin[1], row_pitch) || !add_product(&start, end->origin[2], slice_pitch))
        return false;
    uint64_t past = start;
    if (!add_product(&past, extent.slices - 1, slice_pitch) || !add_product(&past, extent.rows - 1, row_pitch) ||
        !add_product(&past, extent.bytes, 1) || (end->buffer && past > end->buffer->size))
        return false;
    *place = end->buffer ? (struct place){NULL, end->buffer->address + start, row_pitch, slice_pitch}
                         : (struct place){(char *)end->host + start, 0, row_pitch, slice_pitch};
    return true;
}

static cl_int copy_rectangle(const struct submission *submission, enum transfer transfer, const struct end *to,
                             const struct end *from, const size_t *region)
{
    cl_int code = transfer == TRANSFER_DOWNLOAD ? CL_SUCCESS : check_operand(submission, to->buffer, false);
    if (code || (transfer != TRANSFER_UPLOAD && (code = check_operand(submission, from->buffer, false))))
        return code;
    if (!region || !region[0] || !region[1] || !region[2])
        return CL_INVALID_VALUE;
    struct copy copy = {.extent = {region[0], region[1], region[2]}, .transfer = transfer};
    if (!locate(to, copy.extent, &copy.to) || !locate(from, copy.extent, &copy.from))
        return CL_INVALID_VALUE;
    if (to->buffer == from->buffer && copy.to.row_pitch != copy.from.row_pitch &&
        copy.to.slice_pitch != copy.from.slice_pitch)
        return CL_INVALID_VALUE;
    if (transfer == TRANSFER_ON_DEVICE)
        code = copy_overlaps(&copy) ? CL_MEM_COPY_OVERLAP : CL_SUCCESS;
    else
        code = check_host_access(to->buffer ? to->buffer : from->buffer, !to->buffer, to->buffer);
    return code ? code : submit_copy(submission, copy, to->buffer, from->buffer);
}

#define BUFFER_AT(memory, offset) (&(struct end){.buffer = memory, .origin = (size_t[3]){offset}})
#define HOST_AT(pointer) (&(struct end){.host = pointer, .origin = (size_t[3]){0}})

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                           void *host, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return copy_rectangle(&(struct submission){queue, CL_COMMAND_READ_BUFFER, wait_count, waits, event, blocks},
                          TRANSFER_DOWNLOAD, HOST_AT(host), BUFFER_AT(buffer, offset), (size_t[]){size, 1, 1});
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                            const void *host, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return copy_rectangle(&(struct submission){queue, CL_COMMAND_WRITE_BUFFER, wait_count, waits, event, blocks},
                          TRANSFER_UPLOAD, BUFFER_AT(buffer, offset), HOST_AT(host), (size_t[]){size, 1, 1});
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                           size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return copy_rectangle(&(struct submission){queue, CL_COMMAND_COPY_BUFFER, wait_count, waits, event, false},
                          TRANSFER_ON_DEVICE, BUFFER_AT(to, to_offset), BUFFER_AT(from, from_offset),
                          (size_t[]){size, 1, 1});
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t *origin,
                               const size_t *host_origin, const size_t *region, size_t row_pitch, size_t slice_pitch,
                               size_t host_row_pitch, size_t host_slice_pitch, void *host, cl_uint wait_count,
                               const cl_event *waits, cl_event *event)
{
    return copy_rectangle(&(struct submission){queue, CL_COMMAND_READ_BUFFER_RECT, wait_count, waits, event, blocks},
                          TRANSFER_DOWNLOAD, &(struct end){NULL, host, host_origin, host_row_pitch, host_slice_pitch},
                          &(struct end){buffer, NULL, origin, row_pitch, slice_pitch}, region);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t *origin,
                                const size_t *host_origin, const size_t *region, size_t row_pitch, size_t slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void *host, cl_uint wait_count,
                                const cl_event *waits, cl_event *event)
{
    return copy_rectangle(&(struct submission){queue, CL_COMMAND_WRITE_BUFFER_RECT, wait_count, waits, event, blocks},
                          TRANSFER_UPLOAD, &(struct end){buffer, NULL, origin, row_pitch, slice_pitch},
                          &(struct end){NULL, host, host_origin, host_row_pitch, host_slice_pitch}, region);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                               const size_t *to_origin, const size_t *region, size_t from_row_pitch,
                               size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch, cl_uint wait_count,
                               const cl_event *waits, cl_event *event)
{
    return copy_rectangle(&(struct submission){queue, CL_COMMAND_COPY_BUFFER_RECT, wait_count, waits, event, false},
                          TRANSFER_ON_DEVICE, &(struct end){to, NULL, to_origin, to_row_pitch, to_slice_pitch},
                          &(struct end){from, NULL, from_origin, from_row_pitch, from_slice_pitch}, region);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    const struct submission submission = {queue, CL_COMMAND_FILL_BUFFER, wait_count, waits, event, false};
    struct fill fill;
    cl_int code = check_operand(&submission, buffer, false);
    if (code)
        return code;
    if (!fill_with_pattern(&fill, pattern, pattern_size, offset, size) ||
        !locate(BUFFER_AT(buffer, offset), fill.extent, &fill.to))
        return CL_INVALID_VALUE;
    return submit_fill(&submission, &fill, buffer);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event, cl_int *code_out)
{
    const struct submission submission = {queue, CL_COMMAND_MAP_BUFFER, wait_count, waits, event, blocks};
    const struct extent extent = {size, 1, 1};
    struct place place;
    cl_int code = check_operand(&submission, buffer, false);
    if (code || !size || !locate(BUFFER_AT(buffer, offset), extent, &place))
        return refuse(code ? code : CL_INVALID_VALUE, code_out);
    return map_memory(&submission, buffer, flags, place, extent, code_out);
}
