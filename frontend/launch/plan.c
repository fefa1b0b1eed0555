#include "frontend/launch/plan.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "sim/device/device.h"

static const char *const file_keys[] = {"program", "buffers", "variables", "launches", "format", NULL};
static const char *const launch_keys[] = {"kernel", "grid", "block", "shared", "args", "repeat", NULL};

static bool path_is_source(const char *path)
{
    return path_has_extension(path, ".cu") || path_has_extension(path, ".cl");
}

bool path_is_program(const char *path)
{
    return path_has_extension(path, ".ptx") || path_is_source(path);
}

bool plan_read_program(struct plan *plan, const char *path, struct diag *diag)
{
    if (path_is_source(path)) {
        char *ptx_path = pool_array(&plan->pool, PATH_MAX, 1, diag);
        if (!ptx_path || !plan->compiler.to_ptx(plan->compiler.context, path, ptx_path, diag))
            return false;
        path = ptx_path;
    }
    plan->program_path = path;
    plan->ptx = pool_read_file(&plan->pool, path, MAX_PTX_BYTES, &plan->ptx_size, diag);
    return plan->ptx != NULL;
}

/* Before the other keys, which a newer format may well have changed. */
static bool check_format(const struct node *root, struct diag *diag)
{
    const struct node *node = root->kind == NODE_MAP ? node_find(root, "format") : NULL;
    uint64_t format = LAUNCH_FORMAT;
    if (node && !read_count(node, "'format'", 1, UINT32_MAX, &format, diag))
        return false;
    return format <= LAUNCH_FORMAT ||
           fail_at_node(diag, node,
                        "this launch file has format %" PRIu64 ", and simtlab " PACKAGE_VERSION
                        " reads up to format %d; use a newer simtlab",
                        format, LAUNCH_FORMAT);
}

static struct buffer *find_buffer(const struct plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->buffer_count; i++)
        if (strcmp(plan->buffers[i].name, name) == 0)
            return &plan->buffers[i];
    return NULL;
}

static size_t entry_count(const struct node *map)
{
    return map && map->kind == NODE_MAP ? map->count : 0;
}

static bool read_buffer_map(struct plan *plan, const struct reader *reader, const struct node *map, bool variables)
{
    if (map && map->kind != NODE_MAP && !node_is_blank(map))
        return fail_at_node(reader->diag, map, "'%s' must map names to descriptions, as in 'x: {type: f32, count: 64}'",
                            variables ? "variables" : "buffers");
    for (size_t i = 0; i < entry_count(map); i++) {
        if (find_buffer(plan, map->keys[i]->text))
            return fail_at_node(reader->diag, map->keys[i], "the name '%s' is used twice", map->keys[i]->text);
        struct buffer *buffer = &plan->buffers[plan->buffer_count];
        buffer->is_variable = variables;
        if (!buffer_read(reader, map->keys[i], map->items[i], buffer))
            return false;
        plan->buffer_count++;
    }
    return true;
}

static bool read_buffers(struct plan *plan, const struct reader *reader, const struct node *root)
{
    const struct node *buffers = node_find(root, "buffers"), *variables = node_find(root, "variables");
    size_t count = entry_count(buffers) + entry_count(variables);
    plan->buffers = pool_array(&plan->pool, count, sizeof *plan->buffers, reader->diag);
    return plan->buffers && read_buffer_map(plan, reader, buffers, false) &&
           read_buffer_map(plan, reader, variables, true);
}

static bool read_launch(const struct node *node, struct planned_launch *launch, struct diag *diag)
{
    if (!read_map(node, "a launch", launch_keys, diag))
        return false;
    const struct node *grid = node_find(node, "grid"), *block = node_find(node, "block");
    const struct node *shared = node_find(node, "shared"), *repeat = node_find(node, "repeat");
    *launch = (struct planned_launch){
        .node = node, .kernel = node_find(node, "kernel"), .args = node_find(node, "args"), .repeat = 1};
    if (!grid)
        return fail_at_node(diag, node, "this launch needs a 'grid': how many blocks, such as [4] or [8, 8]");
    const char *name = NULL;
    return (!launch->kernel || read_text(launch->kernel, "'kernel'", &name, diag)) &&
           read_dim3(grid, "'grid'", &launch->grid, diag) &&
           (!block || read_dim3(block, "'block'", &launch->block, diag)) &&
           (!shared || read_bytes(shared, "'shared'", &launch->shared_bytes, diag)) &&
           (!repeat || read_count(repeat, "'repeat'", 1, UINT32_MAX, &launch->repeat, diag));
}

static bool read_launches(struct plan *plan, const struct node *root, struct diag *diag)
{
    const struct node *launches = node_find(root, "launches");
    plan->launch_count = launches ? node_item_count(launches) : 0;
    if (!plan->launch_count)
        return fail_at_node(diag, launches ? launches : root,
                            "a launch file needs 'launches', such as '- {kernel: NAME, grid: [4], block: [256]}'");
    plan->launches = pool_array(&plan->pool, plan->launch_count, sizeof *plan->launches, diag);
    for (size_t i = 0; plan->launches && i < plan->launch_count; i++)
        if (!read_launch(node_item(launches, i), &plan->launches[i], diag))
            return false;
    return plan->launches != NULL;
}

bool plan_read_tree(struct plan *plan, const struct node *root, const char *base, struct diag *diag)
{
    const struct reader reader = {&plan->pool, base, diag};
    if (!check_format(root, diag) || !read_map(root, "a launch file", file_keys, diag))
        return false;
    const struct node *program = node_find(root, "program");
    const char *path = NULL;
    if (!program)
        return fail_at_node(diag, root, "a launch file needs 'program', the name of a PTX or source file");
    return read_path(&reader, program, "'program'", &path) &&
           (plan->other_program ? plan_read_program(plan, plan->other_program, diag)
                                : plan_read_program(plan, path, diag) || blame_node(diag, program)) &&
           read_buffers(plan, &reader, root) && read_launches(plan, root, diag);
}

bool plan_read_file(struct plan *plan, const char *path, struct diag *diag)
{
    plan->document = document_read(path, diag);
    return plan->document && plan_read_tree(plan, document_root(plan->document), path, diag);
}

bool plan_print_buffer(struct plan *plan, const char *name, struct diag *diag)
{
    struct buffer *buffer = find_buffer(plan, name);
    if (buffer)
        return buffer->print = true;
    diag_fail(diag, DIAG_BAD_INPUT, "there is no buffer '%s' to print", name);
    for (size_t i = 0; i < plan->buffer_count; i++)
        diag_append(diag, "%s%s", i ? ", " : "; the buffers are ", plan->buffers[i].name);
    return false;
}

void plan_free(struct plan *plan)
{
    if (plan->document)
        document_free(plan->document);
    pool_free(&plan->pool);
    *plan = (struct plan){0};
}
