#include "frontend/cli/launch_options.h"

#include <string.h>
#include <sys/stat.h>

#include "frontend/cli/source.h"
#include "frontend/launch/flags.h"
#include "isa/bits.h"

const struct option_group launch_options = {
    "The launch, for a PTX file or the kernels of a .cu file",
    (const struct option_spec[]){
        {"--kernel", "NAME", "its PTX or C++ name (default: the only kernel)"},
        {"--grid", "X[,Y[,Z]]", "blocks (default: 1)"},
        {"--block", "X[,Y[,Z]]", "threads in a block"},
        {"--shared", "BYTES", "dynamic shared memory of a block"},
        {"--args", "A,B,...", "numbers, buffers, BUFFER+OFFSET, [fields]"},
        {"--buffer", "NAME:KEY=V,...",
         "a buffer; may be repeated. The keys are a launch\nfile's: type, count, fill, range, seed, values,\nfile, "
         "cyclic, expect, tolerance, save"},
        {"--variable", "NAME:KEY=V,...", "the same for a __constant__ or __device__ variable"},
        {"--repeat", "N", "launch N times"},
        {0},
    },
};

const struct option_group print_options = {
    "Results",
    (const struct option_spec[]){
        {"--print", "BUFFER", "write a buffer to stdout after the last launch;\nmay be repeated"},
        {0},
    },
};

/* "x:type=f32,count=64" becomes the entry x of `map`. */
static bool add_buffer(struct flag_parser parser, const char *flag, const char *text, struct node *map)
{
    const char *colon = strchr(text, ':');
    if (!colon)
        return diag_fail(parser.diag, DIAG_BAD_INPUT, "%s must look like x:type=f32,count=64,fill=iota, not '%s'", flag,
                         text);
    const char *name = pool_print(parser.pool, parser.diag, "%.*s", (int)(colon - text), text);
    parser.origin = name ? pool_print(parser.pool, parser.diag, "%s %s", flag, name) : NULL;
    return parser.origin && flag_add(&parser, map, name, flag_parse_map(&parser, colon + 1));
}

static struct node *buffers_from(const struct flag_parser *parser, const struct command_line *line, const char *flag)
{
    struct node *map = flag_container(parser, NODE_MAP, line->option_count);
    size_t cursor = 0;
    for (const char *text; map && (text = option_next(line, flag, &cursor));)
        if (!add_buffer(*parser, flag, text, map))
            return NULL;
    return map;
}

/* Several --args make one list. */
static struct node *args_from(struct flag_parser parser, const struct command_line *line)
{
    const char *joined = "";
    size_t cursor = 0;
    for (const char *text; joined && (text = option_next(line, "--args", &cursor));)
        joined = pool_print(parser.pool, parser.diag, "%s%s%s", joined, *joined ? "," : "", text);
    parser.origin = "--args";
    return joined ? flag_parse_list(&parser, joined) : NULL;
}

static struct node *launch_from(const struct flag_parser *parser, const struct command_line *line)
{
    static const struct {
        const char *flag, *usual;
    } plain[] = {{"--kernel", NULL}, {"--grid", "1"}, {"--block", NULL}, {"--shared", NULL}, {"--repeat", NULL}};
    struct node *launch = flag_container(parser, NODE_MAP, COUNT_OF(plain) + 1);
    for (size_t i = 0; launch && i < COUNT_OF(plain); i++) {
        const struct flag_parser of_flag = {parser->pool, plain[i].flag, parser->diag};
        const char *given = option_value(line, plain[i].flag), *text = given ? given : plain[i].usual;
        if (text && !flag_add(&of_flag, launch, plain[i].flag + strlen("--"), flag_scalar(&of_flag, text)))
            return NULL;
    }
    return launch && flag_add(parser, launch, "args", args_from(*parser, line)) ? launch : NULL;
}

static bool read_flags(const struct command_line *line, struct plan *plan, struct diag *diag)
{
    const struct flag_parser parser = {&plan->pool, NULL, diag};
    struct node *root = flag_container(&parser, NODE_MAP, 4);
    return root && flag_add(&parser, root, "program", flag_scalar(&parser, line->target)) &&
           flag_add(&parser, root, "buffers", buffers_from(&parser, line, "--buffer")) &&
           flag_add(&parser, root, "variables", buffers_from(&parser, line, "--variable")) &&
           flag_add(&parser, root, "launches", launch_from(&parser, line)) && plan_read_tree(plan, root, "", diag);
}

static bool check_target(const struct command_line *line, struct diag *diag)
{
    if (!line->target)
        return diag_fail(diag, DIAG_BAD_INPUT, "name a launch file or a PTX file; see 'simtlab %s --help'",
                         line->command);
    const struct location at = {.file = line->target};
    struct stat status;
    if (stat(line->target, &status) != 0 || path_is_program(line->target) ||
        path_has_extension(line->target, ".yaml") || path_has_extension(line->target, ".yml"))
        return true;
    if (S_ISDIR(status.st_mode))
        return diag_fail_at(diag, DIAG_BAD_INPUT, at, "this is a folder; name a file in it, such as launch.yaml");
    return !S_ISREG(status.st_mode) || !(status.st_mode & S_IXUSR) ||
           diag_fail_at(diag, DIAG_BAD_INPUT, at, "a program goes after --, as in: simtlab run -- %s", line->target);
}

static bool begin_plan(const struct command_line *line, struct plan *plan, struct diag *diag)
{
    plan->compiler = (struct plan_compiler){source_to_ptx, line};
    plan->other_program = option_value(line, "--program");
    return check_target(line, diag) && (!plan->other_program || !path_is_program(line->target) ||
                                        diag_fail(diag, DIAG_BAD_INPUT, "--program goes with a launch file"));
}

bool launch_options_read_program(const struct command_line *line, struct plan *plan, struct diag *diag)
{
    if (!begin_plan(line, plan, diag))
        return false;
    return path_is_program(line->target) ? plan_read_program(plan, line->target, diag)
                                         : plan_read_file(plan, line->target, diag);
}

bool launch_options_read(const struct command_line *line, struct plan *plan, struct diag *diag)
{
    if (!begin_plan(line, plan, diag))
        return false;
    bool from_flags = path_is_program(line->target);
    const char *flag = option_from_group(line, &launch_options);
    if (flag && !from_flags)
        return diag_fail(diag, DIAG_BAD_INPUT, "%s goes with a .ptx file; a launch file has its own launches", flag);
    if (!(from_flags ? read_flags(line, plan, diag) : plan_read_file(plan, line->target, diag)))
        return false;
    size_t cursor = 0;
    for (const char *name; (name = option_next(line, "--print", &cursor));)
        if (!plan_print_buffer(plan, name, diag))
            return false;
    return true;
}
