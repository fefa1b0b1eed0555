/* What may follow in a command's arguments. */
#include <ctype.h>
#include <string.h>

#include "sim/debug/session.h"

void offer(struct completer *c, const char *name)
{
    struct text key = {name, strlen(name)};
    if (strncmp(name, c->word, strlen(c->word)) != 0 || table_find(&c->offered, key, 0))
        return;
    table_put(&c->d->scratch, &c->offered, key, 0, 0);
    fprintf(c->d->out, "%.*s%s\n", (int)(c->word - c->line), c->line, name);
}

void offer_locations(struct completer *c)
{
    const struct symbols *symbols = c->d->launch->symbols;
    const struct module *module = symbols->program->module;
    for (uint32_t f = 0; f < module->functions.count; f++)
        if (module->functions.items[f]->is_defined)
            offer(c, function_name(&c->d->scratch, module->functions.items[f]->name));
    for (uint32_t pc = 0; pc < symbols->program->size; pc++)
        if (symbols->points[pc].scope->function->outer)
            offer(c, symbols->points[pc].scope->function->name);
    for (uint32_t i = 0; i < module->files.count; i++)
        offer(c, base_name(module->files.items[i].path));
}

static void offer_variables(struct completer *c, const struct source_scope *scope)
{
    for (uint32_t i = 0; i < scope->variables.count; i++)
        offer(c, scope->variables.items[i]->name);
}

static bool is_name_part(char c)
{
    return isalnum((unsigned char)c) || strchr("_$%", c);
}

/* Of the expression that stands before the dot or arrow at `end`. */
static void offer_members(struct completer *c, const struct viewpoint *view, const char *arguments, const char *end)
{
    const char *start = end;
    for (int32_t depth = 0; start > arguments; start--) {
        depth += (strchr(")]", start[-1]) != NULL) - (strchr("([", start[-1]) != NULL);
        if (depth < 0 || (!depth && !is_name_part(start[-1]) && !strchr("([.->", start[-1])))
            break;
    }
    const char *text = arena_text(view->arena, start, (size_t)(end - start));
    const struct datatype *type = expression_evaluate(view, expression_parse_all(view->arena, text)).type;
    type = type->target ? type->target : type;
    for (uint32_t i = 0; type->kind == DATA_RECORD && i < type->members.count; i++)
        if (type->members.items[i].name)
            offer(c, type->members.items[i].name);
}

void offer_names(struct completer *c)
{
    static const char *const builtins[] = {"threadIdx", "blockIdx", "blockDim", "gridDim",
                                           "warpSize",  "$lane",    "$warp"};
    struct viewpoint view = focus_view(c->d);
    const struct symbols *symbols = c->d->launch->symbols;
    const char *arguments = c->word;
    for (c->word += strlen(c->word); c->word > arguments && is_name_part(c->word[-1]);)
        c->word--;
    if (c->word[-1] == '.' || (c->word[-1] == '>' && c->word[-2] == '-')) {
        offer_members(c, &view, arguments, c->word - (c->word[-1] == '.' ? 1 : 2));
        return;
    }
    for (const struct source_scope *scope = view.level.scope; scope; scope = scope->name ? NULL : scope->outer)
        offer_variables(c, scope);
    offer_variables(c, &symbols->globals);
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        offer(c, builtins[i]);
    for (size_t i = 0; i < view.grid->memory->count; i++)
        if (view.grid->memory->allocations[i]->name)
            offer(c, view.grid->memory->allocations[i]->name);
    const struct function *function =
        view.level.frame ? symbols->program->routines.items[view.level.frame->routine].function : NULL;
    for (uint32_t r = 0; function && *c->word && r < function->registers.count; r++)
        offer(c, function->registers.items[r].name);
}
