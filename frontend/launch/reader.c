#include "frontend/launch/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "isa/bits.h"
#include "sim/config/nearest.h"
#include "sim/file.h"

#define ERROR_WORD "error: "

enum { SHORT_TEXT_SIZE = 64 };

bool fail_at_node(struct diag *diag, const struct node *node, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    diag_vfail_at(diag, DIAG_BAD_INPUT, node->at, format, args);
    va_end(args);
    return false;
}

bool blame_node(struct diag *diag, const struct node *node)
{
    const struct diag cause = *diag;
    const char *word = strstr(cause.message, ERROR_WORD);
    if (!word)
        return false;
    return diag_fail_at(diag, cause.kind, node->at, "%.*s%s", (int)(word - cause.message), cause.message,
                        word + strlen(ERROR_WORD));
}

bool node_is_blank(const struct node *node)
{
    return node->kind == NODE_SCALAR && !*node->text;
}

size_t node_item_count(const struct node *node)
{
    return node->kind == NODE_LIST ? node->count : !node_is_blank(node);
}

const struct node *node_item(const struct node *node, size_t index)
{
    return node->kind == NODE_LIST ? node->items[index] : node;
}

static bool check_key(const struct node *key, const char *what, const char *const *keys, struct diag *diag)
{
    size_t count = 0;
    for (; keys[count]; count++)
        if (strcasecmp(key->text, keys[count]) == 0)
            return true;
    fail_at_node(diag, key, "%s has no key '%s'; did you mean '%s'? Its keys are", what, key->text,
                 nearest_word(key->text, keys, count));
    for (size_t i = 0; i < count; i++)
        diag_append(diag, "%s %s", i ? "," : "", keys[i]);
    return false;
}

bool read_map(const struct node *node, const char *what, const char *const *keys, struct diag *diag)
{
    if (node->kind != NODE_MAP)
        return fail_at_node(diag, node, "%s must be a map of keys and values, such as '%s: ...'", what, keys[0]);
    for (size_t i = 0; i < node->count; i++)
        if (!check_key(node->keys[i], what, keys, diag))
            return false;
    return true;
}

bool read_text(const struct node *node, const char *what, const char **text, struct diag *diag)
{
    *text = node->kind == NODE_SCALAR ? node->text : "";
    if (node->kind != NODE_SCALAR)
        return fail_at_node(diag, node, "%s must be a single value, not a list or a map", what);
    return **text || fail_at_node(diag, node, "%s needs a value", what);
}

bool read_flag(const struct node *node, const char *what, bool *flag, struct diag *diag)
{
    const char *text = NULL;
    if (!read_text(node, what, &text, diag))
        return false;
    *flag = strcasecmp(text, "true") == 0 || strcasecmp(text, "yes") == 0;
    return *flag || strcasecmp(text, "false") == 0 || strcasecmp(text, "no") == 0 ||
           fail_at_node(diag, node, "%s must be true or false, not '%s'", what, text);
}

bool read_type(const struct node *node, enum type *type, struct diag *diag)
{
    const char *text = NULL;
    if (!read_text(node, "a type", &text, diag))
        return false;
    *type = element_type_named(text);
    return *type != TYPE_none ||
           fail_at_node(diag, node, "'%s' is not a type; the types are " ELEMENT_TYPE_NAMES, text);
}

bool read_element(const struct node *node, enum type type, number *value, struct diag *diag)
{
    const char *text = NULL;
    if (!read_text(node, "a number", &text, diag))
        return false;
    if (!number_parse(text, type, value))
        return fail_at_node(diag, node, "'%s' is not a number", text);
    return element_holds(type, *value) ||
           fail_at_node(diag, node, "%s does not fit %s, which holds %snumbers from %s to %s", text,
                        type_info[type].name, type_is_float(type) ? "" : "whole ",
                        element_format(type, element_least(type)).text,
                        element_format(type, element_greatest(type)).text);
}

bool read_count(const struct node *node, const char *what, uint64_t least, uint64_t greatest, uint64_t *count,
                struct diag *diag)
{
    const char *text = NULL;
    number value = 0;
    if (!read_text(node, what, &text, diag))
        return false;
    if (!number_parse(text, TYPE_u64, &value) || !element_holds(TYPE_u64, value) || value < least || value > greatest)
        return fail_at_node(diag, node, "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", what,
                            least, greatest, text);
    *count = (uint64_t)value;
    return true;
}

/* A node for part of a scalar's text, without the spaces around it. `room` has SHORT_TEXT_SIZE bytes. */
static struct node part_of(const struct node *node, const char *start, size_t length, char *room)
{
    for (; length && *start == ' '; length--)
        start++;
    while (length && start[length - 1] == ' ')
        length--;
    if (length < SHORT_TEXT_SIZE)
        snprintf(room, SHORT_TEXT_SIZE, "%.*s", (int)length, start);
    return (struct node){.kind = NODE_SCALAR, .at = node->at, .text = length < SHORT_TEXT_SIZE ? room : node->text};
}

bool read_bytes(const struct node *node, const char *what, uint32_t *bytes, struct diag *diag)
{
    static const struct {
        const char *name;
        uint32_t bytes;
    } units[] = {{"KiB", 1 << 10}, {"MiB", 1 << 20}, {"B", 1}, {"", 1}};
    const char *text = NULL;
    if (!read_text(node, what, &text, diag))
        return false;
    size_t digits = strspn(text, "0123456789._ ");
    char room[SHORT_TEXT_SIZE];
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        number amount = 0;
        if (strcasecmp(text + digits, units[i].name) == 0 &&
            number_parse(part_of(node, text, digits, room).text, TYPE_u32, &amount) &&
            element_holds(TYPE_u32, amount * units[i].bytes)) {
            *bytes = (uint32_t)(amount * units[i].bytes);
            return true;
        }
    }
    return fail_at_node(diag, node, "%s must be a size below 4 GiB, such as 1024 or 16KiB, not '%s'", what, text);
}

bool read_dim3(const struct node *node, const char *what, struct dim3 *size, struct diag *diag)
{
    uint64_t sizes[3] = {1, 1, 1};
    size_t count = 0;
    bool is_list = node->kind == NODE_LIST;
    const char *rest = NULL;
    if (!is_list && !read_text(node, what, &rest, diag))
        return false;
    /* In a file, 1,024 is as likely to be one number as two. */
    if (!is_list && node->at.line && strchr(rest, ','))
        return fail_at_node(diag, node, "write %s as a list, [%s], or as one number without commas", what, rest);
    for (; is_list ? count < node->count : rest != NULL; count++) {
        if (count == COUNT_OF(sizes))
            return fail_at_node(diag, node, "%s has at most three sizes: x, y and z", what);
        char room[SHORT_TEXT_SIZE];
        size_t length = is_list ? 0 : strcspn(rest, strncasecmp(rest, "0x", 2) == 0 ? "," : ",xX");
        struct node item = is_list ? *node->items[count] : part_of(node, rest, length, room);
        if (!read_count(&item, what, 1, INT32_MAX, &sizes[count], diag))
            return false;
        rest = !is_list && rest[length] ? rest + length + 1 : NULL;
    }
    *size = (struct dim3){(uint32_t)sizes[0], (uint32_t)sizes[1], (uint32_t)sizes[2]};
    return count || fail_at_node(diag, node, "%s needs one to three sizes, such as [256] or [16, 16]", what);
}

bool read_path(const struct reader *reader, const struct node *node, const char *what, const char **path)
{
    const char *text = NULL;
    if (!read_text(node, what, &text, reader->diag))
        return false;
    const char *slash = strrchr(reader->base, '/');
    int directory_length = slash && text[0] != '/' ? (int)(slash + 1 - reader->base) : 0;
    *path = pool_print(reader->pool, reader->diag, "%.*s%s", directory_length, reader->base, text);
    return *path != NULL;
}

bool path_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool path_check_writable(const char *path, struct diag *diag)
{
    struct stat status;
    /* Opening would empty the target of a link, and would end the reader of a pipe. */
    if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode) && lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return access(path, W_OK) == 0 || diag_fail_at(diag, DIAG_BAD_INPUT, (struct location){.file = path},
                                                       "cannot write this file: %s", strerror(errno));
    struct output_file file;
    if (!output_open(&file, path, diag))
        return false;
    output_discard(&file);
    return true;
}
