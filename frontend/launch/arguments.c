#include "frontend/launch/arguments.h"

#include <inttypes.h>
#include <string.h>

#include "isa/bits.h"

enum { ADDRESS_BYTES = 8 };

/* One scalar, ready to copy. */
struct word {
    uint64_t bits;
    uint32_t size;
};

static bool is_number(const struct node *node)
{
    number unused = 0;
    return node->kind == NODE_SCALAR && number_parse(node->text, TYPE_none, &unused);
}

static bool fail_unknown_buffer(const struct argument_scope *scope, const struct node *node, struct diag *diag)
{
    fail_at_node(diag, node, "'%s' is neither a number nor a buffer; ", node->text);
    if (!scope->buffer_count)
        diag_append(diag, "none is declared, with 'buffers' or --buffer");
    for (size_t i = 0; i < scope->buffer_count; i++)
        diag_append(diag, "%s%s", i ? ", " : "the buffers are ", scope->buffers[i].buffer->name);
    return false;
}

/* NAME, or NAME+OFFSET with the offset in elements. */
static bool read_address(const struct argument_scope *scope, const struct node *node, struct word *word,
                         struct diag *diag)
{
    const char *text = NULL;
    if (!read_text(node, "an argument", &text, diag))
        return false;
    size_t length = strcspn(text, "+ ");
    const char *rest = text + length + strspn(text + length, " ");
    for (size_t i = 0; i < scope->buffer_count && (!*rest || *rest == '+'); i++) {
        const struct contents *target = &scope->buffers[i];
        if (strlen(target->buffer->name) != length || strncmp(target->buffer->name, text, length) != 0)
            continue;
        uint64_t offset = 0;
        const struct node offset_node = {.kind = NODE_SCALAR, .at = node->at, .text = rest + (*rest != '\0')};
        if (*rest && !read_count(&offset_node, "the offset, in elements,", 0, target->count, &offset, diag))
            return false;
        *word = (struct word){target->address + offset * type_bytes(target->buffer->type), ADDRESS_BYTES};
        return true;
    }
    return fail_unknown_buffer(scope, node, diag);
}

static bool read_word(const struct node *node, enum type type, struct word *word, struct diag *diag)
{
    number value = 0;
    if (!read_element(node, type, &value, diag))
        return false;
    *word = (struct word){.size = type_bytes(type)};
    element_store(type, &word->bits, 0, value);
    return true;
}

/* {f64: 1.5}, a buffer, or a number that is an int or a float as it would be in C. */
static bool read_field(const struct argument_scope *scope, const struct node *node, struct word *word,
                       struct diag *diag)
{
    if (node->kind == NODE_MAP) {
        enum type type = TYPE_none;
        if (node->count != 1)
            return fail_at_node(diag, node, "a typed value has one key, as in {f64: 1.5}");
        return read_type(node->keys[0], &type, diag) && read_word(node->items[0], type, word, diag);
    }
    if (!is_number(node))
        return read_address(scope, node, word, diag);
    return read_word(node, number_written_as_float(node->text) ? TYPE_f32 : TYPE_s32, word, diag);
}

/* Each field is aligned to its own size, as a C compiler lays it out. */
static bool pack_structure(const struct argument_scope *scope, const struct node *list, uint32_t size, uint8_t *bytes,
                           struct diag *diag)
{
    uint64_t end = 0, alignment = 1;
    for (size_t i = 0; i < node_item_count(list); i++) {
        struct word word = {.size = 1};
        if (!read_field(scope, node_item(list, i), &word, diag))
            return false;
        end = round_up(end, word.size) + word.size;
        alignment = max_u64(alignment, word.size);
        if (end <= size)
            memcpy(bytes + end - word.size, &word.bits, word.size);
    }
    return round_up(end, alignment) == size ||
           fail_at_node(diag, list,
                        "these fields make a structure of %" PRIu64 " bytes, but the parameter has %u; list every "
                        "field, and write those that are not int, float or a pointer as {f64: 1.5}",
                        round_up(end, alignment), size);
}

/* Compilers declare int parameters as .u32, so the number's own sign decides between signed and unsigned. */
static enum type scalar_type(const struct kernel_param *param, const char *text)
{
    bool untyped = type_info[param->type].class == CLASS_BITS;
    if (param->used_as_float || type_is_float(param->type) || (untyped && number_written_as_float(text))) {
        bool is_ieee = untyped || !type_is_float(param->type) || element_type_named(type_info[param->type].name);
        return is_ieee ? element_type_of(CLASS_FLOAT, param->size) : TYPE_none;
    }
    return element_type_of(type_is_signed(param->type) || text[0] == '-' ? CLASS_SIGNED : CLASS_UNSIGNED, param->size);
}

static bool read_scalar(const struct argument_scope *scope, const struct kernel_param *param, const struct node *node,
                        struct word *word, struct diag *diag)
{
    if (!is_number(node))
        return read_field(scope, node, word, diag) &&
               (node->kind == NODE_MAP || !type_is_float(param->type) ||
                fail_at_node(diag, node, "the buffer '%s' cannot be passed as a float", node->text));
    enum type type = scalar_type(param, node->text);
    if (type == TYPE_none)
        return fail_at_node(diag, node, "this number needs a type, as in {u16: %s}", node->text);
    return read_word(node, type, word, diag);
}

/* {local: BYTES}, for a __local pointer of OpenCL C. */
static bool pack_local(struct launch *launch, const struct kernel_param *param, const struct node *size, uint8_t *bytes,
                       struct diag *diag)
{
    uint64_t count = 0;
    if (param->is_array || param->size != ADDRESS_BYTES)
        return fail_at_node(diag, size, "local memory is passed as a pointer, which this parameter is not");
    if (!read_count(size, "the size of local memory, in bytes,", 1, UINT32_MAX, &count, diag))
        return false;
    launch_add_shared(launch, count, bytes);
    return true;
}

static bool pack_argument(const struct argument_scope *scope, const struct kernel_param *param, const struct node *node,
                          uint8_t *bytes, struct diag *diag)
{
    if (node->kind == NODE_MAP && node->count == 1 && node_find(node, "local"))
        return pack_local(scope->launch, param, node->items[0], bytes, diag);
    if (param->is_array)
        return pack_structure(scope, node, param->size, bytes, diag);
    if (node->kind == NODE_LIST)
        return fail_at_node(diag, node, "a list stands for a structure, but this parameter is a single value");
    struct word word = {0};
    if (!read_scalar(scope, param, node, &word, diag))
        return false;
    if (word.size != param->size)
        return fail_at_node(diag, node, "this %s has %u bytes, but the parameter has %u; check the arguments' order",
                            node->kind == NODE_MAP ? "value" : "buffer's address", word.size, param->size);
    memcpy(bytes, &word.bits, word.size);
    return true;
}

static bool append_signature(const struct kernel_info *info, struct diag *diag)
{
    diag_append(diag, "\n  the kernel is %s(", info->name);
    for (uint32_t i = 0; i < info->param_count; i++) {
        const struct kernel_param *param = &info->params[i];
        if (param->is_array)
            diag_append(diag, "%sstructure of %u bytes", i ? ", " : "", param->size);
        else
            diag_append(diag, "%s.%s", i ? ", " : "", type_info[param->type].name);
    }
    diag_append(diag, ")");
    return false;
}

bool arguments_pack(const struct argument_scope *scope, const struct kernel_info *info, const struct node *launch,
                    const struct node *args, uint8_t *params, struct diag *diag)
{
    size_t count = args ? node_item_count(args) : 0;
    if (count != info->param_count) {
        fail_at_node(diag, args ? args : launch, "%s takes %u argument%s, but 'args' gives %zu", info->name,
                     info->param_count, info->param_count == 1 ? "" : "s", count);
        return append_signature(info, diag);
    }
    for (size_t i = 0; i < count; i++) {
        const struct kernel_param *param = &info->params[i];
        if (!pack_argument(scope, param, node_item(args, i), params + param->offset, diag)) {
            diag_append(diag, " (argument %zu)", i + 1);
            return append_signature(info, diag);
        }
    }
    return true;
}
