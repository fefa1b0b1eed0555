#include "sim/jit/ir.h"

#include <string.h>

enum { MAX_CALL_ARGUMENTS = 4, EXPECTED_ODDS = 2000 };

static value_type repeated(value_type element, uint32_t count)
{
    return count ? llvm.VectorType(element, count) : element;
}

value_type ir_integers(const struct ir *ir, uint32_t bits, uint32_t count)
{
    return repeated(llvm.IntTypeInContext(ir->context, bits), count);
}

value_type ir_floats(const struct ir *ir, uint32_t bits, uint32_t count)
{
    return repeated((bits == 16   ? llvm.HalfTypeInContext
                     : bits == 32 ? llvm.FloatTypeInContext
                                  : llvm.DoubleTypeInContext)(ir->context),
                    count);
}

value_type ir_pointer_type(const struct ir *ir)
{
    return llvm.PointerTypeInContext(ir->context, 0);
}

uint32_t ir_count(value of)
{
    return llvm.GetTypeKind(llvm.TypeOf(of)) == LLVMVectorTypeKind ? llvm.GetVectorSize(llvm.TypeOf(of)) : 0;
}

static value_type element_type(value of)
{
    return ir_count(of) ? llvm.GetElementType(llvm.TypeOf(of)) : llvm.TypeOf(of);
}

uint32_t ir_bits(value of)
{
    switch (llvm.GetTypeKind(element_type(of))) {
    case LLVMHalfTypeKind: return 16;
    case LLVMFloatTypeKind: return 32;
    case LLVMDoubleTypeKind: return 64;
    default: return llvm.GetIntTypeWidth(element_type(of));
    }
}

value ir_number(const struct ir *ir, uint32_t bits, uint64_t number)
{
    return llvm.ConstInt(ir_integers(ir, bits, 0), number & low_bits(bits), false);
}

static value filled(value element, uint32_t count)
{
    value elements[MAX_VECTOR_ELEMENTS];
    for (uint32_t i = 0; i < count; i++)
        elements[i] = element;
    return count ? llvm.ConstVector(elements, count) : element;
}

value ir_like(value model, uint64_t number)
{
    return filled(llvm.ConstInt(element_type(model), number & low_bits(ir_bits(model)), false), ir_count(model));
}

value ir_real_like(value model, double number)
{
    return filled(llvm.ConstReal(element_type(model), number), ir_count(model));
}

value ir_numbers(const struct ir *ir, uint32_t bits, uint32_t count, const uint64_t *numbers)
{
    value elements[MAX_VECTOR_ELEMENTS];
    for (uint32_t i = 0; i < count; i++)
        elements[i] = ir_number(ir, bits, numbers[i]);
    return llvm.ConstVector(elements, count);
}

value ir_steps(const struct ir *ir, uint32_t bits, uint32_t count, uint64_t step)
{
    uint64_t numbers[MAX_VECTOR_ELEMENTS];
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = i * step;
    return ir_numbers(ir, bits, count, numbers);
}

value ir_address(const struct ir *ir, const void *address)
{
    return llvm.ConstIntToPtr(ir_number(ir, 64, (uintptr_t)address), ir_pointer_type(ir));
}

value ir_resize(const struct ir *ir, value a, uint32_t bits, bool is_signed)
{
    return llvm.BuildIntCast2(ir->builder, a, ir_integers(ir, bits, ir_count(a)), is_signed, "");
}

value ir_extend_low(const struct ir *ir, value a, uint32_t bits, bool is_signed)
{
    uint32_t spare = ir_bits(a) - bits;
    if (!spare)
        return a;
    return is_signed ? ir_ashr_by(ir, ir_shl_by(ir, a, spare), spare) : ir_and_by(ir, a, low_bits(bits));
}

value ir_as_float(const struct ir *ir, value bits)
{
    return ir_cast(ir, LLVMBitCast, bits, ir_floats(ir, ir_bits(bits), ir_count(bits)));
}

value ir_as_bits(const struct ir *ir, value real)
{
    return ir_cast(ir, LLVMBitCast, real, ir_integers(ir, ir_bits(real), ir_count(real)));
}

/* LLVM 19 gives vpternlog the wrong truth table when it folds a load and a mask into a choice of bits. */
value ir_fence_logic(const struct ir *ir, value bits)
{
    LLVMOpcode opcode = llvm.GetInstructionOpcode(bits);
    if (!ir->has_mask_registers || !ir_count(bits) || (opcode != LLVMOr && opcode != LLVMXor))
        return bits;
    return ir_as_bits(ir, ir_intrinsic(ir, "llvm.arithmetic.fence", ir_as_float(ir, bits), NULL, NULL));
}

value ir_shuffle(const struct ir *ir, value a, value b, value indexes)
{
    return llvm.BuildShuffleVector(ir->builder, a, b, indexes, "");
}

value ir_splat(const struct ir *ir, value scalar, uint32_t count)
{
    if (llvm.IsConstant(scalar))
        return filled(scalar, count);
    value empty = llvm.GetPoison(llvm.VectorType(llvm.TypeOf(scalar), count));
    value first = llvm.BuildInsertElement(ir->builder, empty, scalar, ir_number(ir, 32, 0), "");
    return ir_shuffle(ir, first, empty, ir_steps(ir, 32, count, 0));
}

value ir_element(const struct ir *ir, value vector, value index)
{
    return llvm.BuildExtractElement(ir->builder, vector, index, "");
}

value ir_pack_truths(const struct ir *ir, value truths)
{
    return ir_resize(ir, ir_cast(ir, LLVMBitCast, truths, ir_integers(ir, ir_count(truths), 0)), 32, false);
}

value ir_overloaded(const struct ir *ir, const char *name, value_type *types, uint32_t type_count, value *arguments,
                    uint32_t count)
{
    value function =
        llvm.GetIntrinsicDeclaration(ir->module, llvm.LookupIntrinsicID(name, strlen(name)), types, type_count);
    return llvm.BuildCall2(ir->builder, llvm.GlobalGetValueType(function), function, arguments, count, "");
}

value ir_intrinsic(const struct ir *ir, const char *name, value a, value b, value c)
{
    return ir_overloaded(ir, name, (value_type[]){llvm.TypeOf(a)}, 1, (value[]){a, b, c}, 1 + !!b + !!c);
}

value ir_first_bit(const struct ir *ir, value nonzero)
{
    return ir_intrinsic(ir, "llvm.cttz", nonzero, ir_number(ir, 1, true), NULL);
}

value ir_last_bit(const struct ir *ir, value nonzero)
{
    return ir_xor_by(ir, ir_intrinsic(ir, "llvm.ctlz", nonzero, ir_number(ir, 1, true), NULL), ir_bits(nonzero) - 1);
}

value ir_call(const struct ir *ir, const void *function, uint32_t result_bits, value *arguments, uint32_t count)
{
    value_type types[MAX_CALL_ARGUMENTS];
    for (uint32_t i = 0; i < count; i++)
        types[i] = llvm.TypeOf(arguments[i]);
    value_type signature = llvm.FunctionType(ir_integers(ir, result_bits, 0), types, count, false);
    return llvm.BuildCall2(ir->builder, signature, ir_address(ir, function), arguments, count, "");
}

value ir_at(const struct ir *ir, value pointer, value offset)
{
    return llvm.BuildGEP2(ir->builder, ir_integers(ir, 8, 0), pointer, &offset, 1, "");
}

value ir_at_byte(const struct ir *ir, value pointer, uint64_t offset)
{
    return offset ? ir_at(ir, pointer, ir_number(ir, 64, offset)) : pointer;
}

value ir_load(const struct ir *ir, value_type type, value pointer)
{
    value data = llvm.BuildLoad2(ir->builder, type, pointer, "");
    llvm.SetAlignment(data, 1);
    return data;
}

value ir_load_field(const struct ir *ir, uint32_t bits, value pointer, uint64_t offset)
{
    return ir_load(ir, bits ? ir_integers(ir, bits, 0) : ir_pointer_type(ir), ir_at_byte(ir, pointer, offset));
}

void ir_store(const struct ir *ir, value pointer, value data)
{
    llvm.SetAlignment(llvm.BuildStore(ir->builder, data, pointer), 1);
}

ir_label ir_new_label(const struct ir *ir)
{
    return llvm.AppendBasicBlockInContext(ir->context, ir->function, "");
}

ir_label ir_here(const struct ir *ir)
{
    return llvm.GetInsertBlock(ir->builder);
}

void ir_go_on_at(const struct ir *ir, ir_label label)
{
    llvm.PositionBuilderAtEnd(ir->builder, label);
}

void ir_jump(const struct ir *ir, ir_label to)
{
    llvm.BuildBr(ir->builder, to);
}

void ir_branch(const struct ir *ir, value condition, ir_label yes, ir_label no)
{
    llvm.BuildCondBr(ir->builder, condition, yes, no);
}

void ir_expect(const struct ir *ir, value condition, ir_label otherwise)
{
    static const char kind[] = "prof", tag[] = "branch_weights";
    ir_label next = ir_new_label(ir);
    LLVMMetadataRef weights[] = {llvm.MDStringInContext2(ir->context, tag, sizeof tag - 1),
                                 llvm.ValueAsMetadata(ir_number(ir, 32, EXPECTED_ODDS)),
                                 llvm.ValueAsMetadata(ir_number(ir, 32, 1))};
    llvm.SetMetadata(llvm.BuildCondBr(ir->builder, condition, next, otherwise),
                     llvm.GetMDKindIDInContext(ir->context, kind, sizeof kind - 1),
                     llvm.MetadataAsValue(ir->context, llvm.MDNodeInContext2(ir->context, weights, COUNT_OF(weights))));
    ir_go_on_at(ir, next);
}

value ir_phi(const struct ir *ir, value first, ir_label from)
{
    value phi = llvm.BuildPhi(ir->builder, llvm.TypeOf(first), "");
    ir_add_incoming(phi, first, from);
    return phi;
}

void ir_add_incoming(value phi, value data, ir_label from)
{
    llvm.AddIncoming(phi, &data, &from, 1);
}
