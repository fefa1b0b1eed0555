#include "tests/fuzz/targets.h"

#include <stdlib.h>
#include <string.h>

#include "isa/bits.h"

const struct target *target_named(const char *name)
{
    static const struct target targets[] = {
        {"ptx", try_ptx}, {"fatbin", try_fatbin}, {"config", try_config},       {"launch", try_launch},
        {"npy", try_npy}, {"trace", try_trace},   {"recording", try_recording},
    };
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcmp(targets[i].name, name) == 0)
            return &targets[i];
    return NULL;
}

bool target_try(const struct target *target, const uint8_t *bytes, size_t size, struct diag *diag)
{
    diag->kind = DIAG_NONE;
    diag->message[0] = '\0';
    bool accepted = target->function(bytes, size, diag);
    REQUIRE(accepted || (diag->kind != DIAG_NONE && strstr(diag->message, "error: ")));
    return accepted;
}

void fail_requirement(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

const char *as_file(const char *name, const uint8_t *bytes, size_t size)
{
    /* Emptying a file makes some file systems write it to disk. */
    remove(name);
    FILE *stream = fopen(name, "wbe");
    REQUIRE(stream && fwrite(bytes, 1, size, stream) == size && fclose(stream) == 0);
    return name;
}

FILE *null_stream(void)
{
    static FILE *stream;
    REQUIRE(stream || (stream = fopen("/dev/null", "we")));
    return stream;
}

const struct config *small_chip(bool has_64_lanes)
{
    static struct config chips[2];
    struct config *chip = &chips[has_64_lanes];
    struct diag diag;
    REQUIRE(chip->sm_count ||
            (config_load(chip, has_64_lanes ? "gcn" : "h100", &diag) && config_set(chip, "dram.size", "16MiB", &diag) &&
             config_set(chip, "sm.count", "2", &diag) && config_validate(chip, &diag)));
    return chip;
}
