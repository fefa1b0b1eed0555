#include "sim/exec/fault.h"

#include <inttypes.h>

#include "isa/names.h"
#include "sim/exec/control.h"
#include "sim/exec/observer.h"

enum { MAX_CALLS_SHOWN = 8, MAX_WAITS_SHOWN = 12, MAX_TEXT_SHOWN = 120 };

static void describe_instruction(const struct program *program, uint32_t pc, struct diag *diag)
{
    char text[MAX_TEXT_SHOWN];
    instruction_one_line(program->sites[pc].instruction, text, sizeof text);
    program_describe(program, pc, diag);
    diag_append(diag, ": %s", text);
}

static void describe_index(const char *what, struct dim3 index, struct diag *diag)
{
    diag_append(diag, "%s (%u, %u, %u)", what, index.x, index.y, index.z);
}

bool report_fault(const struct lanes *lanes, const struct op *op, uint32_t lane, enum diag_kind kind,
                  const char *format, ...)
{
    const struct warp *warp = lanes->warp;
    const struct grid *grid = warp->block->grid;
    const struct program *program = grid->code->program;
    struct diag *diag = &warp->block->runner->fault;
    uint32_t pc = (uint32_t)(op - grid->code->ops);
    va_list args;
    va_start(args, format);
    diag_vfail_at(diag, kind, program_location(program, pc), format, args);
    va_end(args);
    warp->block->runner->fault_lane = lanes->first_lane + lane;
    NOTIFY(grid, faulted, warp, lanes->first_lane + lane, pc);
    diag_append(diag, "\n  in kernel %.200s, ", grid->kernel_name);
    describe_index("block", warp->block->index, diag);
    describe_index(", thread", thread_index(warp, lanes->first_lane + lane), diag);
    diag_append(diag, "\n  at ");
    describe_instruction(program, pc, diag);
    const struct frame *frame = warp->current->frame;
    for (uint32_t shown = 0; frame->caller && shown < MAX_CALLS_SHOWN; frame = frame->caller, shown++) {
        diag_append(diag, "\n  called from ");
        program_describe(program, frame->call_pc, diag);
    }
    if (frame->caller)
        diag_append(diag, "\n  and %u more calls", frame->depth);
    return false;
}

static void describe_shared_address(const struct grid *grid, uint32_t address, struct diag *diag)
{
    uint32_t offset = 0;
    const struct variable *variable = program_shared_variable(grid->code->program, address, &offset);
    if (address > INT32_MAX)
        diag_append(diag, "%u bytes before shared memory", -address);
    else if (variable)
        diag_append(diag, "%u bytes from the start of '%.200s' (%" PRIu64 " bytes%s)", address - offset,
                    plain_variable_name(variable->name),
                    variable->is_extern ? grid->dynamic_shared_bytes : variable->size,
                    variable->is_extern ? ", as the launch's dynamic shared memory sets" : "");
    else
        diag_append(diag, "in no shared array");
    diag_append(diag, "; the block has %u bytes of shared memory", grid->shared_bytes);
}

bool report_bad_access(const struct lanes *lanes, const struct op *op, uint32_t lane, struct address at, uint32_t bytes,
                       bool writes, bool only_misaligned)
{
    const struct grid *grid = lanes->warp->block->grid;
    struct diag *diag = &lanes->warp->block->runner->fault;
    bool read_only = writes && (at.space == SPACE_PARAM || space_of_generic(at.offset) == SPACE_CONST);
    report_fault(lanes, op, lane, only_misaligned ? DIAG_MISALIGNED : DIAG_BAD_ADDRESS,
                 "%s %s %s of %u bytes at address 0x%" PRIx64,
                 only_misaligned ? "misaligned"
                 : read_only     ? "forbidden"
                                 : "out-of-bounds",
                 space_names[at.space],
                 kind_of(op->instruction) == KIND_ATOMIC ? "atomic"
                 : writes                                ? "write"
                                                         : "read",
                 bytes, at.offset);
    diag_append(diag, "\n  the address is ");
    if (only_misaligned)
        diag_append(diag, "not a multiple of %u; it is ", bytes);
    if (at.space == SPACE_SHARED)
        describe_shared_address(grid, (uint32_t)at.offset, diag);
    else if (at.space == SPACE_LOCAL)
        diag_append(diag, "an offset in local memory, of which the thread has %u bytes", lanes->local_top);
    else if (at.space == SPACE_PARAM)
        diag_append(diag, "an offset in the kernel's %u bytes of parameters", grid->param_bytes);
    else
        memory_describe(grid->memory, at.offset, diag);
    if (read_only)
        diag_append(diag, "; a kernel cannot write there");
    return false;
}

static void describe_path(const struct warp *warp, const struct path *path, bool is_stuck, struct diag *diag)
{
    const struct block *block = warp->block;
    describe_index("\n  block", block->index, diag);
    diag_append(diag, ", warp %u, lanes 0x%0*" PRIx64 ": ", warp->index, 8 * (int)warp->half_count, path->mask);
    if (path->state == PATH_AT_BARRIER) {
        const struct barrier *barrier = &block->barriers[path->barrier];
        diag_append(diag, "waiting at barrier %u (%u of %u warps have arrived), at ", path->barrier,
                    barrier->arrived / LANES, barrier->expected ? barrier->expected / LANES : block->live_halves);
    } else if (path->state == PATH_AT_COLLECTIVE) {
        diag_append(diag, "waiting for the other lanes of its member mask, at ");
    } else if (path_short_of_lanes(warp, path)) {
        diag_append(diag, "waiting for the rest of the warp, which a matrix instruction needs, at ");
    } else if (is_stuck) {
        diag_append(diag, "spinning on address 0x%" PRIx64, warp->polled_address);
        if (memory_find(block->grid->memory, warp->polled_address)) {
            diag_append(diag, ", ");
            memory_describe(block->grid->memory, warp->polled_address, diag);
        }
        diag_append(diag, ", at ");
    } else {
        diag_append(diag, "running at ");
    }
    describe_instruction(block->grid->code->program, path->pc, diag);
}

void report_deadlock(const struct block *blocks, bool whole_list, struct diag *diag)
{
    uint32_t shown[MAX_WAITS_SHOWN], shown_count = 0;
    uint64_t others = 0;
    diag_fail(diag, DIAG_DEADLOCK, "deadlock in kernel %.200s: these threads wait for something that cannot happen",
              blocks->grid->kernel_name);
    for (const struct block *block = blocks; block; block = whole_list ? block->next : NULL) {
        for (const struct warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
            for (const struct path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
                uint32_t at = 0;
                while (at < shown_count && shown[at] != path->pc)
                    at++;
                if (at < shown_count || shown_count == MAX_WAITS_SHOWN) {
                    others++;
                    continue;
                }
                shown[shown_count++] = path->pc;
                describe_path(warp, path, true, diag);
            }
        }
    }
    if (others)
        diag_append(diag, "\n  and %" PRIu64 " more groups of lanes, at the same places", others);
}

void describe_running(const struct block *block, struct diag *diag)
{
    for (uint32_t w = 0; w < block->warp_count; w++) {
        if (block->warps[w].current) {
            describe_path(&block->warps[w], block->warps[w].current, false, diag);
            return;
        }
    }
}
