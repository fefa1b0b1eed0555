/* Turns a warp's addresses into what the hardware must do for them: lines to look up, passes through the banks. */
#include "isa/image.h"
#include "sim/exec/access.h"
#include "sim/timing/layout.h"
#include "sim/timing/model.h"

/* Where the timing model puts what has no allocation. */
#define LOCAL_PHYSICAL ((uint64_t)1 << 46)
#define PARAM_PHYSICAL ((uint64_t)1 << 45)

enum {
    MAX_SECTORS = MAX_WARP_SIZE * 4,
    MAX_LINE_SECTORS = 8,
    WORDS_PER_SECTOR = SECTOR_BYTES / 4,
    WIDEST_ACCESS = 16,
    TEXTURE_LANE_BYTES = 8,
};

struct sector {
    uint64_t number;
    uint32_t bytes; /* a bit each */
    uint8_t rounds, visits[WORDS_PER_SECTOR];
};

struct sectors {
    struct sector items[MAX_SECTORS];
    uint32_t count, collisions;
    uint64_t highest;
};

/* Addresses mostly rise from lane to lane, so the search starts at the end and is skipped for a new highest. */
static inline struct sector *sector_at(struct sectors *sectors, uint64_t number)
{
    for (uint32_t i = number <= sectors->highest ? sectors->count : 0; i-- > 0;)
        if (sectors->items[i].number == number)
            return &sectors->items[i];
    sectors->highest = max_u64(sectors->highest, number);
    sectors->items[sectors->count] = (struct sector){.number = number};
    return &sectors->items[sectors->count++];
}

static inline void touch(struct sectors *sectors, uint64_t address, uint32_t bytes, bool atomic)
{
    struct sector *sector = sector_at(sectors, address / SECTOR_BYTES);
    sector->bytes |= (uint32_t)(low_bits(bytes) << address % SECTOR_BYTES);
    if (atomic) {
        uint8_t visits = ++sector->visits[address % SECTOR_BYTES / 4];
        sectors->collisions += visits > 1;
        sector->rounds = max_u64(sector->rounds, visits);
    }
}

static uint64_t ideal_sectors(const struct sectors *sectors)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < sectors->count; i++)
        bytes += sectors->items[i].bytes == UINT32_MAX ? SECTOR_BYTES : count_bits(sectors->items[i].bytes);
    return divide_up(bytes, SECTOR_BYTES);
}

/* The most words that any one of L1's banks must deliver. Each byte of `words` counts for one bank. */
static uint32_t l1_passes(const struct config *config, const struct sectors *sectors)
{
    uint64_t words[MAX_LINE_SECTORS] = {0}, passes = 0, per_line = config->l1_line / SECTOR_BYTES;
    for (const struct sector *sector = sectors->items; sector < sectors->items + sectors->count; sector++) {
        uint64_t used = sector->bytes | sector->bytes >> 1;
        used |= used >> 2;
        words[sector->number & (per_line - 1)] += (used & 0x01010101) | (used & 0x10101010) << 28;
    }
    for (uint32_t i = 0; i < per_line; i++)
        for (; words[i]; words[i] >>= 8)
            passes = max_u64(passes, words[i] & UINT8_MAX);
    return passes;
}

static void request_lines(struct model *model, struct operation *operation, const struct sectors *sectors,
                          bool is_local)
{
    uint64_t line_bytes = model->config->l1_line, highest = 0;
    for (const struct sector *sector = sectors->items; sector < sectors->items + sectors->count; sector++) {
        uint64_t address = sector->number * SECTOR_BYTES, line = address & ~(line_bytes - 1);
        struct line_request *request = NULL;
        for (uint32_t i = line <= highest ? operation->requests.count : 0; !request && i-- > 0;)
            if (operation->requests.items[i].address == line)
                request = &operation->requests.items[i];
        if (!request) {
            request = LIST_ADD(&model->arena, operation->requests);
            *request = (struct line_request){.address = line, .is_local = is_local};
        }
        highest = max_u64(highest, line);
        request->sectors |= bit((address - line) / SECTOR_BYTES);
        request->rounds += operation->kind == KIND_STORE ? sector->bytes != UINT32_MAX : sector->rounds;
        if (operation->kind == KIND_STORE)
            request->bytes += sector->bytes == UINT32_MAX ? SECTOR_BYTES : count_bits(sector->bytes);
    }
    if (model->config->l1_lookups > 1 && operation->requests.count > 1 && !operation->texture_ticks)
        operation->l1_passes += l1_passes(model->config, sectors);
}

/* The access has just succeeded, so its address is in an allocation. */
static inline uint64_t physical_address(const struct block *block, const struct allocation **recent, uint64_t address)
{
    if (!*recent || address - (*recent)->address >= (*recent)->size)
        *recent = find_allocation(block, address);
    return *recent ? (*recent)->physical + (address - (*recent)->address) : 0;
}

/* Neighbouring lanes mostly have neighbouring or equal addresses, so they are taken a run at a time. */
static void touch_runs(struct sectors *sectors, const struct block *block, const struct access *access, lanemask lanes)
{
    const struct allocation *recent = NULL;
    while (lanes) {
        uint64_t first = access->addresses[lowest_bit(lanes)], length = 0;
        for (uint64_t offset; lanes && (offset = access->addresses[lowest_bit(lanes)] - first) <= length;
             lanes &= lanes - 1)
            length = max_u64(length, offset + access->bytes);
        uint64_t at = physical_address(block, &recent, first), end = at + length;
        for (uint64_t next; at < end; at = next) {
            next = min_u64(end, (at | (SECTOR_BYTES - 1)) + 1);
            touch(sectors, at, (uint32_t)(next - at), false);
        }
    }
}

static void add_global(struct model *model, struct operation *operation, const struct instruction_event *event,
                       const struct access *access, lanemask lanes)
{
    static const enum counter requests[] = {CTR_global_load_requests, CTR_global_store_requests,
                                            CTR_global_atomic_requests};
    static const enum counter touched[] = {CTR_global_load_sectors, CTR_global_store_sectors,
                                           CTR_global_atomic_sectors};
    const struct allocation *recent = NULL;
    struct sectors sectors;
    sectors.count = sectors.collisions = sectors.highest = 0;
    bool atomic = operation->kind == KIND_ATOMIC;
    if (atomic && model->machine->sites[event->pc].is_aggregated)
        lanes = bit(lowest_bit(lanes));
    FOR_EACH_BIT (lane, atomic ? lanes : 0)
        touch(&sectors, physical_address(event->warp->block, &recent, access->addresses[lane]), access->bytes, true);
    touch_runs(&sectors, event->warp->block, access, atomic ? 0 : lanes);
    request_lines(model, operation, &sectors, false);
    count(model, event->pc, requests[operation->kind - KIND_LOAD], 1);
    count(model, event->pc, touched[operation->kind - KIND_LOAD], sectors.count);
    if (atomic)
        count(model, event->pc, CTR_atomic_collisions, sectors.collisions);
    else
        count(model, event->pc,
              operation->kind == KIND_LOAD ? CTR_global_load_ideal_sectors : CTR_global_store_ideal_sectors,
              ideal_sectors(&sectors));
}

/* The frame's size keeps neighbouring warps from falling on the same sets. */
static uint64_t local_memory_of(const struct model *model, const struct warp *warp)
{
    const struct config *config = model->config;
    uint64_t frame_bytes = warp->kernel_frame->local_top + 8 + 4 * (uint64_t)model->machine->spilled_words;
    return LOCAL_PHYSICAL +
           (warp->block->sm * config->max_warps + warp->slot) * (MAX_LOCAL_BYTES + frame_bytes) * config->warp_size;
}

static uint32_t address_ticks(const struct config *config)
{
    return config->warp_size * TICKS_PER_CYCLE / (config->ldst_lanes * config->alu_clock_ratio);
}

/* Spills lie after the kernel's own local variables, and are counted for all lanes. */
struct operation *spill_operation(struct model *model, const struct timed_warp *warp)
{
    const struct config *config = model->config;
    const struct machine_instruction *spill = warp->next;
    struct operation *operation = operation_create(model);
    uint64_t word = divide_up(warp->warp->kernel_frame->local_top, 4) + spill->access;
    uint64_t start = local_memory_of(model, warp->warp) + local_word_offset(config, word, 0);
    struct sectors sectors;
    sectors.count = sectors.collisions = sectors.highest = 0;
    for (uint64_t offset = 0; offset < local_word_offset(config, spill->spill_words, 0); offset += SECTOR_BYTES)
        touch(&sectors, start + offset, SECTOR_BYTES, false);
    operation->kind = spill->result_count ? KIND_LOAD : KIND_STORE;
    operation->address_ticks = address_ticks(config);
    request_lines(model, operation, &sectors, true);
    count(model, spill->pc, CTR_local_requests, 1);
    count(model, spill->pc, CTR_local_sectors, sectors.count);
    return operation;
}

static void add_local(struct model *model, struct operation *operation, const struct instruction_event *event,
                      lanemask lanes)
{
    const struct config *config = model->config;
    uint64_t start = local_memory_of(model, event->warp);
    struct sectors sectors;
    sectors.count = sectors.collisions = sectors.highest = 0;
    for (uint32_t word = 0; word < divide_up(event->access->bytes, 4); word++)
        FOR_EACH_BIT (lane, lanes)
            touch(&sectors, start + local_word_offset(config, event->access->addresses[lane] / 4 + word, lane), 4,
                  false);
    request_lines(model, operation, &sectors, true);
    count(model, event->pc, CTR_local_requests, 1);
    count(model, event->pc, CTR_local_sectors, sectors.count);
}

static void add_shared(struct model *model, struct operation *operation, const struct instruction_event *event,
                       const struct access *access, lanemask lanes)
{
    add_shared_passes(model, operation, event, access);
    if (operation->kind != KIND_ATOMIC || is_mbarrier_access(event->op->instruction))
        return;
    struct sectors sectors;
    sectors.count = sectors.collisions = sectors.highest = 0;
    FOR_EACH_BIT (lane, lanes)
        touch(&sectors, access->addresses[lane], access->bytes, true);
    count(model, event->pc, CTR_atomic_collisions, sectors.collisions);
}

static void add_constants(struct model *model, struct operation *operation, const struct instruction_event *event)
{
    const uint64_t *addresses = event->access->addresses, line_bytes = model->config->constant_line;
    const struct allocation *recent = NULL;
    for (lanemask left = event->enabled; left;) {
        uint32_t first = lowest_bit(left);
        bool is_parameter = event->access->in_space[SPACE_PARAM] & bit(first);
        uint64_t address = is_parameter ? PARAM_PHYSICAL + addresses[first]
                                        : physical_address(event->warp->block, &recent, addresses[first]);
        *LIST_ADD(&model->arena, operation->requests) = (struct line_request){
            .address = address & ~(line_bytes - 1), .sectors = low_bits(line_bytes / SECTOR_BYTES)};
        FOR_EACH_BIT (lane, left)
            left &= ~((lanemask)(addresses[lane] == addresses[first]) << lane);
    }
    count(model, event->pc, CTR_constant_requests, event->enabled != 0);
    count(model, event->pc, CTR_constant_passes, operation->requests.count);
}

static bool skips_l1(const struct instruction *instruction)
{
    enum modifier caching = modifier_of(instruction, GROUP_CACHING);
    return is_strong_access(instruction) || caching == MOD_cg || instruction->op == OP_cp_bulk_load;
}

static void add_access(struct model *model, struct operation *operation, const struct instruction_event *event,
                       const struct access *access)
{
    const lanemask *in_space = access->in_space;
    if (in_space[SPACE_SHARED])
        add_shared(model, operation, event, access, in_space[SPACE_SHARED]);
    if (in_space[SPACE_GLOBAL] | in_space[SPACE_CONST])
        add_global(model, operation, event, access, in_space[SPACE_GLOBAL] | in_space[SPACE_CONST]);
    if (in_space[SPACE_LOCAL])
        add_local(model, operation, event, in_space[SPACE_LOCAL]);
}

/* A bulk copy costs what it would if a warp made it, with the widest accesses. */
static void add_ranges(struct model *model, struct operation *operation, const struct instruction_event *event,
                       const struct access *ranges)
{
    enum space space = ranges->in_space[SPACE_SHARED] ? SPACE_SHARED : SPACE_GLOBAL;
    struct access part = {.bytes = WIDEST_ACCESS};
    FOR_EACH_BIT (owner, ranges->in_space[space]) {
        for (uint32_t done = 0; done < ranges->bytes; done += LANES * WIDEST_ACCESS) {
            part.in_space[space] = low_bits(min_u64((ranges->bytes - done) / WIDEST_ACCESS, LANES));
            for (uint32_t lane = 0; lane < LANES; lane++)
                part.addresses[lane] = ranges->addresses[owner] + done + lane * WIDEST_ACCESS;
            add_access(model, operation, event, &part);
        }
    }
}

/* An array is tiled, so a fetch's lanes do not meet in L1's banks as their addresses would suggest. */
static void choose_path(const struct config *config, struct operation *operation, const struct instruction_event *event)
{
    const struct access *access = event->access;
    bool fetches = is_fetch(event->op->instruction);
    if (fetches && config->texture_lanes < config->warp_size)
        operation->texture_ticks =
            config->warp_size * divide_up(access->bytes, TEXTURE_LANE_BYTES) * TICKS_PER_CYCLE / config->texture_lanes;
    if (fetches || (operation->is_read_only && config->texture_read_only))
        operation->texture_delay = config->texture_latency;
    if (access->bytes <= WIDEST_ACCESS && access->bytes * config->warp_size > config->l1_width)
        operation->address_ticks =
            max_u64(operation->address_ticks, (uint64_t)count_lanes(access->in_space[SPACE_GLOBAL]) * access->bytes *
                                                  TICKS_PER_CYCLE / config->l1_width);
}

static void record(void *context, const struct instruction_event *event)
{
    (void)context;
    struct model *model = model_of(event);
    const struct config *config = model->config;
    const struct machine_site *site = &model->machine->sites[event->pc];
    struct operation *operation = operation_create(model);
    const struct timed_warp *warp = event->warp->owner;
    struct recorded_access *slot = &warp->accesses[warp->first_access + site->access];
    if (slot->operation)
        operation_destroy(model, slot->operation);
    *slot = (struct recorded_access){.operation = operation};
    operation->kind = event->op->instruction->op == OP_cp_bulk_store ? KIND_STORE : event->access->kind;
    if (site->unit == UNIT_CONSTANT) {
        add_constants(model, operation, event);
        return;
    }
    operation->skips_l1 = skips_l1(event->op->instruction);
    operation->is_read_only = modifier_of(event->op->instruction, GROUP_READ_ONLY);
    operation->address_ticks = address_ticks(config);
    operation->is_float = operation->kind == KIND_ATOMIC && type_is_float(event->op->instruction->type);
    choose_path(config, operation, event);
    if (kind_of(event->op->instruction) == KIND_COPY)
        copy_begin(event->warp->owner, operation, event);
    for (const struct access *access = event->access; access; access = access->next)
        if (!access->is_served_elsewhere)
            (access->bytes > WIDEST_ACCESS ? add_ranges : add_access)(model, operation, event, access);
    if (operation->requests.count || operation->is_copy || operation->texture_ticks || operation->texture_delay)
        return;
    *slot = (struct recorded_access){NULL, operation->shared_passes, operation->shared_conflicts};
    operation_destroy(model, operation);
}

static bool watches(void *context, const struct instruction *instruction)
{
    (void)context;
    return accesses_memory(instruction);
}

const struct observer footprint_observer = {.watches = watches, .instruction = record};
