/* An mbarrier's whole state is its word of shared memory. Waiting is polling that word, so the rules of forward
 * progress and deadlock are those of any spin loop. */
#include "sim/exec/tensor/tensor.h"

/* As on hardware, the phase is the top bit, where some libraries put a parity in order to test it as a state. */
enum { COUNT_BITS = 20, MAX_COUNT = (1 << COUNT_BITS) - 1, EXPECTED_SHIFT = 21, PENDING_SHIFT = 41 };
enum { VALID_SHIFT = 62, PHASE_SHIFT = 63 };

struct mbarrier {
    int64_t bytes, expected, pending;
    bool is_valid, phase;
};

static struct mbarrier unpack(uint64_t word)
{
    return (struct mbarrier){sign_extend(word, EXPECTED_SHIFT), (int64_t)(word >> EXPECTED_SHIFT & MAX_COUNT),
                             (int64_t)(word >> PENDING_SHIFT & MAX_COUNT), word >> VALID_SHIFT & 1,
                             word >> PHASE_SHIFT};
}

static uint64_t pack(struct mbarrier state)
{
    return ((uint64_t)state.bytes & low_bits(EXPECTED_SHIFT)) | (uint64_t)state.expected << EXPECTED_SHIFT |
           (uint64_t)state.pending << PENDING_SHIFT | (state.is_valid ? bit(VALID_SHIFT) : 0) |
           (state.phase ? bit(PHASE_SHIFT) : 0);
}

/* NULL after a fault. */
static uint64_t *find_mbarrier(struct lanes *lanes, const struct op *op, uint32_t lane, struct address at)
{
    if (at.space != SPACE_SHARED) {
        report_fault(lanes, op, lane, DIAG_BAD_ADDRESS, "an mbarrier must be in shared memory, not %s",
                     space_names[at.space]);
        return NULL;
    }
    enum op_kind kind = kind_of(op->instruction);
    uint64_t *word = (uint64_t *)locate_range(lanes, op, lane, at, sizeof *word, sizeof *word, kind != KIND_LOAD);
    if (!word || kind == KIND_STORE || unpack(*word).is_valid)
        return word;
    report_fault(lanes, op, lane, DIAG_ILLEGAL_INSTRUCTION,
                 "the mbarrier at shared address 0x%x is not initialised; run mbarrier.init, and then a barrier",
                 (uint32_t)at.offset);
    return NULL;
}

static bool update(struct lanes *lanes, const struct op *op, uint32_t lane, struct address at, uint64_t *word,
                   struct mbarrier state)
{
    if (state.pending < 0 || state.expected < 0)
        return report_fault(lanes, op, lane, DIAG_ILLEGAL_INSTRUCTION,
                            "more arrivals than the mbarrier at shared address 0x%x expects", (uint32_t)at.offset);
    if (state.expected > MAX_COUNT || state.bytes > MAX_COUNT || state.bytes < -MAX_COUNT)
        return report_fault(lanes, op, lane, DIAG_ILLEGAL_INSTRUCTION,
                            "an mbarrier counts up to %u arrivals and as many bytes", MAX_COUNT);
    if (kind_of(op->instruction) != KIND_STORE && !state.pending && !state.bytes) {
        state.pending = state.expected;
        state.phase = !state.phase;
    }
    if (*word != pack(state))
        note_change(lanes, lane, at);
    *word = pack(state);
    return true;
}

bool mbarrier_complete_bytes(struct lanes *lanes, const struct op *op, uint32_t lane, struct address at, uint32_t bytes)
{
    uint64_t *word = find_mbarrier(lanes, op, lane, at);
    if (!word)
        return false;
    struct mbarrier state = unpack(*word);
    state.bytes -= bytes;
    return update(lanes, op, lane, at, word, state);
}

static struct mbarrier apply(const struct instruction *instruction, struct mbarrier state, int64_t operand)
{
    enum modifier mode = modifier_of(instruction, GROUP_MODE);
    int64_t arrivals = mode == MOD_expect_tx ? 1 : operand;
    state.bytes += mode == MOD_expect_tx ? operand : 0;
    switch (instruction->op) {
    case OP_mbarrier_init: return (struct mbarrier){.expected = operand, .pending = operand, .is_valid = true};
    case OP_mbarrier_inval: return (struct mbarrier){0};
    case OP_mbarrier_complete: state.bytes -= operand; break;
    case OP_mbarrier_arrive: state.pending -= arrivals; break;
    case OP_mbarrier_drop:
        state.expected -= arrivals;
        state.pending -= arrivals;
        break;
    case OP_mbarrier_copies: state.pending -= mode == MOD_noinc; break;
    default: break;
    }
    return state;
}

bool operate_on_mbarrier(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const struct instruction *instruction = op->instruction;
    FOR_EACH_BIT (lane, mask) {
        struct address at = lane_address(lanes, op, lane);
        uint64_t *word = find_mbarrier(lanes, op, lane, at);
        if (!word)
            return false;
        uint64_t result = *word;
        uint64_t operand =
            source_count(instruction) > 1 ? read_lane(lanes, op->places[instruction->result_count + 1], lane) : 1;
        if (kind_of(instruction) == KIND_LOAD) {
            bool awaited = modifier_of(instruction, GROUP_MODE) == MOD_parity ? operand & 1 : unpack(operand).phase;
            result = unpack(*word).phase != awaited;
            lanes->warp->polled_address = at.offset;
        } else if (!update(lanes, op, lane, at, word, apply(instruction, unpack(*word), (uint32_t)operand))) {
            return false;
        }
        if (instruction->result_count)
            write_lane(lanes, op->places[0], lane, result);
    }
    return true;
}

bool read_pending_count(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    FOR_EACH_BIT (lane, mask)
        write_lane(lanes, op->places[0], lane, (uint64_t)unpack(read_lane(lanes, op->places[1], lane)).pending);
    return true;
}
