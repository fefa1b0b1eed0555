/* The outer structure of a PTX file: its header, functions, bodies and debugging directives. */
#include <stdlib.h>
#include <string.h>

#include "isa/bits.h"
#include "isa/parse/parser.h"

enum { OLDEST_VERSION = 30, NEWEST_VERSION = 99 };

static void skip_statement(struct parser *p)
{
    while (!take_if(p, ";")) {
        if (p->token.kind == TOKEN_END)
            fail_expected(p, "';'");
        take(p);
    }
}

static uint32_t parse_number(struct parser *p, const char *what)
{
    return (uint32_t)parse_count(p, UINT32_MAX, what);
}

static void parse_header(struct parser *p)
{
    if (!take_if(p, ".version"))
        fail_expected(p, "the .version line that starts a PTX file");
    struct token version = expect_kind(p, TOKEN_NUMBER, "a version such as 8.0");
    char *end;
    uint64_t major = strtoul(version.text.start, &end, 10);
    uint64_t minor = *end == '.' ? strtoul(end + 1, &end, 10) : 0;
    uint64_t number = min_u64(major, 100) * 10 + min_u64(minor, 9);
    if (number < OLDEST_VERSION || number > NEWEST_VERSION)
        parse_fail(p, version.at, "PTX version %.*s is not supported; versions 3 to 9 are", TEXT_ARGS(version.text));
    if (!next_is(p, ".target"))
        fail_expected(p, "a .target line, such as .target sm_75");
    scope_start_unit(p);
    p->file_base = p->last_file;
    p->unit_line = version.at.line;
    p->targets_debug = false;
}

static void parse_target(struct parser *p)
{
    do {
        struct text word = expect_kind(p, TOKEN_NAME, "a target such as sm_75").text;
        p->targets_debug |= text_is(word, "debug");
        if (word.length > 3 && !strncmp(word.start, "sm_", 3))
            p->target = (uint32_t)strtoul(word.start + 3, NULL, 10);
    } while (take_if(p, ","));
}

static void parse_address_size(struct parser *p)
{
    struct location at = p->token.at;
    if (parse_number(p, "an address size") != 64)
        parse_fail(p, at, "only .address_size 64 is supported; compile for a 64-bit host");
}

static const char *parse_path(struct parser *p)
{
    struct text quoted = expect_kind(p, TOKEN_STRING, "a file name in quotes").text;
    char *path = arena_alloc(p->arena, quoted.length), *end = path;
    for (size_t i = 1; i + 1 < quoted.length; i++) {
        i += quoted.start[i] == '\\' && strchr("\\\"", quoted.start[i + 1]);
        *end++ = quoted.start[i];
    }
    return path;
}

static uint32_t parse_file_number(struct parser *p)
{
    uint32_t number = p->file_base + parse_number(p, "a file number");
    p->last_file = max_u64(p->last_file, number);
    return number;
}

/* .file 1 "name" [, time, size], or clang's .file 1 "directory" "name" */
static void parse_file(struct parser *p)
{
    struct source_file file = {.number = parse_file_number(p)};
    file.path = parse_path(p);
    if (p->token.kind == TOKEN_STRING) {
        const char *directory = file.path;
        file.path = parse_path(p);
        if (*directory && *file.path != '/') {
            char *joined = arena_alloc(p->arena, strlen(directory) + strlen(file.path) + 2);
            stpcpy(stpcpy(stpcpy(joined, directory), "/"), file.path);
            file.path = joined;
        }
    }
    while (take_if(p, ","))
        parse_integer(p);
    *LIST_ADD(p->arena, p->module->files) = file;
}

struct position {
    uint32_t file, line, column;
};

static struct position parse_position(struct parser *p)
{
    struct position position = {.file = parse_file_number(p)};
    position.line = parse_number(p, "a line");
    if (p->token.kind == TOKEN_NUMBER)
        position.column = parse_number(p, "a column");
    return position;
}

/* Inlined code names its call site, which an earlier .loc may show to be inlined in turn. */
static void parse_loc(struct parser *p)
{
    struct position position = parse_position(p);
    struct source_line inner = {position.file, position.line};
    struct outer_line outer = {inner, 0};
    struct inlined_call call = {0};
    while (take_if(p, ",")) {
        if (take_if(p, "inlined_at")) {
            struct position site = parse_position(p);
            const uint32_t *known = table_find(&p->call_sites, (struct text){(const char *)&site, sizeof site}, 0);
            outer = known ? p->outer_lines.items[*known] : (struct outer_line){{site.file, site.line}, 0};
            call.site = (struct source_line){site.file, site.line};
            call.caller = outer.inlined_call;
        } else {
            expect(p, "function_name");
            call.name_label = take(p).text;
            call.name_offset = next_is(p, "+") ? (uint32_t)parse_integer(p) : 0;
        }
    }
    if (call.site.line) {
        *LIST_ADD(p->arena, p->module->inlined_calls) = call;
        outer.inlined_call = p->module->inlined_calls.count;
    }
    struct text key = {(const char *)&position, sizeof position};
    const uint32_t *known = table_find(&p->call_sites, key, 0);
    if (known) {
        p->outer_lines.items[*known] = outer;
    } else {
        key.start = arena_text(p->arena, key.start, key.length);
        table_put(p->arena, &p->call_sites, key, 0, p->outer_lines.count);
        *LIST_ADD(p->arena, p->outer_lines) = outer;
    }
    /* Line 0 marks code that the compiler made up, which is best charged to the line before. */
    if (outer.line.line) {
        p->source = outer.line;
        p->inlined_call = outer.inlined_call;
        p->innermost = inner;
    }
}

static void keep_section(struct parser *p)
{
    struct text name = take(p).text;
    expect(p, "{");
    const char *start = p->token.text.start;
    while (!take_if(p, "}")) {
        if (p->token.kind == TOKEN_END)
            fail_expected(p, "'}' to close the .section");
        take(p);
    }
    *LIST_ADD(p->arena, p->module->sections) = (struct section){
        name, {start, (size_t)(p->previous.text.start - start)}, p->unit_line, p->previous.at.line, p->file_base};
}

static bool take_nounroll_pragma(struct parser *p)
{
    bool found = text_is(p->token.text, "\"nounroll\"");
    skip_statement(p);
    return found;
}

/* `.pragma "registers" KERNEL COUNT;` is ours: the driver passes on in this way what it finds in a cubin. */
static void parse_module_pragma(struct parser *p)
{
    if (text_is(p->token.text, "\"registers\"")) {
        take(p);
        const struct binding *kernel = find_earlier(p, expect_kind(p, TOKEN_NAME, "a kernel's name").text);
        uint32_t registers = parse_number(p, "a number of registers");
        if (kernel && kernel->kind == BOUND_FUNCTION)
            p->module->functions.items[kernel->index]->assembled_registers = registers;
    }
    skip_statement(p);
}

static void parse_labelled(struct parser *p, struct token name)
{
    if (take_if(p, ".callprototype") || take_if(p, ".calltargets")) {
        bind_name(p, name, (struct binding){.kind = BOUND_CALL_TARGETS});
        skip_statement(p);
    } else if (take_if(p, ".branchtargets")) {
        struct binding table = {BOUND_BRANCH_TABLE, .index = p->label_uses.count};
        do {
            use_label(p, expect_kind(p, TOKEN_NAME, "a label"));
            table.count++;
        } while (take_if(p, ","));
        expect(p, ";");
        bind_name(p, name, table);
    } else {
        bind_name(p, name, (struct binding){BOUND_LABEL, .index = p->function->code.count});
        *LIST_ADD(p->arena, p->function->labels) = (struct label){name.text, p->function->code.count};
    }
}

static void parse_statement(void *context)
{
    struct parser *p = context;
    if (take_if(p, ".loc")) {
        parse_loc(p);
    } else if (take_if(p, ".file")) {
        parse_file(p);
    } else if (take_if(p, ".pragma")) {
        if (take_nounroll_pragma(p))
            *LIST_ADD(p->arena, p->function->rolled_loops) = p->function->code.count;
    } else if (next_is_declaration(p) || take_if(p, ".extern")) {
        parse_declarations(p, text_is(p->previous.text, ".extern"));
    } else if (p->token.kind == TOKEN_NAME || next_is(p, "@")) {
        struct token first = take(p);
        if (first.kind == TOKEN_NAME && take_if(p, ":"))
            parse_labelled(p, first);
        else
            parse_instruction(p, first);
    } else if (!take_if(p, ";")) {
        fail_expected(p, "an instruction, a declaration or '}'");
    }
}

/* A statement that we cannot run is remembered as its function's problem. */
static void parse_or_refuse_statement(struct parser *p)
{
    struct diag *diag = p->arena->diag;
    if (arena_run(p->arena, diag, parse_statement, p))
        return;
    if (diag->kind != DIAG_UNSUPPORTED)
        arena_abandon(p->arena);
    if (!p->function->problem)
        p->function->problem = arena_text(p->arena, diag->message, strlen(diag->message));
    skip_statement(p);
}

static bool can_run_off_end(const struct function *function)
{
    if (!function->code.count)
        return true;
    const struct instruction *last = &function->code.items[function->code.count - 1];
    if (is_guarded(last) || (kind_of(last) != KIND_LEAVE && kind_of(last) != KIND_BRANCH))
        return true;
    for (const struct instruction *instruction = function->code.items; instruction <= last; instruction++)
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            if (instruction->operands[i].kind == OPERAND_LABEL &&
                instruction->operands[i].index == function->code.count)
                return true;
    return false;
}

/* The body shares the scope of the parameters. */
static void parse_body(struct parser *p)
{
    uint32_t outermost = p->scope;
    p->source = p->innermost = (struct source_line){0};
    p->inlined_call = 0;
    while (p->scope != outermost || !next_is(p, "}")) {
        if (take_if(p, "{"))
            scope_open(p);
        else if (take_if(p, "}"))
            scope_close(p);
        else
            parse_or_refuse_statement(p);
    }
    struct location end = take(p).at;
    resolve_labels(p);
    if (can_run_off_end(p->function))
        *LIST_ADD(p->arena, p->function->code) = (struct instruction){.op = OP_ret,
                                                                      .elements = 1,
                                                                      .text = {"ret", 3},
                                                                      .line = end.line,
                                                                      .column = end.column,
                                                                      .source = p->source};
    p->function->is_defined = true;
}

static void parse_parameters(struct parser *p, operand_list *list)
{
    if (!take_if(p, "(") || take_if(p, ")"))
        return;
    do {
        struct operand parameter = parse_parameter(p);
        *LIST_ADD(p->arena, *list) = parameter;
    } while (take_if(p, ","));
    expect(p, ")");
}

static uint64_t parse_extent(struct parser *p, uint32_t extent[3])
{
    extent[0] = extent[1] = extent[2] = 1;
    for (uint32_t i = 0; i < 3 && (i == 0 || take_if(p, ",")); i++)
        extent[i] = (uint32_t)parse_count(p, 1 << 16, "an extent");
    return (uint64_t)extent[0] * extent[1] * extent[2];
}

static void parse_tuning(struct parser *p)
{
    struct function *function = p->function;
    uint32_t extent[3];
    for (;;) {
        if (take_if(p, ".maxntid")) {
            function->max_threads = min_u64(parse_extent(p, extent), UINT32_MAX);
        } else if (take_if(p, ".reqntid")) {
            function->max_threads = min_u64(parse_extent(p, function->required_block), UINT32_MAX);
        } else if (take_if(p, ".minnctapersm") || take_if(p, ".maxnctapersm")) {
            function->min_blocks = parse_number(p, "a number of blocks");
        } else if (take_if(p, ".maxnreg")) {
            function->max_registers = parse_number(p, "a number of registers");
        } else if (take_if(p, ".reqnctapercluster")) {
            function->cluster_blocks = min_u64(parse_extent(p, extent), UINT32_MAX);
        } else if (take_if(p, ".maxclusterrank") || take_if(p, ".abi_preserve") ||
                   take_if(p, ".abi_preserve_control")) {
            parse_extent(p, extent);
        } else if (take_if(p, ".pragma")) {
            function->keeps_rolled |= take_nounroll_pragma(p);
        } else if (!take_if(p, ".noreturn") && !take_if(p, ".explicitcluster")) {
            return;
        }
    }
}

/* A definition takes the place of an earlier prototype. Returns whether a body would be one too many. */
static bool register_function(struct parser *p, struct token name, struct function *function)
{
    uint32_t inner = p->scope;
    p->scope = p->unit_scope;
    const struct binding *earlier = find_earlier(p, name.text);
    bool defined = false;
    if (earlier && earlier->kind == BOUND_FUNCTION) {
        struct function **slot = &p->module->functions.items[earlier->index];
        if ((*slot)->params.count != function->params.count || (*slot)->results.count != function->results.count ||
            (*slot)->is_kernel != function->is_kernel)
            parse_fail(p, name.at, "'%s' does not match its declaration on line %u", function->name, (*slot)->at.line);
        function->address_taken = (*slot)->address_taken;
        defined = (*slot)->is_defined && !(*slot)->is_weak && !function->is_weak;
        if (!(*slot)->is_defined || ((*slot)->is_weak && !function->is_weak && next_is(p, "{")))
            *slot = function;
    } else {
        bind_name(p, name, (struct binding){BOUND_FUNCTION, .index = p->module->functions.count});
        *LIST_ADD(p->arena, p->module->functions) = function;
    }
    p->scope = inner;
    return defined;
}

static void parse_function(struct parser *p, bool is_kernel)
{
    struct function *function = p->function = ARENA_NEW(p->arena, struct function, 1);
    function->is_kernel = is_kernel;
    function->is_debug = p->targets_debug;
    function->is_weak = p->linkage == LINKAGE_WEAK;
    function->target = p->target;
    function->frame_alignment = 16;
    p->carry_register = p->stack_register = NO_INDEX;
    p->frame_top = p->frame_floor = 0;
    scope_open(p);
    if (!is_kernel)
        parse_parameters(p, &function->results);
    struct token name = expect_kind(p, TOKEN_NAME, "the function's name");
    function->name = arena_text(p->arena, name.text.start, name.text.length);
    function->at = name.at;
    parse_parameters(p, &function->params);
    parse_tuning(p);
    bool already_defined = register_function(p, name, function);
    if (take_if(p, "{")) {
        if (already_defined)
            parse_fail(p, name.at, "'%s' is defined twice; rename one of them", function->name);
        parse_body(p);
    } else if (!take_if(p, ";") && p->token.kind != TOKEN_DIRECTIVE) {
        fail_expected(p, "'{' or ';'");
    }
    scope_close(p);
    p->function = NULL;
}

/* .alias name, function; */
static void parse_alias(struct parser *p)
{
    struct function *functions[2];
    for (uint32_t i = 0; i < 2; i++) {
        const struct binding *binding = p->token.kind == TOKEN_NAME ? find_here(p, p->token.text) : NULL;
        if (!binding || binding->kind != BOUND_FUNCTION || p->module->functions.items[binding->index]->is_kernel)
            fail_expected(p, "a function declared above");
        functions[i] = p->module->functions.items[binding->index];
        take(p);
        expect(p, i == 0 ? "," : ";");
    }
    struct function alias = *functions[1];
    alias.name = functions[0]->name;
    alias.address_taken = functions[0]->address_taken;
    *functions[0] = alias;
}

static enum linkage parse_linkage(struct parser *p)
{
    enum linkage linkage = take_if(p, ".extern") ? LINKAGE_EXTERN : LINKAGE_NONE;
    while (take_if(p, ".visible") || take_if(p, ".weak") || take_if(p, ".common"))
        if (linkage != LINKAGE_EXTERN)
            linkage = text_is(p->previous.text, ".visible") ? LINKAGE_VISIBLE : LINKAGE_WEAK;
    return linkage;
}

static void parse_top_level(struct parser *p)
{
    p->linkage = parse_linkage(p);
    if (take_if(p, ".entry") || take_if(p, ".func"))
        parse_function(p, text_is(p->previous.text, ".entry"));
    else if (next_is_declaration(p))
        parse_declarations(p, p->linkage == LINKAGE_EXTERN);
    else if (next_is(p, ".version"))
        parse_header(p);
    else if (take_if(p, ".target"))
        parse_target(p);
    else if (take_if(p, ".address_size"))
        parse_address_size(p);
    else if (take_if(p, ".file"))
        parse_file(p);
    else if (take_if(p, ".loc"))
        parse_loc(p);
    else if (take_if(p, ".section"))
        keep_section(p);
    else if (take_if(p, ".alias"))
        parse_alias(p);
    else if (take_if(p, ".pragma"))
        parse_module_pragma(p);
    else if (!take_if(p, ";"))
        fail_expected(p, "a kernel (.entry), a function (.func) or a variable");
}

struct parse_job {
    struct parser parser;
    const char *name, *text;
    size_t size;
};

static void parse_module(void *context)
{
    struct parse_job *job = context;
    struct parser *p = &job->parser;
    p->module->name = arena_text(p->arena, job->name, strlen(job->name));
    lexer_start(p, job->text, job->size);
    parse_header(p);
    while (p->token.kind != TOKEN_END)
        parse_top_level(p);
}

struct module *module_parse(const char *name, const char *text, size_t size, struct diag *diag)
{
    struct module *module = calloc(1, sizeof *module);
    if (!module) {
        diag_no_memory(diag);
        return NULL;
    }
    struct parse_job job = {{.module = module, .arena = &module->arena}, name, text, size};
    if (arena_run(&module->arena, diag, parse_module, &job))
        return module;
    module_free(module);
    return NULL;
}
