/* Comparing what a launch has left with what the GPU left, and saying where they first differ. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "frontend/record/replay.h"
#include "sim/report/source.h"
#include "sim/report/words.h"

enum { STRIDE = 64, MAX_TEXT_SHOWN = 120 };

struct difference {
    const struct twin *twin;
    uint64_t offset;
    enum type type;
    uint64_t real, simulated; /* the bits */
    struct writer writer;
};

struct tally_of_differences {
    struct difference first;
    uint64_t wrong, tolerated, most_ulps;
};

static bool is_wide_float(enum type type)
{
    return type_is_float(type) && type_bits(type) >= 16;
}

static double float_value(enum type type, uint64_t bits)
{
    if (type == TYPE_f64)
        return ((union {
                   uint64_t bits;
                   double value;
               }){bits})
            .value;
    if (type != TYPE_f16)
        return ((union {
                   uint32_t bits;
                   float value;
               }){type == TYPE_bf16 ? bits << 16 : bits})
            .value;
    int32_t exponent = (int32_t)(bits >> 10 & 0x1f), fraction = (int32_t)(bits & 0x3ff);
    double size = exponent == 0x1f ? (fraction ? NAN : INFINITY)
                  : exponent       ? ldexp(0x400 + fraction, exponent - 25)
                                   : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

/* Counts the floats in order, with -0 just below +0. */
static uint64_t rank_of(enum type type, uint64_t bits)
{
    uint64_t sign = bit(type_bits(type) - 1);
    return bits & sign ? ~bits & (sign - 1) : bits | sign;
}

static uint64_t ulps_between(const struct difference *difference)
{
    uint64_t a = rank_of(difference->type, difference->real), b = rank_of(difference->type, difference->simulated);
    return max_u64(a, b) - min_u64(a, b);
}

static bool has_distance(const struct difference *difference)
{
    return is_wide_float(difference->type) && !isnan(float_value(difference->type, difference->real)) &&
           !isnan(float_value(difference->type, difference->simulated));
}

static bool is_tolerated(const struct difference *difference, struct tolerance tolerance)
{
    if (!is_wide_float(difference->type) || (!tolerance.ulps && tolerance.relative == 0))
        return false;
    double real = float_value(difference->type, difference->real);
    double simulated = float_value(difference->type, difference->simulated);
    if (!isfinite(real) || !isfinite(simulated))
        return isnan(real) && isnan(simulated);
    return ulps_between(difference) <= tolerance.ulps || fabs(simulated - real) <= tolerance.relative * fabs(real);
}

/* The element that holds a wrong byte. Its type is that of the store, if there was one. */
static struct difference element_at(const struct replay *replay, const struct twin *twin, uint64_t offset)
{
    struct difference difference = {twin, .writer = writer_of(twin, offset)};
    difference.type = difference.writer.site ? replay->sites[difference.writer.site - 1].type : TYPE_b32;
    if (offset - offset % type_bytes(difference.type) + type_bytes(difference.type) > twin->simulated.size)
        difference.type = TYPE_b8;
    uint32_t bytes = type_bytes(difference.type);
    difference.offset = offset - offset % bytes;
    memcpy(&difference.real, twin->expected + difference.offset, bytes);
    memcpy(&difference.simulated, twin->simulated.host + difference.offset, bytes);
    return difference;
}

static uint64_t next_wrong_byte(const struct twin *twin, uint64_t offset)
{
    const uint8_t *actual = (const uint8_t *)twin->simulated.host;
    while (offset + STRIDE <= twin->simulated.size && memcmp(actual + offset, twin->expected + offset, STRIDE) == 0)
        offset += STRIDE;
    while (offset < twin->simulated.size && actual[offset] == twin->expected[offset])
        offset++;
    return offset;
}

static void count_differences(const struct replay *replay, const struct twin *twin, struct tolerance tolerance,
                              struct tally_of_differences *tally)
{
    for (uint64_t offset = 0; (offset = next_wrong_byte(twin, offset)) < twin->simulated.size;) {
        const struct difference difference = element_at(replay, twin, offset);
        offset = difference.offset + type_bytes(difference.type);
        if (is_tolerated(&difference, tolerance)) {
            tally->tolerated++;
            continue;
        }
        if (!tally->wrong++)
            tally->first = difference;
        if (has_distance(&difference))
            tally->most_ulps = max_u64(tally->most_ulps, ulps_between(&difference));
    }
}

static void describe_value(const char *side, enum type type, uint64_t bits, struct diag *text)
{
    diag_append(text, "\n  %-10s ", side);
    if (is_wide_float(type))
        diag_append(text, "%.*g", type == TYPE_f64 ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG, float_value(type, bits));
    else if (type_is_signed(type))
        diag_append(text, "%" PRId64, sign_extend(bits, type_bits(type)));
    else
        diag_append(text, "%" PRIu64, bits);
    diag_append(text, " (0x%0*" PRIx64 ")", 2 * (int)type_bytes(type), bits);
}

static void describe_site(const struct store_site *site, struct diag *text)
{
    const struct instruction *instruction = site->program->sites[site->pc].instruction;
    char ptx[MAX_TEXT_SHOWN];
    struct sources sources = {0};
    instruction_one_line(instruction, ptx, sizeof ptx);
    diag_append(text, "\n  at ");
    program_describe(site->program, site->pc, text);
    diag_append(text, ": %s", ptx);
    const char *line =
        sources_load(&sources, site->program, &(struct diag){0}) ? sources_line(&sources, instruction->source) : NULL;
    if (line)
        diag_append(text, "\n    %.*s", MAX_TEXT_SHOWN, line + strspn(line, " "));
    sources_free(&sources);
}

static void describe_writer(const struct replay *replay, struct writer writer, struct diag *text)
{
    if (!writer.site) {
        diag_append(text, "\n  no simulated thread stored it");
        return;
    }
    const struct store_site *site = &replay->sites[writer.site - 1];
    struct dim3 block = dim3_index(writer.block, site->grid), thread = dim3_index(writer.thread, site->block);
    diag_append(text, "\n  stored by block (%u, %u, %u), thread (%u, %u, %u)", block.x, block.y, block.z, thread.x,
                thread.y, thread.z);
    describe_site(site, text);
}

static void describe(const struct replay *replay, const struct tally_of_differences *tally, struct diag *text)
{
    const struct difference *first = &tally->first;
    twin_describe(first->twin, text);
    diag_append(text, ", element %" PRIu64 " (%s, at byte %" PRIu64 ")", first->offset / type_bytes(first->type),
                type_info[first->type].name, first->offset);
    describe_value("GPU", first->type, first->real, text);
    describe_value("simulated", first->type, first->simulated, text);
    if (has_distance(first))
        diag_append(text, ", %s ulp away", grouped(ulps_between(first)).text);
    describe_writer(replay, first->writer, text);
    diag_append(text, "\n  different in all: %s", counted(tally->wrong, "element").text);
    if (tally->most_ulps)
        diag_append(text, ", up to %s ulp away", grouped(tally->most_ulps).text);
}

/* The one that stored the element, if that will do. NULL if the launch ran none. */
static const struct store_site *find_ordering_atomic(const struct replay *replay, struct writer writer)
{
    if (writer.site && replay->sites[writer.site - 1].depends_on_order)
        return &replay->sites[writer.site - 1];
    for (uint32_t i = 0; i < replay->site_count; i++)
        if (replay->sites[i].depends_on_order)
            return &replay->sites[i];
    return NULL;
}

enum outcome_of_launch replay_compare(const struct replay *replay, const struct validation_settings *settings,
                                      struct diag *text)
{
    struct tally_of_differences tally = {0};
    for (size_t i = 0; i < replay->twin_count; i++)
        count_differences(replay, &replay->twins[i], settings->tolerance, &tally);
    if (!tally.wrong)
        return tally.tolerated ? LAUNCH_TOLERATED : LAUNCH_IDENTICAL;
    describe(replay, &tally, text);
    if (*replay->other_input.message) {
        diag_append(text, "\n  the host gave different inputs: %s is not what the GPU started from",
                    replay->other_input.message);
        return LAUNCH_OTHER_INPUTS;
    }
    const struct store_site *atomic = find_ordering_atomic(replay, tally.first.writer);
    if (!atomic)
        return LAUNCH_DIFFERENT;
    if (tally.first.writer.site && atomic == &replay->sites[tally.first.writer.site - 1]) {
        diag_append(text, "\n  the result depends on the order of atomics, which a GPU does not fix");
    } else {
        diag_append(text, "\n  the result may depend on the order of atomics, which a GPU does not fix; one is");
        describe_site(atomic, text);
    }
    return settings->allows_atomic_order ? LAUNCH_REORDERED : LAUNCH_DIFFERENT;
}
