/* How many passes through the banks of shared memory an access takes. */
#include "sim/timing/layout.h"
#include "sim/timing/model.h"

enum {
    MAX_SHARED_BANKS = 64,
    SWAP_PASSES = 3, /* of a round: a load, and a swap that reads and writes */
};

struct bank_load {
    uint32_t rows, lanes; /* the most distinct rows, and the most lanes, in any one bank */
};

static struct bank_load load_on_banks(struct bank_rule rule, const struct access *access, lanemask lanes)
{
    uint32_t rows[MAX_SHARED_BANKS][LANES];
    uint8_t row_count[MAX_SHARED_BANKS] = {0}, lane_count[MAX_SHARED_BANKS] = {0};
    struct bank_load load = {0};
    FOR_EACH_BIT (lane, lanes) {
        uint32_t bank = bank_of(rule, access->addresses[lane]), row = bank_row_of(rule, access->addresses[lane]),
                 at = 0;
        while (at < row_count[bank] && rows[bank][at] != row)
            at++;
        if (at == row_count[bank]) {
            rows[bank][row_count[bank]++] = row;
            load.rows = max_u64(load.rows, at + 1);
        }
        load.lanes = max_u64(load.lanes, ++lane_count[bank]);
    }
    return load;
}

/* An atomic is a region by itself, so the warp is about to issue it. */
static bool only_counts(const struct instruction_event *event)
{
    const struct instruction *instruction = event->op->instruction;
    const struct timed_warp *warp = event->warp->owner;
    const struct machine_instruction *atomic = warp->next;
    while (atomic + 1 < warp->end && atomic->unit != UNIT_MEMORY)
        atomic++;
    return modifier_of(instruction, GROUP_OPERATION) == MOD_add &&
           source_of(instruction, 1)->kind == OPERAND_IMMEDIATE && source_of(instruction, 1)->value == 1 &&
           !atomic->result_count;
}

static bool needs_swaps(const struct instruction *instruction)
{
    return instruction->op != OP_atom_cas && modifier_of(instruction, GROUP_OPERATION) != MOD_exch &&
           (type_is_float(instruction->type) || type_bits(instruction->type) > 32);
}

/* Most accesses lie within one row's length of their first lane's, which is the quickest to see. */
static bool is_free_of_conflicts(struct bank_rule rule, const uint64_t *addresses, lanemask lanes)
{
    uint64_t first = addresses[lowest_bit(lanes)] & ~low_bits(rule.bank_shift), spread = 0;
    if (lanes == ALL_LANES)
        for (uint32_t lane = 0; lane < LANES; lane++)
            spread |= addresses[lane] - first;
    else
        FOR_EACH_BIT (lane, lanes)
            spread |= addresses[lane] - first;
    if (spread >> rule.bank_shift < rule.banks)
        return true;
    uint32_t rows[MAX_SHARED_BANKS], differences = 0;
    FOR_EACH_BIT (lane, lanes)
        rows[bank_of(rule, addresses[lane])] = bank_row_of(rule, addresses[lane]);
    FOR_EACH_BIT (lane, lanes)
        differences |= rows[bank_of(rule, addresses[lane])] ^ bank_row_of(rule, addresses[lane]);
    return !differences;
}

void add_shared_passes(struct model *model, struct operation *operation, const struct instruction_event *event,
                       const struct access *access)
{
    const struct config *config = model->config;
    lanemask lanes = access->in_space[SPACE_SHARED];
    struct bank_rule rule =
        bank_rule_for(config, max_u64(access->bytes, model->machine->sites[event->pc].merged_bytes));
    if (access->kind == KIND_LOAD)
        pair_lanes(&rule, config, access->addresses, lanes);
    bool atomic = operation->kind == KIND_ATOMIC && !is_mbarrier_access(event->op->instruction);
    bool swaps = atomic && config->shared_swap_latency && needs_swaps(event->op->instruction);
    bool counts = atomic && !swaps && config->shared_counts && only_counts(event);
    uint32_t passes = 0, conflicts = 0, most_rounds = 0;
    for (lanemask window = low_bits(rule.group); window & low_bits(config->warp_size); window <<= rule.group) {
        lanemask members = lanes & window;
        if (!members)
            continue;
        struct bank_load load = !atomic && is_free_of_conflicts(rule, access->addresses, members)
                                    ? (struct bank_load){.rows = 1}
                                    : load_on_banks(rule, access, members);
        uint32_t rounds = atomic && !counts ? load.lanes : load.rows;
        most_rounds = max_u64(most_rounds, rounds);
        passes += rule.passes_per_row * rounds * (swaps ? SWAP_PASSES : atomic ? config->shared_atomic_passes : 1);
        conflicts += rule.passes_per_row * (load.rows - 1);
    }
    if (swaps)
        ((struct timed_warp *)event->warp->owner)->swap_rounds = most_rounds;
    operation->shared_passes += passes;
    operation->shared_conflicts += conflicts;
    count(model, event->pc, CTR_shared_requests, 1);
    count(model, event->pc, CTR_shared_passes, passes);
    count(model, event->pc, CTR_shared_conflicts, conflicts);
}
