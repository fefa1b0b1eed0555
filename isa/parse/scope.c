/* What a name means in the braces where it is used. A scope of depth 0 is a whole unit. */
#include <stdlib.h>

#include "isa/bits.h"
#include "isa/parse/parser.h"

/* %r<10> and a register called %r may both exist, so ranges have their own tags. */
static uint32_t tag_for(uint32_t scope, bool range)
{
    return 2 * scope + range;
}

void scope_start_unit(struct parser *p)
{
    (void)LIST_ADD(p->arena, p->scopes);
    p->scope = p->unit_scope = p->scopes.count - 1;
}

void scope_open(struct parser *p)
{
    uint32_t depth = p->scopes.items[p->scope].depth + 1;
    if (depth > MAX_NESTING)
        parse_fail(p, p->token.at, "braces nest more than %d deep", MAX_NESTING);
    *LIST_ADD(p->arena, p->scopes) = (struct scope){p->scope, depth, p->frame_top};
    p->scope = p->scopes.count - 1;
}

void scope_close(struct parser *p)
{
    p->frame_top = max_u64(p->scopes.items[p->scope].frame_top, p->frame_floor);
    p->scope = p->scopes.items[p->scope].parent;
}

static const struct binding *put(struct parser *p, uint32_t scope, struct text name, struct binding binding)
{
    *LIST_ADD(p->arena, p->bindings) = binding;
    table_put(p->arena, &p->names, name, tag_for(scope, binding.kind == BOUND_REGISTER_RANGE), p->bindings.count - 1);
    return &p->bindings.items[p->bindings.count - 1];
}

static const struct binding *get(const struct parser *p, uint32_t scope, struct text name, bool range)
{
    const uint32_t *index = table_find(&p->names, name, tag_for(scope, range));
    return index ? &p->bindings.items[*index] : NULL;
}

void bind_name(struct parser *p, struct token name, struct binding binding)
{
    if (get(p, p->scope, name.text, binding.kind == BOUND_REGISTER_RANGE))
        parse_fail(p, name.at, "'%.*s' is declared twice; rename one of them", TEXT_ARGS(name.text));
    put(p, p->scope, name.text, binding);
    if (p->linkage && p->scope == p->unit_scope)
        table_put(p->arena, &p->exports, name.text, 0, p->bindings.count - 1);
}

const struct binding *find_here(const struct parser *p, struct text name)
{
    return get(p, p->scope, name, false);
}

const struct binding *find_earlier(struct parser *p, struct text name)
{
    const struct binding *here = find_here(p, name);
    bool may_link = p->linkage && p->scope == p->unit_scope && p->bindings.items;
    const uint32_t *exported = may_link ? table_find(&p->exports, name, 0) : NULL;
    return here || !exported ? here : put(p, p->scope, name, p->bindings.items[*exported]);
}

uint32_t add_register(struct parser *p, struct text name, enum type type)
{
    *LIST_ADD(p->arena, p->function->registers) = (struct reg){arena_text(p->arena, name.start, name.length), type};
    return p->function->registers.count - 1;
}

static const struct binding *find_in_range(struct parser *p, uint32_t scope, struct text name)
{
    enum { MAX_DIGITS = 9 };
    for (size_t digits = 1; digits < name.length && digits <= MAX_DIGITS; digits++) {
        struct text prefix = {name.start, name.length - digits};
        char first = name.start[prefix.length];
        if (first < '0' || first > '9')
            break;
        const struct binding *range = get(p, scope, prefix, true);
        if (!range || (first == '0' && digits > 1) || strtoul(name.start + prefix.length, NULL, 10) >= range->count)
            continue;
        struct binding member = {BOUND_REGISTER, p->function->registers.count, 0, range->elements, range->type};
        for (uint32_t i = 0; i < member.elements; i++)
            add_register(p, name, member.type);
        return put(p, scope, name, member);
    }
    return NULL;
}

const struct binding *find_from(struct parser *p, uint32_t scope, struct text name)
{
    for (;; scope = p->scopes.items[scope].parent) {
        const struct binding *binding = get(p, scope, name, false);
        if (!binding && scope != p->unit_scope)
            binding = find_in_range(p, scope, name);
        if (binding || scope == p->unit_scope)
            return binding;
    }
}

uint32_t use_label(struct parser *p, struct token name)
{
    *LIST_ADD(p->arena, p->label_uses) = (struct label_use){name, p->scope};
    return p->label_uses.count - 1;
}

/* Until now a label operand has held the number of its use, since labels may come later than their branches. */
void resolve_labels(struct parser *p)
{
    for (uint32_t i = 0; i < p->function->code.count; i++) {
        struct instruction *instruction = &p->function->code.items[i];
        for (uint32_t j = 0; j < instruction->operand_count; j++) {
            struct operand *operand = &instruction->operands[j];
            if (operand->kind != OPERAND_LABEL)
                continue;
            const struct label_use *use = &p->label_uses.items[operand->index];
            const struct binding *label = find_from(p, use->scope, use->name.text);
            if (!label || label->kind != BOUND_LABEL)
                parse_fail(p, use->name.at, "label '%.*s' is not defined in this function", TEXT_ARGS(use->name.text));
            operand->index = label->index;
        }
    }
    p->label_uses.count = 0;
}
