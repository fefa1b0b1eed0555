#include "sim/config/validate.h"

#include <assert.h>
#include <inttypes.h>

#include "isa/bits.h"
#include "sim/config/value.h"

enum {
    MAX_WARPS_PER_SCHEDULER = 64, /* a scheduler's warps are the bits of one mask */
    MAX_CACHE_LINES = 1 << 24,    /* this and the next bound the host's memory */
    MAX_SM_STORAGE_GIB = 2,
};

struct checker {
    const struct config *config;
    const struct origin *origins;
    struct diag *diag;
};

/* A rule names its keys by their members, so that the compiler checks them. */
#define MEMBERS(...) ((const uint64_t *const[]){__VA_ARGS__, NULL})

static const struct config_field *field_of(const struct checker *checker, const uint64_t *member)
{
    size_t offset = (size_t)((const char *)member - (const char *)checker->config), index = 0;
    while (index + 1 < CONFIG_FIELD_COUNT && config_fields[index].offset != offset)
        index++;
    assert(config_fields[index].offset == offset);
    return &config_fields[index];
}

static const char *key_of(const struct checker *checker, const uint64_t *member)
{
    return field_of(checker, member)->key;
}

/* States the rule, then the value of each key in it. */
PRINTF_LIKE(3, 4)
static bool fail_rule(const struct checker *checker, const uint64_t *const *members, const char *format, ...)
{
    struct origin latest = {0};
    for (size_t i = 0; members[i]; i++) {
        const struct origin *origin = &checker->origins[field_of(checker, members[i]) - config_fields];
        if (origin->order > latest.order)
            latest = *origin;
    }
    va_list args;
    va_start(args, format);
    diag_vfail_at(checker->diag, DIAG_BAD_INPUT, latest.at, format, args);
    va_end(args);
    for (size_t i = 0; members[i]; i++) {
        const struct config_field *field = field_of(checker, members[i]);
        const char *joint = i == 0 ? ", but" : members[i + 1] ? "," : " and";
        diag_append(checker->diag, "%s %s is %s", joint, field->key, value_spell(field->kind, *members[i]).text);
    }
    if (members[1])
        diag_append(checker->diag, "; change one of them");
    return false;
}

static bool check_ranges(const struct checker *checker)
{
    for (const struct config_field *field = config_fields; field < config_fields + CONFIG_FIELD_COUNT; field++) {
        const uint64_t *member = (const uint64_t *)((const char *)checker->config + field->offset);
        if (!value_in_range(field, *member))
            return fail_rule(checker, MEMBERS(member), "the range of %s is %s", field->key,
                             value_spell_range(field).text);
    }
    return true;
}

static bool check_powers_of_two(const struct checker *checker)
{
    const struct config *c = checker->config;
    const uint64_t *const members[] = {
        &c->shared_banks, &c->shared_bank_width, &c->shared_interleave, &c->constant_line,   &c->l1_line,  &c->l1_fill,
        &c->l2_line,      &c->l2_fill,           &c->dram_burst,        &c->dram_interleave, &c->dram_row,
    };
    for (size_t i = 0; i < COUNT_OF(members); i++)
        if (!is_power_of_two(*members[i]))
            return fail_rule(checker, MEMBERS(members[i]), "%s must be a power of two", key_of(checker, members[i]));
    return true;
}

static bool check_order(const struct checker *checker)
{
    const struct config *c = checker->config;
    const struct {
        const uint64_t *part, *whole;
    } pairs[] = {
        {&c->shared_interleave, &c->shared_bank_width},
        {&c->shared_reserved, &c->shared_size},
        {&c->l1_fill, &c->l1_line},
        {&c->l2_fill, &c->l2_line},
        {&c->l1_line, &c->l2_line},
        {&c->constant_line, &c->l2_line},
        {&c->dram_burst, &c->l2_line},
        {&c->l2_line, &c->dram_interleave},
        {&c->dram_interleave, &c->dram_row},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (*pairs[i].part > *pairs[i].whole)
            return fail_rule(checker, MEMBERS(pairs[i].part, pairs[i].whole), "%s may not exceed %s",
                             key_of(checker, pairs[i].part), key_of(checker, pairs[i].whole));
    return true;
}

static bool check_warps(const struct checker *checker)
{
    const struct config *c = checker->config;
    if (!is_power_of_two(c->warp_size))
        return fail_rule(checker, MEMBERS(&c->warp_size), "a warp has 32 or 64 lanes");
    if (c->max_warps > MAX_WARPS_PER_SCHEDULER * c->schedulers)
        return fail_rule(checker, MEMBERS(&c->max_warps, &c->schedulers), "a scheduler holds at most %d warps",
                         MAX_WARPS_PER_SCHEDULER);
    return true;
}

static bool check_sets(const struct checker *checker)
{
    const struct config *c = checker->config;
    if (c->constant_size < c->constant_line * c->constant_ways)
        return fail_rule(checker, MEMBERS(&c->constant_size, &c->constant_line, &c->constant_ways),
                         "the constant cache must hold at least one set (line x ways)");
    if (c->l1_size < c->l1_line * c->l1_ways)
        return fail_rule(checker, MEMBERS(&c->l1_size, &c->l1_line, &c->l1_ways),
                         "L1 must hold at least one set (line x ways)");
    if (c->l2_size < c->l2_slices * c->l2_line * c->l2_ways)
        return fail_rule(checker, MEMBERS(&c->l2_size, &c->l2_slices, &c->l2_line, &c->l2_ways),
                         "each L2 slice must hold at least one set (line x ways)");
    return true;
}

static bool check_host_memory(const struct checker *checker)
{
    const struct config *c = checker->config;
    uint64_t largest_l1 = c->l1_size + (c->l1_takes_unused_shared ? c->shared_size : 0);
    uint64_t lines_per_sm = largest_l1 / c->l1_line + c->constant_size / c->constant_line;
    uint64_t lines = c->sm_count * lines_per_sm + c->l2_size / c->l2_line;
    if (lines > MAX_CACHE_LINES)
        return fail_rule(checker, MEMBERS(&c->sm_count, &c->l1_size, &c->shared_size, &c->constant_size, &c->l2_size),
                         "the chip's caches may have %d lines in all, not %" PRIu64, MAX_CACHE_LINES, lines);
    if (c->sm_count * (c->register_count * sizeof(uint32_t) + c->shared_size) > (uint64_t)MAX_SM_STORAGE_GIB << 30)
        return fail_rule(checker, MEMBERS(&c->sm_count, &c->register_count, &c->shared_size),
                         "the chip's registers and shared memory may take %dGiB in all", MAX_SM_STORAGE_GIB);
    return true;
}

bool config_validate_at(const struct config *config, const struct origin *origins, struct diag *diag)
{
    struct checker checker = {config, origins, diag};
    return check_ranges(&checker) && check_powers_of_two(&checker) && check_order(&checker) && check_warps(&checker) &&
           check_sets(&checker) && check_host_memory(&checker);
}

bool config_validate(const struct config *config, struct diag *diag)
{
    static const struct origin unknown[CONFIG_FIELD_COUNT];
    return config_validate_at(config, unknown, diag);
}
