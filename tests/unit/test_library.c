/* libsimtlab, through its public header alone. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "sim/simtlab.h"

enum { WORDS = 32 };

static const char ptx[] = ".version 6.0\n.target sm_30\n.address_size 64\n"
                          ".entry scale(.param .u64 data, .param .u32 factor) {\n"
                          "  .reg .u64 %address, %offset;\n"
                          "  .reg .u32 %thread, %factor, %value;\n"
                          "  ld.param.u64 %address, [data];\n"
                          "  ld.param.u32 %factor, [factor];\n"
                          "  mov.u32 %thread, %tid.x;\n"
                          "  mul.wide.u32 %offset, %thread, 4;\n"
                          "  add.u64 %address, %address, %offset;\n"
                          "  ld.global.u32 %value, [%address];\n"
                          "  mul.lo.u32 %value, %value, %factor;\n"
                          "  st.global.u32 [%address], %value;\n"
                          "  ret;\n"
                          "}\n"
                          ".entry forever() {\n"
                          "  .reg .u32 %count;\n"
                          "  mov.u32 %count, 0;\n"
                          "again:\n"
                          "  add.u32 %count, %count, 1;\n"
                          "  bra again;\n"
                          "}\n";

static const simtlab_dim3 one = {1, 1, 1};

struct loaded {
    simtlab_gpu *gpu;
    simtlab_module *module;
    simtlab_address data;
};

static struct loaded load_on(const char *config)
{
    struct loaded loaded = {.gpu = simtlab_create()};
    uint32_t words[WORDS];
    for (uint32_t i = 0; i < WORDS; i++)
        words[i] = i;
    assert_int_equal(simtlab_configure(loaded.gpu, config), SIMTLAB_OK);
    assert_int_equal(simtlab_load(loaded.gpu, "test.ptx", ptx, strlen(ptx), &loaded.module), SIMTLAB_OK);
    assert_int_equal(simtlab_alloc(loaded.gpu, "numbers", sizeof words, &loaded.data), SIMTLAB_OK);
    assert_int_equal(simtlab_write(loaded.gpu, loaded.data, words, sizeof words), SIMTLAB_OK);
    return loaded;
}

static simtlab_status scale(const struct loaded *loaded, uint32_t threads, uint32_t factor)
{
    const void *args[] = {&loaded->data, &factor};
    return simtlab_launch(loaded->gpu, loaded->module, "scale", one, (simtlab_dim3){threads, 1, 1}, 0, args, 2);
}

static uint32_t word_at(const struct loaded *loaded, uint32_t index)
{
    uint32_t word = 0;
    assert_int_equal(simtlab_read(loaded->gpu, &word, loaded->data + index * sizeof word, sizeof word), SIMTLAB_OK);
    return word;
}

static void assert_fails(simtlab_gpu *gpu, simtlab_status status, simtlab_status expected, const char *fragment)
{
    assert_int_equal(status, expected);
    if (!strstr(simtlab_error(gpu), fragment))
        fail_msg("'%s' is not in: %s", fragment, simtlab_error(gpu));
}

static void two_gpus_keep_their_own_memory_and_modules(void **state)
{
    (void)state;
    struct loaded first = load_on("fermi"), second = load_on("gcn");
    assert_int_equal(scale(&first, WORDS, 2), SIMTLAB_OK);
    assert_int_equal(scale(&second, WORDS, 3), SIMTLAB_OK);
    assert_int_equal(word_at(&first, 31), 62);
    assert_int_equal(word_at(&second, 31), 93);
    assert_fails(first.gpu, simtlab_launch(first.gpu, second.module, "forever", one, one, 0, NULL, 0),
                 SIMTLAB_BAD_INPUT, "not loaded on this GPU");
    simtlab_destroy(first.gpu);
    simtlab_destroy(second.gpu);
}

static void counters_follow_the_mode(void **state)
{
    (void)state;
    struct loaded loaded = load_on("kepler");
    uint64_t value = 0;
    assert_fails(loaded.gpu, simtlab_counter(loaded.gpu, "cycles", &value), SIMTLAB_BAD_INPUT, "nothing was launched");
    assert_int_equal(scale(&loaded, WORDS, 1), SIMTLAB_OK);
    assert_int_equal(simtlab_counter(loaded.gpu, "global_load_sectors", &value), SIMTLAB_OK);
    assert_int_equal(value, 4);
    assert_int_equal(simtlab_set_option(loaded.gpu, SIMTLAB_FUNCTIONAL, 1), SIMTLAB_OK);
    assert_int_equal(scale(&loaded, WORDS, 1), SIMTLAB_OK);
    assert_fails(loaded.gpu, simtlab_counter(loaded.gpu, "cycles", &value), SIMTLAB_NOT_MODELLED, "timing mode");
    assert_fails(loaded.gpu, simtlab_counter(loaded.gpu, "cycle", &value), SIMTLAB_BAD_INPUT, "no counter");
    assert_int_equal(simtlab_counter(loaded.gpu, "warp_instructions", &value), SIMTLAB_OK);
    assert_int_equal(value, 9);
    simtlab_destroy(loaded.gpu);
}

static void the_report_names_the_kernel_and_the_chip(void **state)
{
    (void)state;
    struct loaded loaded = load_on("fermi");
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    assert_int_equal(scale(&loaded, WORDS, 1), SIMTLAB_OK);
    assert_int_equal(simtlab_report(loaded.gpu, stream), SIMTLAB_OK);
    fclose(stream);
    assert_true(strstr(text, "scale") && strstr(text, "gtx480"));
    free(text);
    simtlab_destroy(loaded.gpu);
}

static void a_gpu_works_again_after_a_fault(void **state)
{
    (void)state;
    struct loaded loaded = load_on("fermi");
    assert_fails(loaded.gpu, scale(&loaded, WORDS + 1, 1), SIMTLAB_FAULT, "numbers");
    assert_int_equal(simtlab_set_option(loaded.gpu, SIMTLAB_MAX_INSTRUCTIONS, 1000), SIMTLAB_OK);
    assert_int_equal(simtlab_launch(loaded.gpu, loaded.module, "forever", one, one, 0, NULL, 0), SIMTLAB_FAULT);
    assert_int_equal(scale(&loaded, WORDS, 5), SIMTLAB_OK);
    assert_int_equal(word_at(&loaded, 2), 10);
    simtlab_destroy(loaded.gpu);
}

static void the_config_is_fixed_at_first_use(void **state)
{
    (void)state;
    simtlab_gpu *gpu = simtlab_create();
    simtlab_address address = 0;
    assert_fails(gpu, simtlab_configure(gpu, "fermy"), SIMTLAB_BAD_INPUT, "fermi");
    assert_fails(gpu, simtlab_set(gpu, "sm.cont", "2"), SIMTLAB_BAD_INPUT, "sm.count");
    assert_int_equal(simtlab_set(gpu, "dram.size", "64MiB"), SIMTLAB_OK);
    assert_int_equal(simtlab_alloc(gpu, NULL, 65 << 20, &address), SIMTLAB_NO_MEMORY);
    assert_fails(gpu, simtlab_set(gpu, "sm.count", "2"), SIMTLAB_BAD_INPUT, "cannot change");
    assert_fails(gpu, simtlab_configure(gpu, "fermi"), SIMTLAB_BAD_INPUT, "cannot change");
    simtlab_destroy(gpu);
}

static void wrong_arguments_are_errors(void **state)
{
    (void)state;
    struct loaded loaded = load_on("fermi");
    simtlab_gpu *gpu = loaded.gpu;
    simtlab_module *module = NULL;
    uint32_t words[WORDS + 1];
    assert_fails(gpu, simtlab_load(gpu, "bad.ptx", "nonsense", 8, &module), SIMTLAB_BAD_INPUT, "bad.ptx:1:1");
    assert_fails(gpu, simtlab_launch(gpu, loaded.module, "scale", one, one, 0, NULL, 0), SIMTLAB_BAD_INPUT, "takes 2");
    assert_fails(gpu, simtlab_launch(gpu, loaded.module, "scale", one, one, 0, NULL, 2), SIMTLAB_BAD_INPUT, "NULL");
    assert_fails(gpu, simtlab_launch(gpu, loaded.module, "scal", one, one, 0, NULL, 0), SIMTLAB_BAD_INPUT, "scale");
    assert_fails(gpu, simtlab_set_option(gpu, (simtlab_option)99, 0), SIMTLAB_BAD_INPUT, "no option");
    assert_int_equal(scale(&loaded, 2048, 1), SIMTLAB_BAD_INPUT);
    assert_int_equal(simtlab_read(gpu, words, loaded.data, sizeof words), SIMTLAB_BAD_INPUT);
    assert_int_equal(simtlab_free(gpu, loaded.data), SIMTLAB_OK);
    assert_int_equal(simtlab_free(gpu, loaded.data), SIMTLAB_BAD_INPUT);
    simtlab_destroy(gpu);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_gpus_keep_their_own_memory_and_modules), cmocka_unit_test(counters_follow_the_mode),
        cmocka_unit_test(the_report_names_the_kernel_and_the_chip),   cmocka_unit_test(a_gpu_works_again_after_a_fault),
        cmocka_unit_test(the_config_is_fixed_at_first_use),           cmocka_unit_test(wrong_arguments_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
