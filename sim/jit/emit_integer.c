/* Integer arithmetic, logic and moves. Each must give exactly what evaluate() gives. */
#include "sim/jit/emit.h"

static bool is_signed(const struct emitter *e)
{
    return type_is_signed(e->instruction->type);
}

static enum modifier mode_of(const struct emitter *e)
{
    return modifier_of(e->instruction, GROUP_MODE);
}

static value at_most(const struct ir *ir, value a, uint64_t limit)
{
    return ir_choose(ir, ir_is_to(ir, a, LLVMIntULT, limit), a, ir_like(a, limit));
}

/* LLVM leaves a shift by the width or more undefined. */
static value shift(const struct ir *ir, LLVMOpcode how, value a, value count)
{
    count = ir_resize(ir, count, ir_bits(a), false);
    if (how == LLVMAShr)
        return ir_ashr(ir, a, at_most(ir, count, ir_bits(a) - 1));
    value shifted = llvm.BuildBinOp(ir->builder, how, a, count, "");
    return ir_choose(ir, ir_is_to(ir, count, LLVMIntULT, ir_bits(a)), shifted, ir_like(a, 0));
}

static void move(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    value bits = source(e, 0);
    if (e->op->frame_relative) {
        value base = ir_resize(ir, lanes_field(e, 32, offsetof(struct lanes, local_base)), ir_bits(bits), false);
        bits = ir_add(ir, bits, ir_count(bits) ? ir_splat(ir, base, ir_count(bits)) : base);
    }
    give(e, 0, e->op->offset ? ir_add_by(ir, bits, e->op->offset) : bits);
}

static void repack(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    uint32_t bits = type_bits(e->instruction->type), sources = source_count(e->instruction);
    value whole = NULL;
    for (uint32_t i = 0; i < sources; i++) {
        value part = ir_resize(ir, ir_extend_low(ir, source(e, i), bits / sources, false), max_u64(bits, 32), false);
        whole = i ? ir_or(ir, whole, ir_shl_by(ir, part, i * bits / sources)) : part;
    }
    for (uint32_t i = 0; i < e->instruction->result_count; i++)
        give(e, i, ir_lshr_by(ir, whole, i * bits / e->instruction->result_count));
}

static void plain(struct emitter *e)
{
    static const LLVMOpcode opcodes[OP_COUNT] = {
        [OP_add] = LLVMAdd, [OP_sub] = LLVMSub, [OP_and] = LLVMAnd, [OP_or] = LLVMOr, [OP_xor] = LLVMXor};
    value a = source(e, 0), b = source(e, 1);
    give(e, 0, llvm.BuildBinOp(e->ir.builder, opcodes[e->instruction->op], a, b, ""));
}

static void unary(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    value a = e->instruction->type == TYPE_pred ? source(e, 0) : integer_source(e, 0), no = ir_number(ir, 1, false);
    switch (e->instruction->op) {
    case OP_not: give(e, 0, ir_not(ir, a)); break;
    case OP_neg: give(e, 0, ir_sub(ir, ir_like(a, 0), a)); break;
    case OP_cnot: give(e, 0, ir_is_to(ir, a, LLVMIntEQ, 0)); break;
    case OP_abs: give(e, 0, ir_intrinsic(ir, "llvm.abs", a, no, NULL)); break;
    case OP_clz: give(e, 0, ir_intrinsic(ir, "llvm.ctlz", a, no, NULL)); break;
    case OP_popc: give(e, 0, ir_intrinsic(ir, "llvm.ctpop", a, NULL, NULL)); break;
    default: give(e, 0, ir_intrinsic(ir, "llvm.bitreverse", a, NULL, NULL));
    }
}

static value product(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    bool is_short = e->instruction->op == OP_mul24 || e->instruction->op == OP_mad24;
    uint32_t bits = is_short ? 24 : type_bits(e->instruction->type);
    value a = source(e, 0), b = source(e, 1);
    if (mode_of(e) == MOD_lo && !is_short)
        return ir_mul(ir, a, b);
    uint32_t wide = mode_of(e) == MOD_lo || bits == 16 ? 32 : 64;
    a = ir_resize(ir, ir_extend_low(ir, a, bits, is_signed(e)), wide, is_signed(e));
    b = ir_resize(ir, ir_extend_low(ir, b, bits, is_signed(e)), wide, is_signed(e));
    value whole = ir_mul(ir, a, b);
    return mode_of(e) == MOD_hi ? ir_resize(ir, ir_lshr_by(ir, whole, is_short ? 16 : bits), 32, false) : whole;
}

static void multiply(struct emitter *e)
{
    value result = product(e);
    give(e, 0, source_count(e->instruction) > 2 ? ir_add(&e->ir, result, source(e, 2)) : result);
}

/* A double holds a quotient of 32-bit integers well enough to be cut to the right one, and divides in vectors. */
static value quotient(const struct emitter *e, value a, value b)
{
    const struct ir *ir = &e->ir;
    if (!ir_count(a) || llvm.IsConstant(b))
        return llvm.BuildBinOp(ir->builder, is_signed(e) ? LLVMSDiv : LLVMUDiv, a, b, "");
    LLVMOpcode widen = is_signed(e) ? LLVMSIToFP : LLVMUIToFP;
    value_type doubles = ir_floats(ir, 64, ir_count(a));
    value real = ir_fdiv(ir, ir_cast(ir, widen, a, doubles), ir_cast(ir, widen, b, doubles));
    return ir_cast(ir, is_signed(e) ? LLVMFPToSI : LLVMFPToUI, real, llvm.TypeOf(a));
}

static void divide(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    value a = integer_source(e, 0), b = integer_source(e, 1), by_zero = ir_is_to(ir, b, LLVMIntEQ, 0);
    value negates = is_signed(e) ? ir_is_to(ir, b, LLVMIntEQ, UINT64_MAX) : ir_like(by_zero, false);
    value result = quotient(e, a, ir_choose(ir, ir_or(ir, by_zero, negates), ir_like(b, 1), b));
    result = ir_choose(ir, negates, ir_sub(ir, ir_like(a, 0), a), result);
    if (e->instruction->op == OP_rem)
        result = ir_sub(ir, a, ir_mul(ir, result, b));
    give(e, 0, ir_choose(ir, by_zero, ir_like(a, UINT64_MAX), result));
}

static value extreme(const struct emitter *e, bool least, value a, value b)
{
    const char *name = is_signed(e) ? (least ? "llvm.smin" : "llvm.smax") : least ? "llvm.umin" : "llvm.umax";
    return ir_intrinsic(&e->ir, name, a, b, NULL);
}

static void order(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    value a = integer_source(e, 0), b = integer_source(e, 1);
    if (e->instruction->op == OP_sad)
        give(e, 0, ir_add(ir, source(e, 2), ir_sub(ir, extreme(e, false, a, b), extreme(e, true, a, b))));
    else
        give(e, 0, extreme(e, e->instruction->op == OP_min, a, b));
}

static void add_with_carry(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    enum opcode op = e->instruction->op;
    bool multiplies = op == OP_mad_cc || op == OP_madc, subtracts = op == OP_sub_cc || op == OP_subc;
    value a = multiplies ? product(e) : source(e, 0), b = source(e, 1 + multiplies);
    value carry = op == OP_addc || op == OP_subc || op == OP_madc
                      ? ir_resize(ir, truth_of(e, source(e, 2 + multiplies)), ir_bits(a), false)
                      : ir_like(a, subtracts);
    value partial = ir_add(ir, a, subtracts ? ir_not(ir, b) : b), sum = ir_add(ir, partial, carry);
    give(e, 0, sum);
    give(e, 1, predicate_of(e, ir_or(ir, ir_is(ir, partial, LLVMIntULT, a), ir_is(ir, sum, LLVMIntULT, partial))));
}

static void dot_product(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    value a = source(e, 0), b = source(e, 1), sum = source(e, 2);
    for (uint32_t at = 0; at < 32; at += 8) {
        value x = ir_extend_low(ir, ir_lshr_by(ir, a, at), 8, is_signed(e));
        value y = ir_extend_low(ir, ir_lshr_by(ir, b, at), 8, type_is_signed(e->instruction->second_type));
        sum = ir_add(ir, sum, ir_mul(ir, x, y));
    }
    give(e, 0, sum);
}

static void shift_whole(struct emitter *e)
{
    value a = integer_source(e, 0), count = source(e, 1);
    give(e, 0, shift(&e->ir, e->instruction->op == OP_shl ? LLVMShl : is_signed(e) ? LLVMAShr : LLVMLShr, a, count));
}

static void funnel_shift(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    value low = source(e, 0), high = source(e, 1), count = source(e, 2);
    value result = ir_intrinsic(ir, mode_of(e) == MOD_l ? "llvm.fshl" : "llvm.fshr", high, low, count);
    if (modifier_of(e->instruction, GROUP_LIMIT) == MOD_clamp)
        result = ir_choose(ir, ir_is_to(ir, count, LLVMIntULT, 32), result, mode_of(e) == MOD_l ? low : high);
    give(e, 0, result);
}

/* Only a 32-bit field has its position and length taken modulo 256. */
static value field_operand(struct emitter *e, uint32_t index)
{
    value count = source(e, index);
    return type_bits(e->instruction->type) == 32 ? ir_and_by(&e->ir, count, UINT8_MAX)
                                                 : ir_resize(&e->ir, count, 64, false);
}

static value field_mask(struct emitter *e, uint32_t length)
{
    value count = field_operand(e, length);
    return ir_not(&e->ir, shift(&e->ir, LLVMShl, ir_like(count, UINT64_MAX), count));
}

static void extract_field(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    value a = source(e, 0), position = field_operand(e, 1), mask = field_mask(e, 2);
    value field = ir_and(ir, shift(ir, is_signed(e) ? LLVMAShr : LLVMLShr, a, position), mask);
    value sign = ir_xor(ir, mask, ir_lshr_by(ir, mask, 1));
    give(e, 0, is_signed(e) ? ir_sub(ir, ir_xor(ir, field, sign), sign) : field);
}

static void insert_field(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    value a = source(e, 0), b = source(e, 1), position = field_operand(e, 2);
    value mask = shift(ir, LLVMShl, field_mask(e, 3), position);
    give(e, 0, ir_or(ir, ir_and(ir, b, ir_not(ir, mask)), ir_and(ir, shift(ir, LLVMShl, a, position), mask)));
}

static void find_top_bit(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    value a = source(e, 0);
    uint32_t top = ir_bits(a) - 1;
    value differing = is_signed(e) ? ir_xor(ir, a, ir_ashr_by(ir, a, top)) : a;
    value zeros = ir_intrinsic(ir, "llvm.ctlz", differing, ir_number(ir, 1, false), NULL);
    value result = mode_of(e) == MOD_shiftamt ? zeros : ir_xor_by(ir, zeros, top);
    give(e, 0, ir_choose(ir, ir_is_to(ir, differing, LLVMIntEQ, 0), ir_like(a, UINT64_MAX), result));
}

static void permute_bytes(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    value low = source(e, 0), high = source(e, 1), selectors = source(e, 2), result = ir_like(low, 0);
    for (uint32_t i = 0; i < 4; i++) {
        value selector = ir_lshr_by(ir, selectors, 4 * i);
        value word = ir_choose(ir, ir_is_to(ir, ir_and_by(ir, selector, 4), LLVMIntEQ, 0), low, high);
        value byte = ir_lshr(ir, word, ir_shl_by(ir, ir_and_by(ir, selector, 3), 3));
        byte = ir_choose(ir, ir_is_to(ir, ir_and_by(ir, selector, 8), LLVMIntEQ, 0), byte,
                         ir_ashr_by(ir, ir_shl_by(ir, byte, 24), 31));
        result = ir_or(ir, result, ir_shl_by(ir, ir_and_by(ir, byte, UINT8_MAX), 8 * i));
    }
    give(e, 0, result);
}

static void look_up_truth_table(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    value in[] = {source(e, 0), source(e, 1), source(e, 2)}, result = ir_like(in[0], 0);
    FOR_EACH_BIT (row, source_of(e->instruction, 3)->value & UINT8_MAX) {
        value term = ir_like(result, UINT32_MAX);
        for (uint32_t i = 0; i < COUNT_OF(in); i++)
            term = ir_and(ir, term, row & 4 >> i ? in[i] : ir_not(ir, in[i]));
        result = ir_or(ir, result, term);
    }
    give(e, 0, result);
}

static void convert(struct emitter *e)
{
    uint32_t bits = type_bits(e->instruction->type);
    value a = ir_resize(&e->ir, integer_source(e, 0), max_u64(bits, 32), type_is_signed(e->instruction->second_type));
    give(e, 0, ir_extend_low(&e->ir, a, bits, is_signed(e)));
}

static void select_by_predicate(struct emitter *e)
{
    value a = source(e, 0), b = source(e, 1);
    give(e, 0, ir_choose(&e->ir, truth_of(e, source(e, 2)), a, b));
}

void give_comparison(struct emitter *e, value truth)
{
    enum modifier operation = modifier_of(e->instruction, GROUP_OPERATION);
    LLVMOpcode how = operation == MOD_and ? LLVMAnd : operation == MOD_or ? LLVMOr : LLVMXor;
    for (uint32_t i = 0; i < 2; i++) {
        value result = i ? ir_not(&e->ir, predicate_of(e, truth)) : predicate_of(e, truth);
        give(e, i, operation ? llvm.BuildBinOp(e->ir.builder, how, result, source(e, 2), "") : result);
    }
}

static void compare(struct emitter *e)
{
    static const LLVMIntPredicate relations[MOD_COUNT][2] = {
        [MOD_eq] = {LLVMIntEQ, LLVMIntEQ},   [MOD_ne] = {LLVMIntNE, LLVMIntNE},   [MOD_lt] = {LLVMIntULT, LLVMIntSLT},
        [MOD_le] = {LLVMIntULE, LLVMIntSLE}, [MOD_gt] = {LLVMIntUGT, LLVMIntSGT}, [MOD_ge] = {LLVMIntUGE, LLVMIntSGE},
        [MOD_lo] = {LLVMIntULT, LLVMIntSLT}, [MOD_ls] = {LLVMIntULE, LLVMIntSLE}, [MOD_hi] = {LLVMIntUGT, LLVMIntSGT},
        [MOD_hs] = {LLVMIntUGE, LLVMIntSGE},
    };
    value a = integer_source(e, 0), b = integer_source(e, 1);
    give_comparison(e, ir_is(&e->ir, a, relations[mode_of(e)][is_signed(e)], b));
}

static op_emitter *choose_by_width(const struct instruction *instruction)
{
    bool is_wide = type_bits(instruction->type) == 64;
    enum modifier mode = modifier_of(instruction, GROUP_MODE);
    switch (instruction->op) {
    case OP_mul ... OP_mad24: return is_wide && mode != MOD_lo ? NULL : multiply;
    case OP_add_cc ... OP_madc: return is_wide && mode == MOD_hi ? NULL : add_with_carry;
    case OP_div:
    case OP_rem: return is_wide ? NULL : divide;
    case OP_bfe: return extract_field;
    case OP_bfi: return insert_field;
    case OP_bfind: return find_top_bit;
    case OP_prmt: return mode ? NULL : permute_bytes;
    case OP_lop3: return source_of(instruction, 3)->kind == OPERAND_IMMEDIATE ? look_up_truth_table : NULL;
    case OP_setp: return type_is_float(instruction->type) || mode > MOD_hs ? NULL : compare;
    case OP_mov: return type_bits(instruction->type) > 64 ? NULL : instruction->elements > 1 ? repack : move;
    default: return NULL;
    }
}

op_emitter *choose_integer_emitter(const struct op *op)
{
    static op_emitter *const for_any_width[OP_COUNT] = {
        [OP_add] = plain,       [OP_sub] = plain,       [OP_and] = plain,        [OP_or] = plain,
        [OP_xor] = plain,       [OP_not] = unary,       [OP_neg] = unary,        [OP_cnot] = unary,
        [OP_abs] = unary,       [OP_clz] = unary,       [OP_popc] = unary,       [OP_brev] = unary,
        [OP_min] = order,       [OP_max] = order,       [OP_sad] = order,        [OP_dp4a] = dot_product,
        [OP_shl] = shift_whole, [OP_shr] = shift_whole, [OP_shf] = funnel_shift, [OP_selp] = select_by_predicate,
        [OP_cvt_int] = convert, [OP_cvta] = move,       [OP_cvta_to] = move,
    };
    const struct instruction *instruction = op->instruction;
    if (modifier_of(instruction, GROUP_LIMIT) == MOD_sat)
        return NULL;
    return for_any_width[instruction->op] ? for_any_width[instruction->op] : choose_by_width(instruction);
}
