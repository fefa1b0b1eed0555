#include "isa/names.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

void plain_name(const char *symbol, char *name)
{
    char *end = name;
    const char *c = strncmp(symbol, "_Z", 2) ? "" : symbol + 2;
    bool nested = *c == 'N';
    for (c += nested, c += *c == 'L'; *c >= '1' && *c <= '9' && (nested || end == name); c += *c == 'L') {
        char *part;
        size_t length = strtoul(c, &part, 10);
        if (strnlen(part, length) < length)
            break;
        c = part + length;
        /* The compiler's own names for anonymous and file-local namespaces. */
        if (!strncmp(part, "_GLOBAL__N", strlen("_GLOBAL__N")) || !strncmp(part, "_INTERNAL_", strlen("_INTERNAL_")))
            continue;
        end = mempcpy(end == name ? end : stpcpy(end, "::"), part, length);
    }
    stpcpy(end, end == name ? symbol : "");
}

/* A mangled variable ends with the length of its own name, and that name. */
const char *plain_variable_name(const char *symbol)
{
    const char *end = symbol + strlen(symbol);
    for (const char *at = strncmp(symbol, "_Z", 2) ? end : symbol; at < end; at++) {
        char *name = NULL;
        if (*at >= '1' && *at <= '9' && strtoul(at, &name, 10) == (size_t)(end - name))
            return name;
    }
    return symbol;
}
