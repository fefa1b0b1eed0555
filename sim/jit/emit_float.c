/* Arithmetic on f32 and f64 that rounds to nearest, and conversions. Each must give exactly what evaluate() gives. */
#include "isa/arith/sfu.h"
#include "sim/jit/emit.h"

static value negated(const struct ir *ir, value a)
{
    return llvm.BuildFNeg(ir->builder, a, "");
}

static value is_nan(const struct ir *ir, value a)
{
    return ir_real_is(ir, a, LLVMRealUNO, a);
}

static value is_beyond(const struct ir *ir, value a, LLVMRealPredicate relation, double limit)
{
    return ir_real_is(ir, a, relation, ir_real_like(a, limit));
}

/* A result that is the smallest normal may have been rounded up from one that is to be flushed. */
static void give_real(struct emitter *e, value real)
{
    const struct ir *ir = &e->ir;
    bool flushes_result = flushes(e->instruction) && ir_bits(real) == 32;
    bool saturates = modifier_of(e->instruction, GROUP_LIMIT) == MOD_sat;
    if (flushes_result) {
        value bits = ir_as_bits(ir, real);
        require(e, ir_is_to(ir, ir_and_by(ir, bits, F32_MAGNITUDE), LLVMIntNE, F32_SMALLEST_NORMAL));
        real = ir_as_float(ir, flushed(e, bits));
    }
    if (saturates) {
        real = ir_choose(ir, is_beyond(ir, real, LLVMRealOGT, 0), real, ir_real_like(real, 0));
        real = ir_choose(ir, is_beyond(ir, real, LLVMRealOLT, 1), real, ir_real_like(real, 1));
    }
    give(e, 0, ir_as_bits(ir, real));
    e->results[0].is_raw = !saturates;
    e->results[0].is_flushed = flushes_result;
}

static value resized(const struct ir *ir, value real, uint32_t bits)
{
    return ir_cast(ir, bits > ir_bits(real) ? LLVMFPExt : LLVMFPTrunc, real, ir_floats(ir, bits, ir_count(real)));
}

static value computed(struct emitter *e, value a, value b, value c)
{
    const struct ir *ir = &e->ir;
    switch (e->instruction->op) {
    case OP_fadd: return ir_fadd(ir, a, b);
    case OP_fsub: return ir_fsub(ir, a, b);
    case OP_fmul:
    case OP_fmul_keeping: return ir_fmul(ir, a, b);
    case OP_fdiv: return ir_fdiv(ir, a, b);
    case OP_rcp: return ir_fdiv(ir, ir_real_like(a, 1), a);
    case OP_sqrt: return ir_intrinsic(ir, "llvm.sqrt", a, NULL, NULL);
    case OP_fabs: return ir_intrinsic(ir, "llvm.fabs", a, NULL, NULL);
    case OP_fneg: return negated(ir, a);
    case OP_fused_sub: return ir_intrinsic(ir, "llvm.fma", a, b, negated(ir, c));
    case OP_fused_nadd: return ir_intrinsic(ir, "llvm.fma", negated(ir, a), b, c);
    case OP_fused_nsub: return ir_intrinsic(ir, "llvm.fma", negated(ir, a), b, negated(ir, c));
    case OP_fmul_scaled:
        return resized(ir, ir_fmul(ir, ir_fmul(ir, resized(ir, a, 64), resized(ir, b, 64)), resized(ir, c, 64)), 32);
    default: return ir_intrinsic(ir, "llvm.fma", a, b, c);
    }
}

static void arithmetic(struct emitter *e)
{
    value in[3] = {0};
    for (uint32_t i = 0; i < source_count(e->instruction); i++)
        in[i] = float_source(e, i);
    give_real(e, computed(e, in[0], in[1], in[2]));
    for (uint32_t i = 1; i < e->instruction->result_count; i++)
        give(e, i, source(e, i - 1));
}

/* Of two zeros, the negative one is the lesser. */
static void extreme(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    bool least = e->instruction->op == OP_fmin;
    value a = float_source(e, 0), b = float_source(e, 1), x = ir_as_bits(ir, a), y = ir_as_bits(ir, b);
    value is_first = ir_or(ir, ir_real_is(ir, a, least ? LLVMRealOLT : LLVMRealOGT, b), is_nan(ir, b));
    value either = least ? ir_or(ir, x, y) : ir_and(ir, x, y);
    give(e, 0, ir_choose(ir, ir_real_is(ir, a, LLVMRealOEQ, b), either, ir_choose(ir, is_first, x, y)));
    e->results[0].is_raw = true;
}

static void copy_sign(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    value a = source(e, 0), b = source(e, 1);
    uint64_t sign = float_sign(e->instruction->type);
    give(e, 0, ir_or(ir, ir_and_by(ir, a, sign), ir_and_by(ir, b, ~sign)));
}

static void compare(struct emitter *e)
{
    static const LLVMRealPredicate relations[MOD_COUNT] = {
        [MOD_eq] = LLVMRealOEQ,  [MOD_ne] = LLVMRealONE,  [MOD_lt] = LLVMRealOLT,  [MOD_le] = LLVMRealOLE,
        [MOD_gt] = LLVMRealOGT,  [MOD_ge] = LLVMRealOGE,  [MOD_lo] = LLVMRealOLT,  [MOD_ls] = LLVMRealOLE,
        [MOD_hi] = LLVMRealOGT,  [MOD_hs] = LLVMRealOGE,  [MOD_equ] = LLVMRealUEQ, [MOD_neu] = LLVMRealUNE,
        [MOD_ltu] = LLVMRealULT, [MOD_leu] = LLVMRealULE, [MOD_gtu] = LLVMRealUGT, [MOD_geu] = LLVMRealUGE,
        [MOD_num] = LLVMRealORD, [MOD_nan] = LLVMRealUNO,
    };
    value a = float_source(e, 0), b = float_source(e, 1);
    give_comparison(e, ir_real_is(&e->ir, a, relations[modifier_of(e->instruction, GROUP_MODE)], b));
}

static value rounded_to_whole(struct emitter *e)
{
    static const char *const intrinsics[MOD_COUNT] = {
        [MOD_rni] = "llvm.roundeven", [MOD_rzi] = "llvm.trunc", [MOD_rmi] = "llvm.floor", [MOD_rpi] = "llvm.ceil"};
    const char *name = intrinsics[modifier_of(e->instruction, GROUP_ROUNDING)];
    return name ? ir_intrinsic(&e->ir, name, float_source(e, 0), NULL, NULL) : float_source(e, 0);
}

static void to_integer(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    uint32_t bits = type_bits(e->instruction->type);
    bool is_signed = type_is_signed(e->instruction->type);
    double above = (double)bit(bits - is_signed), least = is_signed ? -above : 0;
    value real = rounded_to_whole(e);
    value held = ir_choose(ir, is_beyond(ir, real, LLVMRealOGT, least), real, ir_real_like(real, least));
    value result =
        ir_cast(ir, is_signed || bits < 32 ? LLVMFPToSI : LLVMFPToUI, held, ir_integers(ir, 32, ir_count(real)));
    result =
        ir_choose(ir, is_beyond(ir, real, LLVMRealOGE, above), ir_like(result, low_bits(bits - is_signed)), result);
    uint64_t of_nan = ir_bits(real) == 32 ? 0 : is_signed ? -bit(bits - 1) : bit(bits - 1);
    give(e, 0, ir_choose(ir, is_nan(ir, real), ir_like(result, of_nan), result));
}

static void from_integer(struct emitter *e)
{
    enum type from = e->instruction->second_type;
    value a = integer_source(e, 0);
    value_type type = ir_floats(&e->ir, type_bits(e->instruction->type), ir_count(a));
    LLVMOpcode how = type_is_signed(from) || type_bits(from) < 32 ? LLVMSIToFP : LLVMUIToFP;
    give(e, 0, ir_as_bits(&e->ir, ir_cast(&e->ir, how, a, type)));
}

static void to_own_type(struct emitter *e)
{
    give_real(e, rounded_to_whole(e));
}

/* Between f32 and f64 a NaN keeps some of its bits. */
static void to_other_type(struct emitter *e)
{
    value real = float_source(e, 0);
    require(e, ir_real_is(&e->ir, real, LLVMRealORD, real));
    give_real(e, resized(&e->ir, real, type_bits(e->instruction->type)));
    e->results[0].is_raw = false;
}

static void from_half(struct emitter *e)
{
    give_real(e, resized(&e->ir, ir_as_float(&e->ir, ir_resize(&e->ir, source(e, 0), 16, false)), 32));
}

static void to_half(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    value real = float_source(e, 0), bits = ir_resize(ir, ir_as_bits(ir, resized(ir, real, 16)), 32, false);
    give(e, 0, ir_choose(ir, is_nan(ir, real), ir_like(bits, float_nan(TYPE_f16)), bits));
}

static bool is_native(enum type type)
{
    return type == TYPE_f32 || type == TYPE_f64;
}

static op_emitter *choose_conversion(const struct instruction *instruction)
{
    enum type to = instruction->type, from = instruction->second_type;
    enum modifier rounding = modifier_of(instruction, GROUP_ROUNDING), limit = modifier_of(instruction, GROUP_LIMIT);
    if (instruction->op == OP_cvt_to_int)
        return is_native(from) && type_bits(to) <= 32 ? to_integer : NULL;
    if (instruction->op == OP_cvt_from_int)
        return is_native(to) && rounding == MOD_rn && !limit ? from_integer : NULL;
    if (is_native(to) && to == from && limit != MOD_satfinite)
        return rounding >= MOD_rni || limit ? to_own_type : NULL;
    if (rounding > MOD_rn || limit)
        return NULL;
    if (is_native(to) && is_native(from))
        return to_other_type;
    return to == TYPE_f32 && from == TYPE_f16                            ? from_half
           : to == TYPE_f16 && from == TYPE_f32 && !flushes(instruction) ? to_half
                                                                         : NULL;
}

op_emitter *choose_float_emitter(const struct op *op)
{
    const struct instruction *instruction = op->instruction;
    if (op->places[0].class != slot_class_of(instruction->operands[0].type))
        return NULL;
    if (instruction->op >= OP_cvt_to_int && instruction->op <= OP_cvt_float)
        return choose_conversion(instruction);
    if (!is_native(instruction->type) || modifier_of(instruction, GROUP_ROUNDING) > MOD_rn)
        return NULL;
    if (instruction->op == OP_setp)
        return compare;
    if (modifier_of(instruction, GROUP_MODE) || modifier_of(instruction, GROUP_NAN))
        return NULL;
    switch (instruction->op) {
    case OP_fadd ... OP_fneg:
    case OP_fdiv ... OP_sqrt:
    case OP_fused_add ... OP_fmul_scaled:
    case OP_fmul_keeping: return arithmetic;
    case OP_fmin:
    case OP_fmax: return extreme;
    case OP_copysign: return copy_sign;
    default: return NULL;
    }
}
