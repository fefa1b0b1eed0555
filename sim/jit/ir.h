/* ir.h: short ways to write LLVM instructions. Knows nothing of PTX.
 * Arithmetic takes scalars or vectors alike, so one piece of code writes an instruction for either. */
#ifndef SIM_JIT_IR_H
#define SIM_JIT_IR_H

#include "isa/bits.h"
#include "sim/jit/llvm.h"

typedef LLVMValueRef value;
typedef LLVMTypeRef value_type;
typedef LLVMBasicBlockRef ir_label;

struct ir {
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    value function;
    bool has_mask_registers;
};

enum { MAX_VECTOR_ELEMENTS = 128 };

/* A count of 0 means a scalar. */
value_type ir_integers(const struct ir *ir, uint32_t bits, uint32_t count);
value_type ir_floats(const struct ir *ir, uint32_t bits, uint32_t count);
value_type ir_pointer_type(const struct ir *ir);
uint32_t ir_count(value of);
uint32_t ir_bits(value of); /* of each element */

value ir_number(const struct ir *ir, uint32_t bits, uint64_t number);
value ir_like(value model, uint64_t number); /* in each element of an integer's type */
value ir_real_like(value model, double number);
value ir_numbers(const struct ir *ir, uint32_t bits, uint32_t count, const uint64_t *numbers);
value ir_steps(const struct ir *ir, uint32_t bits, uint32_t count, uint64_t step); /* 0, step, 2 * step... */
value ir_address(const struct ir *ir, const void *address);

#define IR_BINARY(name, opcode)                                          \
    static inline value ir_##name(const struct ir *ir, value a, value b) \
    {                                                                    \
        return llvm.BuildBinOp(ir->builder, opcode, a, b, "");           \
    }
#define IR_INTEGER(name, opcode)                                                 \
    IR_BINARY(name, opcode)                                                      \
    static inline value ir_##name##_by(const struct ir *ir, value a, uint64_t b) \
    {                                                                            \
        return ir_##name(ir, a, ir_like(a, b));                                  \
    }
IR_INTEGER(add, LLVMAdd)
IR_INTEGER(sub, LLVMSub)
IR_INTEGER(mul, LLVMMul)
IR_INTEGER(and, LLVMAnd)
IR_INTEGER(or, LLVMOr)
IR_INTEGER(xor, LLVMXor)
IR_INTEGER(shl, LLVMShl)
IR_INTEGER(lshr, LLVMLShr)
IR_INTEGER(ashr, LLVMAShr)
IR_BINARY(fadd, LLVMFAdd)
IR_BINARY(fsub, LLVMFSub)
IR_BINARY(fmul, LLVMFMul)
IR_BINARY(fdiv, LLVMFDiv)

static inline value ir_not(const struct ir *ir, value a)
{
    return ir_xor_by(ir, a, UINT64_MAX);
}

static inline value ir_is(const struct ir *ir, value a, LLVMIntPredicate relation, value b)
{
    return llvm.BuildICmp(ir->builder, relation, a, b, "");
}

static inline value ir_is_to(const struct ir *ir, value a, LLVMIntPredicate relation, uint64_t b)
{
    return ir_is(ir, a, relation, ir_like(a, b));
}

static inline value ir_real_is(const struct ir *ir, value a, LLVMRealPredicate relation, value b)
{
    return llvm.BuildFCmp(ir->builder, relation, a, b, "");
}

static inline value ir_choose(const struct ir *ir, value condition, value a, value b)
{
    return llvm.BuildSelect(ir->builder, condition, a, b, "");
}

static inline value ir_cast(const struct ir *ir, LLVMOpcode how, value a, value_type type)
{
    return llvm.BuildCast(ir->builder, how, a, type, "");
}

value ir_resize(const struct ir *ir, value a, uint32_t bits, bool is_signed);
value ir_extend_low(const struct ir *ir, value a, uint32_t bits, bool is_signed); /* drops the bits above */
value ir_as_float(const struct ir *ir, value bits);
value ir_as_bits(const struct ir *ir, value real);
value ir_fence_logic(const struct ir *ir, value bits); /* the same value */
value ir_splat(const struct ir *ir, value scalar, uint32_t count);
value ir_shuffle(const struct ir *ir, value a, value b, value indexes);
value ir_element(const struct ir *ir, value vector, value index);
value ir_pack_truths(const struct ir *ir, value truths); /* a 32-bit mask */

/* An intrinsic whose name depends on the type of its first argument alone. Unused arguments are NULL. */
value ir_intrinsic(const struct ir *ir, const char *name, value a, value b, value c);
value ir_overloaded(const struct ir *ir, const char *name, value_type *types, uint32_t type_count, value *arguments,
                    uint32_t count);
value ir_first_bit(const struct ir *ir, value nonzero);
value ir_last_bit(const struct ir *ir, value nonzero);
value ir_call(const struct ir *ir, const void *function, uint32_t result_bits, value *arguments, uint32_t count);

/* Offsets are in bytes, and signed. Nothing needs to be aligned. */
value ir_at(const struct ir *ir, value pointer, value offset);
value ir_at_byte(const struct ir *ir, value pointer, uint64_t offset);
value ir_load(const struct ir *ir, value_type type, value pointer);
value ir_load_field(const struct ir *ir, uint32_t bits, value pointer, uint64_t offset); /* 0 bits: a pointer */
void ir_store(const struct ir *ir, value pointer, value data);

ir_label ir_new_label(const struct ir *ir);
ir_label ir_here(const struct ir *ir);
void ir_go_on_at(const struct ir *ir, ir_label label);
void ir_jump(const struct ir *ir, ir_label to);
void ir_branch(const struct ir *ir, value condition, ir_label yes, ir_label no);
void ir_expect(const struct ir *ir, value condition, ir_label otherwise); /* and goes on where it holds */
value ir_phi(const struct ir *ir, value first, ir_label from);
void ir_add_incoming(value phi, value data, ir_label from);

#endif
