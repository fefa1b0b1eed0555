#include "isa/types.h"

const struct type_info type_info[TYPE_COUNT] = {
#define AS_ROW(name, class, bits, element) {#name, CLASS_##class, bits, TYPE_##element},
    TYPES(AS_ROW)
#undef AS_ROW
};

const char *const space_names[SPACE_COUNT] = {"generic", "global", "shared", "local", "const", "param"};
