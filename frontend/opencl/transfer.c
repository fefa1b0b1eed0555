/* Copies and fills of boxes of bytes, which is what every command on a buffer or an image comes down to. */
#include <string.h>

#include "frontend/opencl/memory.h"

static uint64_t volume_of(struct extent extent)
{
    return extent.bytes * extent.rows * extent.slices;
}

static uint64_t row_offset(struct place place, struct extent extent, uint64_t row)
{
    return row / extent.rows * place.slice_pitch + row % extent.rows * place.row_pitch;
}

uint64_t span_of(struct place place, struct extent extent)
{
    return row_offset(place, extent, extent.rows * extent.slices - 1) + extent.bytes;
}

/* The rows of each end rise, so they can be walked side by side. */
bool copy_overlaps(const struct copy *copy)
{
    uint64_t rows = copy->extent.rows * copy->extent.slices;
    uint64_t target = copy->to.address + (uintptr_t)copy->to.host,
             source = copy->from.address + (uintptr_t)copy->from.host;
    if (target >= source + span_of(copy->from, copy->extent) || source >= target + span_of(copy->to, copy->extent))
        return false;
    for (uint64_t i = 0, j = 0; i < rows && j < rows;) {
        uint64_t to = target + row_offset(copy->to, copy->extent, i),
                 from = source + row_offset(copy->from, copy->extent, j);
        if (to + copy->extent.bytes <= from)
            i++;
        else if (from + copy->extent.bytes <= to)
            j++;
        else
            return true;
    }
    return false;
}

static bool copy_row(const struct copy *copy, uint64_t row, struct diag *diag)
{
    struct device *device = driver.runner.device;
    uint64_t to = row_offset(copy->to, copy->extent, row), from = row_offset(copy->from, copy->extent, row);
    if (copy->to.host && copy->from.host)
        return memmove(copy->to.host + to, copy->from.host + from, copy->extent.bytes);
    if (copy->to.host)
        return device_read(device, copy->to.host + to, copy->from.address + from, copy->extent.bytes, diag);
    if (copy->from.host)
        return device_write(device, copy->to.address + to, copy->from.host + from, copy->extent.bytes, diag);
    return device_copy(device, copy->to.address + to, copy->from.address + from, copy->extent.bytes, diag);
}

cl_int copy_now(cl_context context, const struct copy *copy)
{
    struct diag diag;
    for (uint64_t row = 0; copy->extent.bytes && row < copy->extent.rows * copy->extent.slices; row++)
        if (!copy_row(copy, row, &diag))
            return report_error(context, &diag, CL_OUT_OF_RESOURCES);
    return CL_SUCCESS;
}

static struct outcome run_copy(cl_context context, void *data)
{
    const struct copy *copy = data;
    return (struct outcome){copy_now(context, copy), transfer_cost(chip(), copy->transfer, volume_of(copy->extent)), 0};
}

cl_int submit_copy(const struct submission *submission, struct copy copy, cl_mem first, cl_mem second)
{
    return submit(submission, &(struct work){run_copy, &copy, sizeof copy, (void *[]){first, second}, 2, false});
}

static struct outcome run_fill(cl_context context, void *data)
{
    const struct fill *fill = data;
    struct diag diag;
    for (uint64_t row = 0; fill->extent.bytes && row < fill->extent.rows * fill->extent.slices; row++)
        if (!device_fill(driver.runner.device, fill->to.address + row_offset(fill->to, fill->extent, row),
                         fill->extent.bytes, fill->pattern, fill->pattern_size, &diag))
            return (struct outcome){.status = report_error(context, &diag, CL_OUT_OF_RESOURCES)};
    return (struct outcome){.cost = transfer_cost(chip(), TRANSFER_FILL, volume_of(fill->extent))};
}

cl_int submit_fill(const struct submission *submission, const struct fill *fill, cl_mem memory)
{
    return submit(submission, &(struct work){run_fill, fill, sizeof *fill, (void *[]){memory}, 1, false});
}

bool fill_with_pattern(struct fill *fill, const void *pattern, size_t pattern_size, uint64_t position, uint64_t size)
{
    if (!pattern || !is_power_of_two(pattern_size) || pattern_size > sizeof fill->pattern ||
        (position | size) % pattern_size)
        return false;
    fill->extent = (struct extent){size, 1, 1};
    fill->pattern_size = pattern_size;
    memcpy(fill->pattern, pattern, pattern_size);
    return true;
}
