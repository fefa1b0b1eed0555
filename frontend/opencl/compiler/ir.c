/* The few lines of clang's LLVM IR that say what PTX does not, or that need changing on the way to it. */
#include <stdlib.h>
#include <string.h>

#include "frontend/opencl/compiler/steps.h"

#define BLOCK_PREFIX "define spir_kernel void @__"
#define BLOCK_SUFFIX "_kernel("

struct ir {
    struct arena *arena;
    struct words lines;
    const char **nodes; /* by number: what is between the braces of "!7 = !{...}" */
    uint32_t node_count;
};

static bool starts_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

static struct ir read_ir(struct arena *arena, const char *object)
{
    struct ir ir = {.arena = arena};
    for (char *rest = arena_text(arena, object, strlen(object)); rest;)
        words_add(arena, &ir.lines, strsep(&rest, "\n"));
    /* Nodes are numbered from 0, and each has a line. */
    ir.node_count = ir.lines.count;
    ir.nodes = ARENA_NEW(arena, const char *, ir.node_count);
    for (uint32_t i = 0; i < ir.lines.count; i++) {
        char *end = NULL;
        uint64_t number = *ir.lines.items[i] == '!' ? strtoull(ir.lines.items[i] + 1, &end, 10) : UINT64_MAX;
        if (number < ir.node_count && starts_with(end, " = !{"))
            ir.nodes[number] = end + strlen(" = !{");
    }
    return ir;
}

/* The items of the node that a definition attaches under this name. Texts lose their quotes, numbers keep their type.
 */
static struct words attached(const struct ir *ir, const char *definition, const char *name)
{
    struct words items = {0};
    const char *label = text_print(ir->arena, " !%s !", name), *found = strstr(definition, label);
    uint64_t number = found ? strtoull(found + strlen(label), NULL, 10) : UINT64_MAX;
    for (const char *at = number < ir->node_count ? ir->nodes[number] : NULL; at && *at && *at != '}';) {
        bool is_text = starts_with(at, "!\"");
        at += is_text ? 2 : 0;
        size_t length = strcspn(at, is_text ? "\"" : ",}");
        words_add(ir->arena, &items, arena_text(ir->arena, at, length));
        at += length;
        at += strspn(at, "\", ");
    }
    return items;
}

static const char *text_at(struct words items, uint32_t index)
{
    return index < items.count ? items.items[index] : "";
}

static int number_at(struct words items, uint32_t index)
{
    const char *space = strchr(text_at(items, index), ' ');
    return space ? (int)strtol(space, NULL, 10) : 0;
}

static bool defines_kernel(const char *line)
{
    return starts_with(line, "define ") && strstr(line, " !kernel_arg_addr_space ") && strchr(line, '@');
}

static const char *defined_name(struct arena *arena, const char *definition)
{
    const char *name = strchr(definition, '@') + 1;
    return arena_text(arena, name, strcspn(name, "("));
}

/* From, say, "<4 x i32> undef" and whether that is signed. */
static const char *hinted_type(struct arena *arena, struct words hint)
{
    static const char *const names[][2] = {{"i8", "char"},  {"i16", "short"},   {"i32", "int"},
                                           {"i64", "long"}, {"float", "float"}, {"double", "double"}};
    const char *type = text_at(hint, 0);
    long width = *type == '<' ? strtol(type + 1, NULL, 10) : 0;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strstr(type, names[i][0]))
            return text_print(arena, "%s%s%.0ld", *names[i][0] == 'i' && !number_at(hint, 1) ? "u" : "", names[i][1],
                              width);
    return "half";
}

static const char *describe_attributes(const struct ir *ir, const char *definition)
{
    static const char *const shapes[] = {"reqd_work_group_size", "work_group_size_hint"};
    const char *text = "";
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        struct words size = attached(ir, definition, shapes[i]);
        if (size.count)
            text = text_print(ir->arena, "%s %s(%d,%d,%d)", text, shapes[i], number_at(size, 0), number_at(size, 1),
                              number_at(size, 2));
    }
    struct words hint = attached(ir, definition, "vec_type_hint");
    if (hint.count)
        text = text_print(ir->arena, "%s vec_type_hint(%s)", text, hinted_type(ir->arena, hint));
    return text + (*text == ' ');
}

static json_t *describe_arguments(const struct ir *ir, const char *definition)
{
    static const char *const space_names[] = {"private", "global", "constant", "local"};
    struct words spaces = attached(ir, definition, "kernel_arg_addr_space");
    struct words names = attached(ir, definition, "kernel_arg_name");
    struct words types = attached(ir, definition, "kernel_arg_type");
    struct words base_types = attached(ir, definition, "kernel_arg_base_type");
    struct words accesses = attached(ir, definition, "kernel_arg_access_qual");
    struct words qualifiers = attached(ir, definition, "kernel_arg_type_qual");
    json_t *arguments = json_array();
    for (uint32_t i = 0; i < spaces.count; i++)
        json_array_append_new(arguments, json_pack("{ss ss ss ss ss ss}", "name", text_at(names, i), "type",
                                                   text_at(types, i), "base_type", text_at(base_types, i), "space",
                                                   space_names[number_at(spaces, i) & 3], "access",
                                                   text_at(accesses, i), "qualifiers", text_at(qualifiers, i)));
    return arguments;
}

void ir_describe_kernels(struct arena *arena, const char *object, json_t *kernels)
{
    struct ir ir = read_ir(arena, object);
    bool is_uniform = strstr(object, "\"uniform-work-group-size\"=\"true\"");
    for (const char **line = ir.lines.items; *line; line++)
        if (defines_kernel(*line))
            json_array_append_new(kernels, json_pack("{ss ss sb so}", "name", defined_name(arena, *line), "attributes",
                                                     describe_attributes(&ir, *line), "uniform", is_uniform,
                                                     "arguments", describe_arguments(&ir, *line)));
}

/* Clang makes a plain function __NAME_kernel of a block that is enqueued. That becomes the kernel NAME, and a variable
 * takes the old name: its address tells the driver which kernel is meant. */
static const char *make_block_a_kernel(struct arena *arena, const char *line)
{
    const char *name = line + strlen(BLOCK_PREFIX), *end = strstr(name, BLOCK_SUFFIX);
    int length = (int)(end - name);
    return text_print(arena, "@__%.*s_kernel = global i8 0\ndefine ptx_kernel void @%.*s(%s", length, name, length,
                      name, end + strlen(BLOCK_SUFFIX));
}

/* PTX cannot call a kernel. */
static const char *force_inlining(struct arena *arena, const char *line)
{
    const char *attributes = strrchr(line, '#');
    return attributes ? text_print(arena, "%.*salwaysinline %s", (int)(attributes - line), line, attributes) : line;
}

/* As .reqntid, which the device enforces. */
static const char *require_block(struct ir *ir, const char *definition, uint32_t line_number)
{
    struct words size = attached(ir, definition, "reqd_work_group_size");
    uint32_t node = ir->node_count + line_number;
    if (!size.count)
        return definition;
    return text_print(ir->arena,
                      "!nvvm.annotations = !{!%u}\n"
                      "!%u = !{ptr @%s, !\"reqntidx\", i32 %d, !\"reqntidy\", i32 %d, !\"reqntidz\", i32 %d}\n%s",
                      node, node, defined_name(ir->arena, definition), number_at(size, 0), number_at(size, 1),
                      number_at(size, 2), definition);
}

static const char *adapt_line(struct ir *ir, uint32_t number)
{
    /* Programs take "inline" for a hint, as other OpenCL compilers do, and not for C99's promise of another body. */
    static const char borrowed[] = "define available_externally";
    const char *line = ir->lines.items[number];
    if (starts_with(line, borrowed))
        return text_print(ir->arena, "define linkonce_odr%s", line + strlen(borrowed));
    if (starts_with(line, BLOCK_PREFIX) && strstr(line + strlen(BLOCK_PREFIX), BLOCK_SUFFIX))
        return make_block_a_kernel(ir->arena, line);
    if (starts_with(line, "  call spir_kernel "))
        return force_inlining(ir->arena, line);
    return defines_kernel(line) ? require_block(ir, line, number) : line;
}

const char *ir_adapt(struct arena *arena, const char *object)
{
    struct ir ir = read_ir(arena, object);
    size_t size = 0;
    for (uint32_t i = 0; i < ir.lines.count; i++)
        size += strlen(ir.lines.items[i] = adapt_line(&ir, i)) + 1;
    char *text = arena_alloc(arena, size + 1), *end = text;
    for (uint32_t i = 0; i < ir.lines.count; i++)
        end = stpcpy(stpcpy(end, ir.lines.items[i]), "\n");
    return text;
}
