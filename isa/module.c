#include "isa/module.h"

#include <stdlib.h>
#include <string.h>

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

uint32_t instruction_level(const struct instruction *instruction)
{
    enum { HALF_ARITHMETIC = 53, DOUBLE_ATOMICS = 60, BFLOAT = 80 };
    enum type element = type_info[instruction->type].element;
    uint32_t level = op_info[instruction->op].first_level, by_type = 0;
    if (element == TYPE_bf16 || instruction->second_type == TYPE_bf16)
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
