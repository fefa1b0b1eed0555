/* The parser and checker: what they accept, and where they point when they do not. */
#include <stdio.h>
#include <stdlib.h>

#include "isa/module.h"
#include "isa/names.h"
#include "tests/unit/support.h"

/* The body is on line 6. */
#define KERNEL(body) \
    PTX_HEADER ".entry k() {\n.reg .u32 %r<4>; .reg .f32 %f; .reg .u64 %rd; .reg .pred %p;\n" body "\n}\n"

static struct module *parse(const char *text)
{
    struct diag diag = {0};
    struct module *module = module_parse("t.ptx", text, strlen(text), &diag);
    if (!module)
        fail_msg("%s", diag.message);
    return module;
}

static void assert_rejected(const char *text, const char *message)
{
    struct diag diag = {0};
    assert_null(module_parse("t.ptx", text, strlen(text), &diag));
    assert_int_equal(diag.kind, DIAG_BAD_INPUT);
    assert_contains(diag.message, message);
}

static void broken_ptx_is_rejected_with_its_place(void **state)
{
    static const char *const cases[][2] = {
        {"", "t.ptx:1:1: error: expected the .version line"},
        {"__global__ void k() {}", "t.ptx:1:1: error: expected the .version line"},
        {"#include <x>", "t.ptx:1:1: error: '#' lines are not PTX"},
        {"\xff\xfe.", "byte 0xff"},
        {".version 2.3\n.target sm_20", "t.ptx:1:10: error: PTX version 2.3"},
        {".version 3.1\n.target sm_20\n.address_size 32", "t.ptx:3:15: error: only .address_size 64"},
        {KERNEL("add.u32 %r1, %r4, 1;"), "t.ptx:6:14: error: register '%r4' is not declared"},
        {KERNEL("add.u32 %r1, %f, 1;"), "t.ptx:6:14: error: register '%f' is .f32, but this operand must be .u32"},
        {KERNEL("add.u32 %r1, %rd, 1;"), "t.ptx:6:14: error: register '%rd' is .u64"},
        {KERNEL("add.u32 %r1, %r2;"), "t.ptx:6:17: error: expected ',' and another operand"},
        {KERNEL("neg.s32 %r1, %r2, %r3;"), "t.ptx:6:17: error: 'neg.s32' has too many operands"},
        {KERNEL("add.u32 1, %r1, 1;"), "t.ptx:6:9: error: expected a register for the result"},
        {KERNEL("add.u32 %r1, %r1, 1.5;"), "t.ptx:6:19: error: a float constant cannot be used as .u32"},
        {KERNEL("add.u32 %r1, %r1, 1\nret;"), "t.ptx:6:20: error: expected ';'"},
        {KERNEL("add.u32 %r1, %r1, 1 / (2 - 2);"), "t.ptx:6:21: error: this constant expression divides by zero"},
        {KERNEL("mov.f32 %f, 0f3f80;"), "t.ptx:6:13: error: '0f3f80' is not a number"},
        {KERNEL("mov.u64 %rd, 99999999999999999999;"), "does not fit in 64 bits"},
        {KERNEL("mov.u32 %tid.x, 1;"), "%tid.x cannot be written"},
        {KERNEL("@%r1 ret;"), "t.ptx:6:2: error: register '%r1' is .u32"},
        {KERNEL("bra nowhere;"), "t.ptx:6:5: error: label 'nowhere' is not defined"},
        {KERNEL("{ inner: } bra inner;"), "label 'inner' is not defined"},
        {KERNEL("a: a: ret;"), "t.ptx:6:4: error: 'a' is declared twice"},
        {KERNEL("ld.v2.u32 %r1, [%rd];"), "t.ptx:6:11: error: this access moves 2 values"},
        {KERNEL(".shared .u32 s; ld.global.u32 %r1, [s];"), "'s' is a .shared variable, but this is a .global access"},
        {KERNEL(".local .u8 big[600000];"), "512 KiB"},
        {KERNEL("setp.lt.and.u32 %p, %r1, %r2;"), "go together"},
        {KERNEL("/* open"), "t.ptx:6:1: error: this comment is never closed"},
        {PTX_HEADER ".entry k() {\nret;",
         "t.ptx:5:5: error: expected an instruction, a declaration or '}', but the file ends"},
        {PTX_HEADER ".global .u8 g[2] = {1, 2, 3};", "t.ptx:4:27: error: 'g' has more initial values than elements"},
        {PTX_HEADER ".func f(.reg .u32 a) {}\n.entry k() { call f; }", "'f' takes 1 arguments"},
        {PTX_HEADER ".entry k() {}\n.entry k() {}", "t.ptx:5:8: error: 'k' is defined twice"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_rejected(cases[i][0], cases[i][1]);
}

static void what_we_cannot_run_marks_only_its_function(void **state)
{
    static const char *const cases[][2] = {
        {KERNEL("tex.2dms.v4.u32.s32 {%r0, %r1, %r2, %r3}, [%rd, {%r0}];"),
         "t.ptx:6:1: error: cannot run 'tex.2dms.v4.u32.s32'"},
        {KERNEL("ADD.u32 %r1, %r1, 1;"), "lower case"},
        {KERNEL("mul.u32 %r1, %r1, 2;"), "needs one of the modifiers lo|hi|wide"},
        {KERNEL("ld.globl.u32 %r1, [%rd];"), ".globl is unknown"},
        {KERNEL("popc.u16 %r1, %r1;"), "its type is missing, unknown or not supported"},
        {KERNEL("mov.u32 %r1, %envreg31;"), "t.ptx:6:14: error: the special register '%envreg31'"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct module *module = parse(cases[i][0]);
        assert_non_null(module->functions.items[0]->problem);
        assert_contains(module->functions.items[0]->problem, cases[i][1]);
        module_free(module);
    }
}

static void deep_nesting_is_refused(void **state)
{
    enum { DEPTH = 100000 };
    static const char *const starts[] = {PTX_HEADER ".entry k() {",
                                         PTX_HEADER ".global .u32 g = ", PTX_HEADER ".global .u32 g = "};
    char *text = test_calloc(1, 2 * DEPTH);
    (void)state;
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        memset(stpcpy(text, starts[i]), "{(-"[i], DEPTH);
        assert_rejected(text, "more than 256 deep");
    }
    test_free(text);
}

static void line_ends_and_a_byte_order_mark_change_nothing(void **state)
{
    static const char *const texts[] = {
        "\xef\xbb\xbf.version 8.0\r\n.target sm_75 // caf\xc3\xa9\r\n\r\n.entry k()\r\n{\r\n\t exit ;\r\n}",
        ".version 8.0\r.target sm_75 // old Mac\r\r.entry k()\r{\r\t exit;\r}\r",
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct module *module = parse(texts[i]);
        const struct instruction *only = module->functions.items[0]->code.items;
        assert_int_equal(only->op, OP_exit);
        assert_int_equal(only->line, 6);
        assert_int_equal(only->column, 3);
        module_free(module);
    }
}

static void a_range_of_registers_costs_only_those_that_are_used(void **state)
{
    struct module *module = parse(PTX_HEADER ".entry k() { .reg .u32 r<1000000000>; mov.u32 r999999999, r7; }");
    (void)state;
    assert_int_equal(module->functions.items[0]->registers.count, 2);
    module_free(module);
}

static void inlined_code_is_placed_where_the_kernel_called_it(void **state)
{
    struct module *module =
        parse(KERNEL(".loc 1 10 3\n.loc 2 50 1, function_name a, inlined_at 1 10 3\n"
                     ".loc 3 90 1, function_name b+4, inlined_at 2 50 1\nret;") ".file 1 \"dir\" \"k.cu\"");
    const struct instruction *only = module->functions.items[0]->code.items;
    (void)state;
    assert_int_equal(only->source.line, 10);
    assert_int_equal(only->innermost.line, 90);
    assert_string_equal(module_source_path(module, only->source.file), "dir/k.cu");
    module_free(module);
}

/* The symbols are g++'s. */
static void mangled_names_lose_their_parameters(void **state)
{
    static const char *const cases[][2] = {
        {"_Z5saxpyiPKfPf", "saxpy"}, {"_Z6forcesIfEvPK4BodyIT_E", "forces"}, {"_ZN2ns3sub1kEv", "ns::sub::k"},
        {"_ZL6hiddenv", "hidden"},   {"_ZN12_GLOBAL__N_11kEv", "k"},         {"plain", "plain"},
        {"_Z99short", "_Z99short"},
    };
    char name[64];
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        plain_name(cases[i][0], name);
        assert_string_equal(name, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(broken_ptx_is_rejected_with_its_place),
        cmocka_unit_test(what_we_cannot_run_marks_only_its_function),
        cmocka_unit_test(deep_nesting_is_refused),
        cmocka_unit_test(line_ends_and_a_byte_order_mark_change_nothing),
        cmocka_unit_test(a_range_of_registers_costs_only_those_that_are_used),
        cmocka_unit_test(inlined_code_is_placed_where_the_kernel_called_it),
        cmocka_unit_test(mangled_names_lose_their_parameters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
