/* expression.h: C expressions without side effects, with gdb's ARRAY@COUNT, %registers, and @SPACE before an address.
 * Names mean nothing until evaluation, so one expression serves any thread of any launch. */
#ifndef SIM_DEBUG_EXPRESSION_H
#define SIM_DEBUG_EXPRESSION_H

#include "sim/debug/value.h"

enum expression_kind {
    EXPRESSION_LITERAL,
    EXPRESSION_NAME,
    EXPRESSION_MEMBER,
    EXPRESSION_UNARY,
    EXPRESSION_BINARY,
    EXPRESSION_CHOICE,
    EXPRESSION_CAST,
    EXPRESSION_IN_SPACE,
};

/* An operator is its one or two characters. */
#define OPERATOR(first, second) ((first) | (second) << 8)

struct expression {
    enum expression_kind kind;
    uint32_t operation;
    const char *name;            /* also of a member, or of the source's type in a cast */
    const struct datatype *type; /* of a literal, or C's own in a cast */
    uint64_t number;             /* a literal's bits, or a cast's stars */
    enum space space;
    const struct expression *operands[3];
};

/* Takes as much as makes an expression, and the blanks after it. Fails through the arena. */
const struct expression *expression_parse(struct arena *arena, const char **text);
const struct expression *expression_parse_all(struct arena *arena, const char *text);

struct value expression_evaluate(const struct viewpoint *view, const struct expression *expression);
bool expression_holds(const struct viewpoint *view, const struct expression *expression);

#endif
