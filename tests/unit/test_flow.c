/* Reconvergence points and register slots, on functions small enough to work out by hand. */
#include <stdio.h>

#include "isa/slots.h"
#include "tests/unit/support.h"

struct analysis {
    struct module *module;
    struct flow flow;
    struct slots slots;
};

static void analyse_function(void *context)
{
    struct analysis *analysis = context;
    const struct function *function = analysis->module->functions.items[0];
    analysis->flow = flow_analyse(&analysis->module->arena, function);
    analysis->slots = slots_allocate(&analysis->module->arena, function, &analysis->flow);
}

/* `kind` is "entry" or "func". */
static struct analysis analyse(const char *kind, const char *body)
{
    char text[1024];
    struct diag diag = {0};
    int size = snprintf(text, sizeof text, PTX_HEADER ".%s f() { .reg .pred p; .reg .u32 a, b, c; %s }", kind, body);
    struct analysis analysis = {.module = module_parse("t.ptx", text, (size_t)size, &diag)};
    assert_non_null(analysis.module);
    assert_true(arena_run(&analysis.module->arena, &diag, analyse_function, &analysis));
    return analysis;
}

/* Both count instructions from 0. */
static void assert_meeting(const char *kind, const char *body, uint32_t branch, uint32_t meeting)
{
    struct analysis analysis = analyse(kind, body);
    uint32_t block = analysis.flow.blocks[analysis.flow.block_of[branch]].meeting;
    assert_int_equal(block == NO_INDEX ? NO_INDEX : analysis.flow.blocks[block].first, meeting);
    module_free(analysis.module);
}

#define WORK "add.u32 a, a, 1;"

static void branches_meet_at_their_post_dominator(void **state)
{
    (void)state;
    assert_meeting("entry", "@p bra other;" WORK "bra end; other:" WORK "end:" WORK "ret;", 0, 4);
    assert_meeting("entry", "top:" WORK "@p bra out;" WORK "@p bra top;" WORK "out:" WORK "ret;", 1, 5);
    assert_meeting("entry", "@p bra two; one:" WORK "two:" WORK "@p bra one;" WORK "ret;", 0, 2);
}

static void lanes_that_leave_the_kernel_are_not_waited_for(void **state)
{
    const char *body = "@p bra rest; @p bra done;" WORK "rest:" WORK "done: ret;";
    (void)state;
    assert_meeting("entry", body, 0, 3);
    assert_meeting("func", body, 0, 4);
    assert_meeting("entry", "top: @p bra skip;" WORK "skip: @p exit; bra top;", 0, 2);
}

static void some_branches_never_meet(void **state)
{
    (void)state;
    assert_meeting("func", "@p bra other;" WORK "ret; other:" WORK "ret;", 0, NO_INDEX);
    assert_meeting("entry", "top: @p bra top;" WORK "bra top;", 0, NO_INDEX);
}

static void assert_slots(const char *body, uint32_t count)
{
    struct analysis analysis = analyse("entry", body);
    assert_int_equal(analysis.slots.count[SLOT_32], count);
    module_free(analysis.module);
}

static void registers_share_a_slot_only_if_never_live_together(void **state)
{
    (void)state;
    assert_slots("mov.u32 a, 1; add.u32 b, a, 1; add.u32 c, b, 1;", 1);
    assert_slots("mov.u32 a, 1; add.u32 b, a, 1; add.u32 c, b, a;", 2);
    assert_slots("mov.u32 a, 1; top: add.u32 b, a, 1; add.u32 c, b, 1; @p bra top;", 2);
    assert_slots("top: mov.u32 a, 1; add.u32 b, a, 1; @p mov.u32 c, b; setp.eq.u32 p, c, 0; @p bra top;", 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(branches_meet_at_their_post_dominator),
        cmocka_unit_test(lanes_that_leave_the_kernel_are_not_waited_for),
        cmocka_unit_test(some_branches_never_meet),
        cmocka_unit_test(registers_share_a_slot_only_if_never_live_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
