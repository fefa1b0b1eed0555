/* CUDA's device runtime: launches, copies and fills from device code, and each thread's last error. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/device/brood.h"
#include "sim/exec/control.h"
#include "sim/exec/fault.h"

enum { TAIL_LAUNCH_STREAM = 3, FIRST_OWN_HANDLE = 16, MAX_GRID_YZ = 65535 };

/* A launch buffer starts with the launch's shape, and the thread is given the address after that. */
enum { SHAPE_BYTES = sizeof(struct child_shape) };
_Static_assert(SHAPE_BYTES % HEAP_UNIT == 0, "parameters must stay aligned");

struct call {
    struct lanes *lanes;
    const struct op *op;
    uint32_t lane;
    const struct grid *grid;
    uint8_t *last_error;
};

static char *buffer_on_host(const struct call *call, uint64_t address)
{
    const struct allocation *allocation = memory_find(call->grid->memory, call->grid->brood->buffers->address);
    return allocation->host + (address - allocation->address);
}

static uint64_t take_buffer(const struct call *call, const void *contents, uint64_t given, uint64_t bytes)
{
    uint64_t address = heap_take(call->grid->brood->buffers, bytes);
    if (address) {
        memcpy(buffer_on_host(call, address), contents, given);
        TELL_LISTENER(call->grid->memory, written, address, bytes);
    }
    return address;
}

/* NULL after reporting a fault. */
static const struct function *find_kernel(const struct call *call, uint64_t index)
{
    const struct module *module = call->grid->code->program->module;
    const struct function *function = index < module->functions.count ? module->functions.items[index] : NULL;
    if (function && function->is_kernel && function->is_defined)
        return function;
    report_fault(call->lanes, call->op, call->lane, DIAG_ILLEGAL_INSTRUCTION,
                 "launch of something that is not a kernel");
    return NULL;
}

static struct dim3 unpack_size(const uint64_t *words)
{
    return (struct dim3){(uint32_t)words[0], words[0] >> 32, (uint32_t)words[1]};
}

/* kernel, grid and block in two words each, shared bytes */
static bool get_launch_buffer(const struct call *call, const uint64_t *arguments, uint64_t *result)
{
    uint64_t index = (arguments[0] - FUNCTION_WINDOW) / FUNCTION_SPACING;
    const struct function *kernel = find_kernel(call, index);
    if (!kernel)
        return false;
    struct child_shape shape = {index, unpack_size(arguments + 1), unpack_size(arguments + 3), arguments[5]};
    uint64_t address = take_buffer(call, &shape, SHAPE_BYTES, SHAPE_BYTES + kernel->param_bytes);
    *result = address ? address + SHAPE_BYTES : 0;
    if (!address)
        *call->last_error = DEVICE_TOO_MANY_LAUNCHES;
    return true;
}

static bool adopt(const struct call *call, struct child child, uint64_t stream, const char *params, uint32_t bytes)
{
    struct child *copy = malloc(sizeof child + bytes);
    if (!copy)
        return diag_no_memory(&call->lanes->warp->block->runner->fault);
    *copy = child;
    copy->is_tail = stream == TAIL_LAUNCH_STREAM;
    copy->parent_block = call->lanes->warp->block->number;
    if (bytes)
        memcpy(copy->params, params, bytes);
    brood_add(call->grid->brood, copy);
    return true;
}

static bool fits(const struct config *config, const struct function *kernel, const struct child_shape *shape)
{
    uint64_t threads = dim3_volume(shape->block);
    return dim3_volume(shape->grid) && shape->grid.x <= INT32_MAX && shape->grid.y <= MAX_GRID_YZ &&
           shape->grid.z <= MAX_GRID_YZ && threads && threads <= config->max_block_threads &&
           (!kernel->max_threads || threads <= kernel->max_threads) &&
           shape->shared_bytes <= config_block_shared_limit(config);
}

static bool launch(const struct call *call, uint64_t params, uint64_t stream, uint64_t *result)
{
    struct heap *buffers = call->grid->brood->buffers;
    struct child child = {.kind = CHILD_LAUNCH};
    uint64_t buffer = params - SHAPE_BYTES, room = heap_piece_bytes(buffers, buffer);
    if (room < SHAPE_BYTES)
        return report_fault(call->lanes, call->op, call->lane, DIAG_BAD_ADDRESS,
                            "launch with 0x%" PRIx64 ", which is not a buffer of parameters", params);
    memcpy(&child.shape, buffer_on_host(call, buffer), SHAPE_BYTES);
    const struct function *kernel = find_kernel(call, child.shape.function);
    if (!kernel)
        return false;
    if (!fits(call->grid->config, kernel, &child.shape) || room < SHAPE_BYTES + kernel->param_bytes)
        *result = *call->last_error = DEVICE_BAD_CONFIGURATION;
    else if (!adopt(call, child, stream, buffer_on_host(call, params), kernel->param_bytes))
        return false;
    heap_give_back(buffers, buffer);
    return true;
}

static uint64_t describe_error(const struct call *call, uint32_t error, bool by_name)
{
    static const struct {
        enum device_error error;
        const char *text, *name;
    } errors[] = {
        {DEVICE_SUCCESS, "no error", "cudaSuccess"},
        {DEVICE_OUT_OF_MEMORY, "out of memory", "cudaErrorMemoryAllocation"},
        {DEVICE_BAD_CONFIGURATION, "invalid configuration argument", "cudaErrorInvalidConfiguration"},
        {DEVICE_TOO_MANY_LAUNCHES, "too many pending launches", "cudaErrorLaunchPendingCountExceeded"},
    };
    const char *words = "unrecognized error code";
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (errors[i].error == error)
            words = by_name ? errors[i].name : errors[i].text;
    return take_buffer(call, words, strlen(words) + 1, strlen(words) + 1);
}

bool execute_runtime_call(struct lanes *lanes, const struct op *op, uint32_t lane, enum builtin builtin,
                          const uint64_t *arguments, uint64_t *result)
{
    const struct call call = {lanes, op, lane, lanes->warp->block->grid,
                              &lanes->warp->last_errors[lanes->first_lane + lane]};
    struct child transfer = {.kind = builtin == BUILTIN_COPY ? CHILD_COPY : CHILD_FILL,
                             .to = arguments[0],
                             .from = arguments[1],
                             .size = arguments[2]};
    *result = DEVICE_SUCCESS;
    switch (builtin) {
    case BUILTIN_GET_LAUNCH_BUFFER: return get_launch_buffer(&call, arguments, result);
    case BUILTIN_LAUNCH: return launch(&call, arguments[0], arguments[1], result);
    case BUILTIN_COPY: return !transfer.size || adopt(&call, transfer, arguments[4], NULL, 0);
    case BUILTIN_FILL: return !transfer.size || adopt(&call, transfer, arguments[3], NULL, 0);
    case BUILTIN_CREATE_HANDLE: return write_generic(lanes, op, lane, arguments[0], 8, FIRST_OWN_HANDLE);
    case BUILTIN_GET_DEVICE: return write_generic(lanes, op, lane, arguments[0], 4, 0);
    case BUILTIN_COUNT_DEVICES: return write_generic(lanes, op, lane, arguments[0], 4, 1);
    case BUILTIN_ERROR_NAME:
    case BUILTIN_ERROR_TEXT: *result = describe_error(&call, arguments[0], builtin == BUILTIN_ERROR_NAME); break;
    case BUILTIN_PEEK_ERROR: *result = *call.last_error; break;
    case BUILTIN_TAKE_ERROR:
        *result = *call.last_error;
        *call.last_error = DEVICE_SUCCESS;
        break;
    default: break; /* Streams and events ask for no order that a brood does not keep anyway. */
    }
    return true;
}
