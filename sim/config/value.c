#include "sim/config/value.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "isa/bits.h"
#include "sim/timing/policy.h"

enum { MAX_SUFFIXES = 16, MAX_DIGITS = 20, MAX_EXPONENT = 99 };

/* One of it is `scale` x 10^`exponent` of the member's unit. */
struct suffix {
    const char *name;
    uint64_t scale;
    int32_t exponent;
};

struct quantity {
    const char *wanted, *smallest_step;
    struct suffix suffixes[MAX_SUFFIXES]; /* the first is also the unit of a bare number */
};

#define SIZE_PREFIX(letter, shift)                                   \
    {letter "iB", 1ULL << shift, 0}, {letter "B", 1ULL << shift, 0}, \
    {                                                                \
        letter, 1ULL << shift, 0                                     \
    }

static const struct quantity quantities[KIND_FLAG] = {
    [KIND_COUNT] = {"a whole number", "1", {{"", 1, 0}, {"K", 1024, 0}}},
    [KIND_CYCLES] = {"a whole number of cycles", "1", {{"", 1, 0}, {"cycle", 1, 0}, {"cycles", 1, 0}}},
    [KIND_BYTES] = {"a size in B, KiB, MiB or GiB",
                    "1B",
                    {{"B", 1, 0},
                     {"bytes", 1, 0},
                     SIZE_PREFIX("K", 10),
                     SIZE_PREFIX("M", 20),
                     SIZE_PREFIX("G", 30),
                     SIZE_PREFIX("T", 40)}},
    [KIND_MHZ] = {"a frequency in MHz or GHz", "1MHz", {{"MHz", 1, 0}, {"GHz", 1, 3}, {"kHz", 1, -3}, {"Hz", 1, -6}}},
    [KIND_MTS] = {"a rate in MT/s or GT/s",
                  "1MT/s",
                  {{"MT/s", 1, 0}, {"GT/s", 1, 3}, {"MHz", 1, 0}, {"GHz", 1, 3}, {"Mbps", 1, 0}, {"Gbps", 1, 3}}},
    [KIND_NS] = {"a time in ps, ns or us", "1ps", {{"ns", 1, 3}, {"ps", 1, 0}, {"us", 1, 6}, {"\u00b5s", 1, 6}}},
    [KIND_PERCENT] = {"a percentage", "1%", {{"%", 1, 0}}},
    [KIND_VERSION] = {"a version", "0.1", {{"", 1, 1}}},
};

/* The word for a choice, or NULL one past the last. Even flag words are false and odd ones true. */
static const char *choice_word(enum field_kind kind, uint64_t index)
{
    static const char *const flags[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    static const char *const pipes[ARITHMETIC_PIPES + 1] = {
        [PIPE_ALU] = "alu", [PIPE_INT] = "int", [PIPE_FP64] = "fp64", [PIPE_SFU] = "sfu", [PIPE_TENSOR] = "tensor"};
    switch (kind) {
    case KIND_FLAG: return flags[index];
    case KIND_PIPE: return pipes[index];
    case KIND_SCHEDULER: return scheduler_policies[index].name;
    case KIND_PLACEMENT: return placement_policies[index].name;
    case KIND_INDEXING: return indexing_policies[index].name;
    case KIND_REPLACEMENT: return replacement_policies[index].name;
    case KIND_BYPASS: return bypass_policies[index].name;
    case KIND_OBSERVERS: return index ? NULL : "none";
    default: return NULL;
    }
}

static uint64_t choice_count(enum field_kind kind)
{
    uint64_t count = 0;
    while (choice_word(kind, count))
        count++;
    return kind == KIND_FLAG ? 2 : count;
}

bool value_in_range(const struct config_field *field, uint64_t value)
{
    if (field_is_choice(field))
        return value < choice_count(field->kind) || (field_takes_plugin(field) && value == CHOICE_PLUGIN);
    return value >= field->least && value <= field->greatest;
}

static const char *skip_spaces(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

static bool is_word(const char *text, const char *word)
{
    text = skip_spaces(text);
    size_t length = strlen(word);
    return strncasecmp(text, word, length) == 0 && !*skip_spaces(text + length);
}

static bool parse_choice(const struct config_field *field, const char *text, uint64_t *value, struct location at,
                         struct diag *diag)
{
    for (uint64_t i = 0; choice_word(field->kind, i); i++) {
        if (is_word(text, choice_word(field->kind, i))) {
            *value = i % choice_count(field->kind);
            return true;
        }
    }
    return diag_fail_at(diag, DIAG_BAD_INPUT, at, "%s cannot be '%.80s'; write one of: %s", field->key, text,
                        value_spell_range(field).text);
}

/* digits x 10^exponent, which holds "1.4" exactly where a double would not. */
struct decimal {
    uint128 digits;
    int32_t exponent;
};

/* Returns what follows the number, or NULL if the text does not start with one. */
static const char *scan_decimal(const char *text, struct decimal *number)
{
    uint32_t digit_count = 0;
    bool past_point = false;
    for (text += *text == '+';; text++) {
        if (isdigit((unsigned char)*text) && digit_count++ < MAX_DIGITS) {
            number->digits = number->digits * 10 + (uint32_t)(*text - '0');
            number->exponent -= past_point;
        } else if (*text == '.' && !past_point) {
            past_point = true;
        } else if (*text != '_' || !digit_count) {
            break;
        }
    }
    if (!digit_count || digit_count > MAX_DIGITS)
        return NULL;
    if (*text != 'e' && *text != 'E')
        return text;
    char *end = NULL;
    long exponent = strtol(text + 1, &end, 10);
    if (end == text + 1 || exponent < -MAX_EXPONENT || exponent > MAX_EXPONENT)
        return NULL;
    number->exponent += (int32_t)exponent;
    return end;
}

static const struct suffix *find_suffix(const struct quantity *quantity, const char *text)
{
    for (const struct suffix *suffix = quantity->suffixes; suffix->name; suffix++)
        if (is_word(text, suffix->name))
            return suffix;
    return is_word(text, "") ? &quantity->suffixes[0] : NULL;
}

/* False if the product has a fraction. One that is too large becomes UINT64_MAX, which no range holds. */
static bool apply_suffix(struct decimal number, const struct suffix *suffix, uint64_t *value)
{
    uint128 product = number.digits * suffix->scale;
    int32_t exponent = number.exponent + suffix->exponent;
    for (; exponent > 0 && product < UINT64_MAX; exponent--)
        product *= 10;
    for (; exponent < 0 && product % 10 == 0; exponent++)
        product /= 10;
    *value = product < UINT64_MAX ? (uint64_t)product : UINT64_MAX;
    return exponent >= 0;
}

static bool parse_quantity(const struct config_field *field, const char *text, uint64_t *value, struct location at,
                           struct diag *diag)
{
    const struct quantity *quantity = &quantities[field->kind];
    struct decimal number = {0};
    const char *rest = scan_decimal(skip_spaces(text), &number);
    const struct suffix *suffix = rest ? find_suffix(quantity, rest) : NULL;
    uint64_t scaled = 0;
    if (!suffix)
        return diag_fail_at(diag, DIAG_BAD_INPUT, at, "%s cannot be '%.80s'; write %s from %s, such as %s", field->key,
                            text, quantity->wanted, value_spell_range(field).text, field->default_text);
    if (!apply_suffix(number, suffix, &scaled))
        return diag_fail_at(diag, DIAG_BAD_INPUT, at, "%s cannot be '%.80s'; write %s in steps of %s, such as %s",
                            field->key, text, quantity->wanted, quantity->smallest_step, field->default_text);
    if (!value_in_range(field, scaled))
        return diag_fail_at(diag, DIAG_BAD_INPUT, at, "%s cannot be '%.80s'; its range is %s", field->key, text,
                            value_spell_range(field).text);
    *value = scaled;
    return true;
}

bool value_parse(const struct config_field *field, const char *text, uint64_t *value, struct location at,
                 struct diag *diag)
{
    return (field_is_choice(field) ? parse_choice : parse_quantity)(field, text, value, at, diag);
}

PRINTF_LIKE(1, 2) static struct value_text spell(const char *format, ...)
{
    struct value_text spelt;
    va_list args;
    va_start(args, format);
    vsnprintf(spelt.text, sizeof spelt.text, format, args);
    va_end(args);
    return spelt;
}

static struct value_text spell_bytes(uint64_t bytes)
{
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    uint32_t power = bytes ? min_u64(lowest_bit(bytes) / 10, COUNT_OF(names) - 1) : 0;
    return spell("%" PRIu64 "%s", bytes >> (10 * power), names[power]);
}

static struct value_text spell_nanoseconds(uint64_t picoseconds)
{
    uint64_t fraction = picoseconds % 1000;
    if (!fraction)
        return spell("%" PRIu64 "ns", picoseconds / 1000);
    int places = 3;
    for (; fraction % 10 == 0; fraction /= 10)
        places--;
    return spell("%" PRIu64 ".%0*" PRIu64 "ns", picoseconds / 1000, places, fraction);
}

struct value_text value_spell(enum field_kind kind, uint64_t value)
{
    if (kind >= KIND_FLAG)
        return value < choice_count(kind) ? spell("%s", choice_word(kind, value)) : spell("%" PRIu64, value);
    switch (kind) {
    case KIND_BYTES: return spell_bytes(value);
    case KIND_NS: return spell_nanoseconds(value);
    case KIND_VERSION: return spell("%" PRIu64 ".%" PRIu64, value / 10, value % 10);
    default: return spell("%" PRIu64 "%s", value, quantities[kind].suffixes[0].name);
    }
}

struct value_text field_spell(const struct config *config, const struct config_field *field)
{
    const char *path = field_plugin(config, field);
    return path ? spell("%s", path) : value_spell(field->kind, field_value(config, field));
}

struct value_text value_spell_range(const struct config_field *field)
{
    if (!field_is_choice(field))
        return spell("%s to %s", value_spell(field->kind, field->least).text,
                     value_spell(field->kind, field->greatest).text);
    struct value_text list = value_spell(field->kind, 0);
    for (uint64_t i = 1; i < choice_count(field->kind); i++)
        list = spell("%s, %s", list.text, choice_word(field->kind, i));
    return field_takes_plugin(field) ? spell("%s, FILE" PLUGIN_EXTENSION, list.text) : list;
}
