#include "sim/device/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "isa/bits.h"

enum {
    GLOBAL_GAP = 16 << 20,
    CONSTANT_GAP = 64 << 10,
    PHYSICAL_ALIGNMENT = 512,
    HOST_ALIGNMENT = 64,
    HOST_PAGE = 4096
};

void memory_init(struct memory *memory, uint64_t limit)
{
    *memory = (struct memory){.limit = limit, .next_global = GLOBAL_BASE, .next_constant = CONSTANT_BASE};
}

void memory_release(struct memory *memory)
{
    while (memory->count)
        memory_free(memory, memory->allocations[memory->count - 1]);
    if (memory->allocations)
        free(memory->allocations - memory->vacated);
}

/* The number of allocations that start at or below the address. */
static size_t count_up_to(const struct memory *memory, uint64_t address)
{
    size_t low = 0, high = memory->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (memory->allocations[middle]->address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct allocation *memory_find(const struct memory *memory, uint64_t address)
{
    size_t below = count_up_to(memory, address);
    if (!below)
        return NULL;
    const struct allocation *allocation = memory->allocations[below - 1];
    return address - allocation->address < allocation->size ? allocation : NULL;
}

/* An allocation is followed by a gap at least as large as itself. */
static uint64_t extent_of(const struct allocation *allocation)
{
    uint64_t gap = allocation->is_constant ? CONSTANT_GAP : GLOBAL_GAP;
    return round_up(2 * allocation->size, gap) + gap;
}

/* The first free stretch of addresses from `start` on; 0 if there is none. */
static uint64_t find_room(const struct memory *memory, uint64_t start, uint64_t end, uint64_t extent)
{
    size_t next = count_up_to(memory, start);
    for (next -= next > 0; next < memory->count && memory->allocations[next]->address < start + extent; next++)
        start = max_u64(start, memory->allocations[next]->address + extent_of(memory->allocations[next]));
    return start + extent <= end ? start : 0;
}

/* Freed addresses are reused as late as possible, so that a use after free faults. */
static uint64_t choose_address(struct memory *memory, const struct allocation *request)
{
    uint64_t extent = extent_of(request);
    uint64_t *next = request->is_constant ? &memory->next_constant : &memory->next_global;
    uint64_t end = request->is_constant ? CONSTANT_END : GLOBAL_END;
    uint64_t address = find_room(memory, *next, end, extent);
    if (!address)
        address = find_room(memory, request->is_constant ? CONSTANT_BASE : GLOBAL_BASE, end, extent);
    if (address)
        *next = address + extent;
    return address;
}

static bool make_room(struct memory *memory)
{
    if (memory->count < memory->capacity)
        return true;
    size_t capacity = 2 * memory->count + 16;
    struct allocation **larger = malloc(capacity * sizeof *larger);
    if (!larger)
        return false;
    if (memory->allocations) {
        memcpy(larger, memory->allocations, memory->count * sizeof *larger);
        free(memory->allocations - memory->vacated);
    }
    memory->allocations = larger;
    memory->vacated = 0;
    memory->capacity = capacity;
    return true;
}

static bool place_on_device(struct memory *memory, struct allocation *request, struct diag *diag)
{
    const char *name = request->name ? request->name : "an allocation";
    if (request->size > memory->limit - memory->used)
        return diag_fail(diag, DIAG_NO_MEMORY,
                         "'%s' needs %" PRIu64 " bytes, but the device has %" PRIu64 " of %" PRIu64 " free (dram.size)",
                         name, request->size, memory->limit - memory->used, memory->limit);
    request->address = choose_address(memory, request);
    return request->address ||
           diag_fail(diag, DIAG_NO_MEMORY, "the device has no address left for '%s'; use fewer or smaller %s", name,
                     request->is_constant ? ".const variables" : "buffers and variables");
}

static bool place_at_host_address(const struct memory *memory, struct allocation *request, struct diag *diag)
{
    uint64_t first = request->address = (uintptr_t)request->host, last = first + request->size - 1;
    if (last < first || space_of_generic(first) != SPACE_GLOBAL || space_of_generic(last) != SPACE_GLOBAL ||
        is_device_address(first) || is_device_address(last))
        return diag_fail(diag, DIAG_UNSUPPORTED, "host memory at 0x%" PRIx64 " lies among the device's own addresses",
                         first);
    if (memory_find(memory, first) || count_up_to(memory, first) != count_up_to(memory, last))
        return diag_fail(diag, DIAG_BAD_INPUT, "some of the host memory at 0x%" PRIx64 " is already shared", first);
    return true;
}

/* They save most page faults and TLB misses. A vast buffer is often barely used, and would then cost far more. */
static void ask_for_huge_pages(char *host, uint64_t size)
{
    const uint64_t huge_page = 2 << 20, most = (uint64_t)4 << 30, skipped = -(uintptr_t)host % huge_page;
    if (size >= 2 * huge_page && size <= most)
        madvise(host + skipped, (size - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
}

static bool take_host_memory(struct allocation *request, struct diag *diag)
{
    uint64_t alignment = request->is_host_visible ? HOST_PAGE : HOST_ALIGNMENT;
    if (request->size > GLOBAL_END - GLOBAL_BASE || !(request->to_free = calloc(1, request->size + alignment)))
        return diag_no_memory(diag);
    request->host = request->to_free + -(uintptr_t)request->to_free % alignment;
    ask_for_huge_pages(request->host, request->size);
    return true;
}

static const struct allocation *enter(struct memory *memory, struct allocation request)
{
    size_t name_bytes = request.name ? strlen(request.name) + 1 : 0;
    struct allocation *allocation = make_room(memory) ? malloc(sizeof request + name_bytes) : NULL;
    if (!allocation)
        return NULL;
    *allocation = request;
    allocation->name = request.name ? memcpy(allocation + 1, request.name, name_bytes) : NULL;
    allocation->physical = memory->next_physical + request.address % PHYSICAL_ALIGNMENT;
    memory->next_physical = round_up(allocation->physical + request.size, PHYSICAL_ALIGNMENT);
    memory->used += request.is_host_visible ? 0 : request.size;
    size_t at = count_up_to(memory, request.address);
    memmove(&memory->allocations[at + 1], &memory->allocations[at], (memory->count++ - at) * sizeof allocation);
    memory->allocations[at] = allocation;
    TELL_LISTENER(memory, allocated, allocation);
    return allocation;
}

const struct allocation *memory_alloc(struct memory *memory, struct allocation request, struct diag *diag)
{
    bool placed = request.is_host_visible ? (request.host || take_host_memory(&request, diag)) &&
                                                place_at_host_address(memory, &request, diag)
                                          : place_on_device(memory, &request, diag) && take_host_memory(&request, diag);
    const struct allocation *allocation = placed ? enter(memory, request) : NULL;
    if (placed && !allocation)
        diag_no_memory(diag);
    if (!allocation)
        free(request.to_free);
    return allocation;
}

void memory_free(struct memory *memory, const struct allocation *allocation)
{
    size_t at = count_up_to(memory, allocation->address) - 1;
    TELL_LISTENER(memory, freed, allocation);
    memory->used -= allocation->is_host_visible ? 0 : allocation->size;
    free(allocation->to_free);
    free(memory->allocations[at]);
    if (at >= --memory->count / 2) {
        memmove(&memory->allocations[at], &memory->allocations[at + 1], (memory->count - at) * sizeof allocation);
        return;
    }
    memmove(memory->allocations + 1, memory->allocations, at * sizeof allocation);
    memory->allocations++;
    memory->vacated++;
    memory->capacity--;
}

void memory_describe(const struct memory *memory, uint64_t address, struct diag *diag)
{
    enum { NULL_PAGE = 1 << 20 };
    size_t below = count_up_to(memory, address);
    const struct allocation *before = below ? memory->allocations[below - 1] : NULL;
    const struct allocation *nearest = below < memory->count ? memory->allocations[below] : NULL;
    if (before && (!nearest || address - before->address < before->size + (nearest->address - address)))
        nearest = before;
    if (address < NULL_PAGE)
        diag_append(diag, "a null pointer, or close to one%s", nearest ? "; it is " : "");
    else if (!nearest)
        diag_append(diag, "in no buffer: nothing is allocated");
    if (!nearest)
        return;
    if (address < nearest->address)
        diag_append(diag, "%" PRIu64 " bytes before", nearest->address - address);
    else if (address - nearest->address >= nearest->size)
        diag_append(diag, "%" PRIu64 " bytes past the end of", address - nearest->address - nearest->size);
    else
        diag_append(diag, "%" PRIu64 " bytes into", address - nearest->address);
    if (nearest->name)
        diag_append(diag, " %s '%s'", nearest->is_variable ? "variable" : "buffer", nearest->name);
    else
        diag_append(diag, " the nearest buffer");
    diag_append(diag, " (%" PRIu64 " bytes at %#" PRIx64 ")", nearest->size, nearest->address);
}
