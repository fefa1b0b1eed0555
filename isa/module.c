#include "isa/module.h"

#include <stdlib.h>
#include <string.h>

#include "isa/matrix.h"

void module_free(struct module *module)
{
    if (module)
        arena_free(&module->arena);
    free(module);
}

const char *module_source_path(const struct module *module, uint32_t number)
{
    for (uint32_t i = 0; i < module->files.count; i++)
        if (module->files.items[i].number == number)
            return module->files.items[i].path;
    return NULL;
}

static const char *atomic_flaw(const struct instruction *form)
{
    enum modifier operation = modifier_of(form, GROUP_OPERATION);
    bool is_half_vector = form->elements > 1 && type_bits(type_info[form->type].element) == 16;
    if (form->type == TYPE_b128 && operation != MOD_cas && operation != MOD_exch)
        return ".b128 needs .cas or .exch";
    if (form->elements > 1 && form->type == TYPE_f64)
        return "a vector needs .f32 or a half-precision type";
    if (type_is_float(form->type) && operation != MOD_add && !is_half_vector)
        return "of floats, only half-precision vectors have .min and .max";
    return NULL;
}

const char *instruction_flaw(const struct instruction *form)
{
    enum modifier mode = modifier_of(form, GROUP_MODE), rounding = modifier_of(form, GROUP_ROUNDING);
    enum type compared = form->op == OP_set ? form->second_type : form->type;
    bool compares = form->op == OP_set || form->op == OP_setp;
    enum type element = type_info[form->type].element;
    bool is_half = type_bits(element) == 16;
    bool to_integral = rounding >= MOD_rni && rounding <= MOD_rpi;
    if (mode == MOD_wide && type_bits(form->type) == 64)
        return ".wide needs a 16- or 32-bit type";
    if (compares && !type_is_float(compared) && mode >= MOD_equ)
        return "that comparison is for floats";
    if (compares && type_is_float(compared) && mode >= MOD_lo && mode <= MOD_hs)
        return "that comparison is for unsigned integers";
    if (kind_of(form) == KIND_FLOAT && is_half && rounding > MOD_rn && (form->op != OP_fma || element != TYPE_bf16))
        return "half-precision arithmetic rounds only with .rn";
    if (mode == MOD_oob && !is_half)
        return ".oob needs a half-precision type";
    if (kind_of(form) == KIND_ATOMIC && atomic_flaw(form))
        return atomic_flaw(form);
    if (accesses_memory(form) && access_bytes(form) > 16)
        return "a vector may have at most 16 bytes";
    if (form->op == OP_cvt_float && to_integral && form->type != form->second_type)
        return "rounding to an integral value needs two equal types";
    if (form->op == OP_cvt_float && !rounding && type_bits(form->type) < type_bits(form->second_type))
        return "a narrowing conversion needs .rn, .rz, .rm or .rp";
    if ((form->op == OP_add || form->op == OP_sub || form->op == OP_mad) && modifier_of(form, GROUP_LIMIT) &&
        form->type != TYPE_s32)
        return ".sat needs .s32";
    return NULL;
}

uint32_t instruction_level(const struct instruction *instruction)
{
    enum { HALF_ARITHMETIC = 53, DOUBLE_ATOMICS = 60, BFLOAT = 80, VECTOR_ATOMICS = 90 };
    enum type element = type_info[instruction->type].element;
    uint32_t level = op_info[instruction->op].first_level, by_type = 0;
    if (is_product(instruction))
        by_type = matrix_product_level(instruction->matrix, instruction->op);
    else if (kind_of(instruction) == KIND_ATOMIC && instruction->elements > 1)
        by_type = VECTOR_ATOMICS;
    else if (element == TYPE_bf16 || instruction->second_type == TYPE_bf16)
        by_type = BFLOAT;
    else if (element == TYPE_f16 && kind_of(instruction) != KIND_CONVERT)
        by_type = HALF_ARITHMETIC;
    else if (element == TYPE_f64 && kind_of(instruction) == KIND_ATOMIC)
        by_type = DOUBLE_ATOMICS;
    return by_type > level ? by_type : level;
}

struct text instruction_mnemonic(const struct instruction *instruction)
{
    static const char blanks[] = " \t\r\n";
    const char *start = instruction->text.start;
    if (is_guarded(instruction)) {
        start += strspn(start, "@! \t");
        start += strcspn(start, blanks);
        start += strspn(start, blanks);
    }
    return (struct text){start, strcspn(start, " \t\r\n;{[(%")};
}

void instruction_one_line(const struct instruction *instruction, char *line, size_t size)
{
    const char *text = instruction->text.start;
    size_t used = 0;
    for (size_t i = 0; i < instruction->text.length && used + 1 < size; i++)
        if (text[i] > ' ' || text[i - 1] > ' ')
            line[used++] = text[i] > ' ' ? text[i] : ' ';
    line[used] = '\0';
}
