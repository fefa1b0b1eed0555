/* Single values between text, bytes and numbers. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "frontend/launch/element.h"
#include "isa/bits.h"

static uint16_t half_bits(number value)
{
    uint16_t bits = 0;
    element_store(TYPE_f16, &bits, 0, value);
    return bits;
}

static void every_half_survives_a_round_trip(void **state)
{
    (void)state;
    for (uint32_t pattern = 0; pattern <= UINT16_MAX; pattern++) {
        uint16_t bits = (uint16_t)pattern;
        number value = element_load(TYPE_f16, &bits, 0);
        assert_int_equal(half_bits(value), (bits & 0x7fff) > 0x7c00 ? 0x7e00 : bits);
    }
    assert_int_equal(half_bits(1), 0x3c00);
    assert_int_equal(half_bits(-0x1p-24), 0x8001);
}

static void halves_round_to_nearest_even(void **state)
{
    (void)state;
    for (uint16_t below = 0; below < 0x7bff; below++) {
        const uint16_t pair[] = {below, below + 1};
        number middle = (element_load(TYPE_f16, pair, 0) + element_load(TYPE_f16, pair, 1)) / 2;
        assert_int_equal(half_bits(middle), pair[below & 1]);
        assert_int_equal(half_bits(nextafterl(middle, 0)), pair[0]);
        assert_int_equal(half_bits(nextafterl(middle, INFINITY)), pair[1]);
    }
    assert_true(element_holds(TYPE_f16, 65519));
    assert_false(element_holds(TYPE_f16, 65520));
}

static void numbers_parse_as_people_write_them(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        number value;
    } good[] = {
        {"010", 10},   {"1_000", 1000}, {"1e3", 1000}, {"0x1f", 31},         {"+2.5f", 2.5},
        {"-.5", -0.5}, {"TRUE", 1},     {"false", 0},  {"-.inf", -INFINITY}, {"18446744073709551615", UINT64_MAX}};
    static const char *const bad[] = {"", "x", "1,5", "1 000", "_1", "1__0", "2f", "1e99999", "0x", "--1"};
    number value = 0;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(number_parse(good[i].text, TYPE_none, &value));
        assert_true(value == good[i].value);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(number_parse(bad[i], TYPE_none, &value));
}

static void types_hold_their_range_and_no_more(void **state)
{
    (void)state;
    assert_true(element_holds(TYPE_s8, -128) && element_holds(TYPE_s8, 127) && element_holds(TYPE_u8, 255));
    assert_false(element_holds(TYPE_s8, 128) || element_holds(TYPE_u8, -1) || element_holds(TYPE_u8, 0.5));
    assert_true(element_holds(TYPE_u64, UINT64_MAX) && element_holds(TYPE_s64, INT64_MIN));
    assert_false(element_holds(TYPE_u64, 0x1p64) || element_holds(TYPE_s64, 0x1p63) || element_holds(TYPE_s32, NAN));
    assert_true(element_holds(TYPE_f32, INFINITY) && element_holds(TYPE_f32, 0.1));
    assert_false(element_holds(TYPE_f32, 1e39));
}

static void values_print_with_the_fewest_digits(void **state)
{
    (void)state;
    assert_string_equal(element_format(TYPE_f32, 0.1F).text, "0.1");
    assert_string_equal(element_format(TYPE_f64, 0.1F).text, "0.10000000149011612");
    assert_string_equal(element_format(TYPE_f32, 1000).text, "1000");
    assert_string_equal(element_format(TYPE_f32, 1e30F).text, "1e+30");
    assert_string_equal(element_format(TYPE_s64, INT64_MIN).text, "-9223372036854775808");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_half_survives_a_round_trip),    cmocka_unit_test(halves_round_to_nearest_even),
        cmocka_unit_test(numbers_parse_as_people_write_them),  cmocka_unit_test(types_hold_their_range_and_no_more),
        cmocka_unit_test(values_print_with_the_fewest_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
