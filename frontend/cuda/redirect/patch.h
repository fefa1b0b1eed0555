/* patch.h: finding the functions of a file that has just been loaded, and making them jump somewhere else. */
#ifndef FRONTEND_CUDA_REDIRECT_PATCH_H
#define FRONTEND_CUDA_REDIRECT_PATCH_H

#include <gelf.h>
#include <stdbool.h>

/* With all its symbols, or only the dynamic ones if it is stripped. */
struct loaded_file {
    const char *name; /* for messages */
    uintptr_t base;
    Elf *elf;
    Elf_Data *symbols;
    size_t symbol_count, names_section;
};

struct file_function {
    const char *name;
    uint8_t *code; /* NULL for none */
    size_t size;
};

struct loaded_file file_describe(Elf *elf, const char *name, uintptr_t base);

/* There is none if that symbol is not a function that the file defines. */
struct file_function function_at(const struct loaded_file *file, size_t index);
struct file_function function_named(const struct loaded_file *file, const char *name);

/* Returns why it could not be done, or NULL. */
const char *function_divert(struct file_function function, void *target);

/* runtime.c and compilers.c. Each leaves alone a file that is not its kind. */
void replace_runtime(const struct loaded_file *file);
void make_compiler_give_ptx(const struct loaded_file *file);

#endif
