/* names.h: what a person calls a mangled C++ symbol. */
#ifndef ISA_NAMES_H
#define ISA_NAMES_H

/* Writes "ns::kernel" for "_ZN2ns6kernelIfEEvPT_", leaving out template and function parameters.
 * Any other symbol is copied. `name` needs room for twice the symbol's length, and a NUL. */
void plain_name(const char *symbol, char *name);

/* The "tile" of "_ZZ6kernelvE4tile", as a part of the symbol. Any other symbol is returned whole. */
const char *plain_variable_name(const char *symbol);

#endif
