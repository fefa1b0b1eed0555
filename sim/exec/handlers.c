#include "sim/exec/handlers.h"

#include <fenv.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "isa/arith/evaluate.h"
#include "sim/exec/access.h"
#include "sim/exec/control.h"
#include "sim/exec/tensor/tensor.h"
#include "sim/texture/instructions.h"

const char *const vector_backend_names[BACKEND_COUNT] = {"best", "portable", "avx2", "avx512"};

#define CHOOSERS(name)                                                                                   \
    {                                                                                                    \
        choose_arithmetic_##name, choose_comparison_##name, choose_access_##name, choose_product_##name, \
            choose_collective_##name                                                                     \
    }

static const struct {
    handler_chooser *arithmetic, *comparison, *access, *product, *collective;
} backends[BACKEND_COUNT] = {
    [BACKEND_PORTABLE] = CHOOSERS(portable),
#ifdef __x86_64__
    [BACKEND_AVX2] = CHOOSERS(avx2),
    [BACKEND_AVX512] = CHOOSERS(avx512),
#endif
};

bool vector_backend_available(enum vector_backend backend)
{
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    if (backend == BACKEND_AVX2)
        return avx2;
    if (backend == BACKEND_AVX512)
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
               __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
#endif
    return backend <= BACKEND_PORTABLE;
}

enum vector_backend vector_backend_best(void)
{
    enum vector_backend backend = BACKEND_COUNT - 1;
    while (!vector_backend_available(backend))
        backend--;
    return backend;
}

bool evaluate_by_lane(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const struct instruction *instruction = op->instruction;
    const struct place *places = op_places(op);
    uint32_t results = instruction->result_count, sources = source_count(instruction);
    FOR_EACH_BIT (lane, mask) {
        uint64_t in[MAX_LANE_OPERANDS] = {0}, out[MAX_LANE_OPERANDS] = {0};
        for (uint32_t i = 0; i < sources; i++)
            in[i] = read_lane(lanes, places[results + i], lane) & low_bits(type_bits(source_of(instruction, i)->type));
        evaluate(instruction, in, out);
        for (uint32_t i = 0; i < results; i++)
            write_lane(lanes, places[i], lane, out[i]);
    }
    return true;
}

static bool combine_predicates(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    uint32_t a = read_predicate(lanes, op->places[1]), b = read_predicate(lanes, op->places[2]);
    enum opcode code = op->instruction->op;
    write_predicate(lanes, op->places[0], mask,
                    code == OP_and   ? a & b
                    : code == OP_or  ? a | b
                    : code == OP_xor ? a ^ b
                    : code == OP_not ? ~a
                                     : a);
    return true;
}

/* mov and cvta when they move an address into or out of a window, or take one in the frame. */
static bool offset_by_lane(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    uint64_t offset = op->offset + (op->frame_relative ? lanes->local_base : 0);
    FOR_EACH_BIT (lane, mask)
        write_lane(lanes, op->places[0], lane, read_lane(lanes, op->places[1], lane) + offset);
    return true;
}

static bool test_space(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    FOR_EACH_BIT (lane, mask) {
        enum space space = space_of_generic(read_lane(lanes, op->places[1], lane));
        /* The window of kernel parameters lies within the global one. */
        bool inside =
            space == op->instruction->space || (op->instruction->space == SPACE_GLOBAL && space == SPACE_PARAM);
        write_lane(lanes, op->places[0], lane, inside);
    }
    return true;
}

static bool fence(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    (void)lanes, (void)op, (void)mask;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return true;
}

/* A hint changes no value and never faults. */
static bool ignore_hint(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    (void)lanes, (void)op, (void)mask;
    return true;
}

static bool with_clocks(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    refresh_clocks(lanes);
    /* A loop that watches the clock may end by itself, so it is never taken for a deadlock. */
    lanes->warp->wrote = true;
    return op->wrapped(lanes, op, mask);
}

static int host_rounding(const struct instruction *instruction)
{
    enum modifier rounding = modifier_of(instruction, GROUP_ROUNDING);
    return rounding == MOD_rz   ? FE_TOWARDZERO
           : rounding == MOD_rm ? FE_DOWNWARD
           : rounding == MOD_rp ? FE_UPWARD
                                : FE_TONEAREST;
}

/* These are the only places where the host's rounding is anything but to nearest. */
static bool with_rounding(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    fesetround(host_rounding(op->instruction));
    bool finished = op->wrapped(lanes, op, mask);
    fesetround(FE_TONEAREST);
    return finished;
}

#ifdef __x86_64__
/* Much quicker, for handlers that call nothing of libm's. The vector unit has the same bits as fenv.h, further up. */
static bool with_vector_rounding(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    uint32_t control = _mm_getcsr();
    _mm_setcsr(control | (uint32_t)host_rounding(op->instruction) << 3);
    bool finished = op->wrapped(lanes, op, mask);
    _mm_setcsr(control);
    return finished;
}
#else
#define with_vector_rounding with_rounding
#endif

static handler *lane_handler(const struct op *op)
{
    const struct instruction *instruction = op->instruction;
    if (choose_tensor_handler(op))
        return choose_tensor_handler(op);
    switch (kind_of(instruction)) {
    case KIND_LOAD: return load_by_lane;
    case KIND_STORE: return store_by_lane;
    case KIND_ATOMIC: return atomic_by_lane;
    case KIND_FENCE: return fence;
    case KIND_HINT: return instruction->op == OP_alloca ? allocate_on_stack : ignore_hint;
    default: break;
    }
    if (instruction->op == OP_isspacep)
        return test_space;
    if (instruction->type == TYPE_pred)
        return combine_predicates;
    return instruction->op == OP_cvta || instruction->op == OP_cvta_to || op->frame_relative ? offset_by_lane
                                                                                             : evaluate_by_lane;
}

void choose_handler(struct op *op, enum vector_backend backend)
{
    const struct instruction *instruction = op->instruction;
    if (backend == BACKEND_BEST)
        backend = vector_backend_best();
    if (kind_of(instruction) == KIND_COLLECTIVE) {
        op->wrapped = backends[backend].collective(op);
        return;
    }
    if (uses_image(instruction)) {
        op->run = choose_image_handler(op, backend);
        return;
    }
    handler_chooser *choose = is_product(instruction)        ? backends[backend].product
                              : accesses_memory(instruction) ? backends[backend].access
                              : instruction->op == OP_setp   ? backends[backend].comparison
                                                             : backends[backend].arithmetic;
    op->wrapped = reads_clock(instruction) || choose_tensor_handler(op) ? NULL : choose(op);
    if (op->wrapped) {
        op->run = host_rounding(instruction) == FE_TONEAREST ? op->wrapped
                  : backend == BACKEND_PORTABLE              ? with_rounding
                                                             : with_vector_rounding;
    } else {
        op->wrapped = lane_handler(op);
        op->run = reads_clock(instruction) ? with_clocks : op->wrapped;
    }
}
