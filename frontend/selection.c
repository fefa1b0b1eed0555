#include "frontend/selection.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "sim/trace/recorder.h"

/* Copies the first item without the spaces around it, and returns what follows its comma, or NULL. A comma between a
 * template's arguments is part of the name. */
static const char *take_item(const char *list, struct selection *item)
{
    size_t length = 0;
    list += strspn(list, " ");
    for (int32_t depth = 0; list[length] && (list[length] != ',' || depth > 0); length++)
        depth += (list[length] == '<') - (list[length] == '>');
    const char *rest = list[length] ? list + length + 1 : NULL;
    while (length && list[length - 1] == ' ')
        length--;
    snprintf(item->text, sizeof item->text, "%.*s", (int)length, list);
    return rest;
}

/* No kernel's name starts like this. */
static bool is_range(const char *item)
{
    return isdigit((unsigned char)*item) || *item == '-';
}

static const char *read_number(const char *text, uint64_t *number)
{
    char *end = (char *)text;
    if (isdigit((unsigned char)*text))
        *number = strtoull(text, &end, 10);
    return end;
}

static bool read_range(const char *item, struct range *range)
{
    *range = (struct range){0, UINT64_MAX};
    errno = 0;
    const char *end = read_number(item, &range->first);
    if (*end == '-')
        end = read_number(end + 1, &range->last);
    else
        range->last = range->first;
    return !*end && !errno && range->first && range->first <= range->last;
}

bool selection_add(struct selection *selection, const char *list, struct diag *diag)
{
    size_t used = strlen(selection->text), room = sizeof selection->text - used;
    if ((size_t)snprintf(selection->text + used, room, "%s%s", used ? "," : "", list) >= room)
        return diag_fail(diag, DIAG_BAD_INPUT, "--timed-kernels takes at most %zu characters; shorten names with *",
                         sizeof selection->text - 1);
    for (struct selection item; list;) {
        list = take_item(list, &item);
        if (!*item.text || (is_range(item.text) && !read_range(item.text, &(struct range){0})))
            return diag_fail(diag, DIAG_BAD_INPUT,
                             "--timed-kernels takes kernels' names, such as 'gemm*', and launches counted from 1, such "
                             "as 2, 2-5 or 2-, with commas between; not '%s'",
                             item.text);
    }
    return true;
}

/* A template's name stands for all its instances. */
static bool names_kernel(const char *pattern, const struct kernel_info *kernel)
{
    struct selection stem;
    snprintf(stem.text, sizeof stem.text, "%.*s", (int)strcspn(kernel->name, "<"), kernel->name);
    return fnmatch(pattern, kernel->name, 0) == 0 || fnmatch(pattern, stem.text, 0) == 0 ||
           fnmatch(pattern, kernel->symbol, 0) == 0;
}

bool selection_has(const struct selection *selection, uint64_t number, const struct kernel_info *kernel)
{
    bool has = !*selection->text;
    for (const char *list = selection->text; list && !has;) {
        struct selection item;
        struct range range;
        list = take_item(list, &item);
        has = is_range(item.text) ? read_range(item.text, &range) && range_has(range, number)
                                  : names_kernel(item.text, kernel);
    }
    return has;
}
