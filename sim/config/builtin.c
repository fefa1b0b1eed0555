#include "sim/config/builtin.h"

#include <string.h>
#include <strings.h>

struct document *builtin_parse(const struct builtin_config *builtin, struct diag *diag)
{
    const char *text = (const char *)builtin->text;
    return document_parse(builtin->name, text, strlen(text), diag);
}

const struct node *builtin_aliases(const struct document *document)
{
    static const struct node none = {.kind = NODE_LIST};
    const struct node *aliases = node_find(document_root(document), "aliases");
    return aliases ? aliases : &none;
}

static bool find_alias(const char *name, const struct builtin_config **found, struct diag *diag)
{
    for (const struct builtin_config *builtin = builtin_configs; builtin->name && !*found; builtin++) {
        struct document *document = builtin_parse(builtin, diag);
        if (!document)
            return false;
        const struct node *aliases = builtin_aliases(document);
        for (size_t i = 0; i < aliases->count; i++)
            if (strcasecmp(aliases->items[i]->text, name) == 0)
                *found = builtin;
        document_free(document);
    }
    return true;
}

bool builtin_find(const char *name, const struct builtin_config **found, struct diag *diag)
{
    *found = NULL;
    for (const struct builtin_config *builtin = builtin_configs; builtin->name; builtin++)
        if (strcasecmp(builtin->name, name) == 0)
            *found = builtin;
    return find_alias(name, found, diag);
}

void builtin_append_names(struct diag *diag)
{
    for (const struct builtin_config *builtin = builtin_configs; builtin->name; builtin++) {
        diag_append(diag, "%s%s", builtin == builtin_configs ? "" : ", ", builtin->name);
        struct diag ignored;
        struct document *document = builtin_parse(builtin, &ignored);
        const struct node *aliases = document ? builtin_aliases(document) : NULL;
        for (size_t i = 0; aliases && i < aliases->count; i++)
            diag_append(diag, " (%s)", aliases->items[i]->text);
        document_free(document);
    }
}
