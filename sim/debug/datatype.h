/* datatype.h: the types of values, from the source or from PTX. Qualifiers and typedefs are left out. */
#ifndef SIM_DEBUG_DATATYPE_H
#define SIM_DEBUG_DATATYPE_H

#include <stdio.h>

#include "isa/arena.h"
#include "isa/types.h"

enum datatype_kind { DATA_VOID, DATA_NUMBER, DATA_POINTER, DATA_REFERENCE, DATA_ARRAY, DATA_RECORD };

/* Of a record; or an enumerator, whose value is its `offset`. */
struct member {
    const char *name; /* NULL for a base class or an anonymous record */
    const struct datatype *type;
    uint64_t offset;
    uint32_t first_bit, bit_count; /* of a bit-field */
};

struct datatype {
    enum datatype_kind kind;
    const char *name;
    uint64_t size;
    enum type scalar; /* how a number or a pointer is held */
    bool is_character;
    const struct datatype *target; /* of a pointer, a reference or an array */
    uint64_t count;                /* of an array's elements; 0 if unknown */
    enum space space;              /* in which a pointer's addresses count */
    LIST(struct member) members;
};

extern const struct datatype void_datatype, char_datatype, index_datatype;

/* Bits and packed pairs count as unsigned, and TYPE_pred is bool. */
const struct datatype *number_datatype(enum type type);
const struct datatype *integer_datatype(uint64_t bytes, bool is_signed);
const struct datatype *pointer_datatype(struct arena *arena, const struct datatype *target, enum space space);
const struct datatype *array_datatype(struct arena *arena, const struct datatype *element, uint64_t count);

/* As C writes it, such as "float (*)[4]". */
void datatype_print(FILE *out, const struct datatype *type);

#endif
