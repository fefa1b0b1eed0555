/* Configs and launch files. */
#include <stdlib.h>
#include <string.h>

#include "frontend/launch/job.h"
#include "sim/config/export.h"
#include "sim/file.h"
#include "tests/fuzz/targets.h"

enum { MAX_TIMED_SMS = 16, MAX_TIMED_CACHE_BYTES = 2 << 20, MAX_FILLED = 1 << 14, MAX_PRINTED = 100 };

static bool names_a_folder(const struct node *node)
{
    for (size_t i = 0; i < node->count; i++)
        if (names_a_folder(node->items[i]))
            return true;
    for (const char *slash = node->text; (slash = strchr(slash, '/')); slash++)
        if (slash == node->text || strncasecmp(slash - 1, "T/s", 3) != 0)
            return true;
    return false;
}

/* These files name others to read, load and write, and a random name must not lead out of the current folder. */
static bool stays_in_folder(const uint8_t *bytes, size_t size, struct diag *diag)
{
    struct document *document = document_parse("input.yaml", (const char *)bytes, size, diag);
    bool stays = document && (!names_a_folder(document_root(document)) ||
                              diag_fail(diag, DIAG_BAD_INPUT, "the fuzzer does not try other folders"));
    document_free(document);
    return stays;
}

static void require_same_after_printing(const struct config *config)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    REQUIRE(stream);
    config_print(stream, config);
    REQUIRE(fclose(stream) == 0);
    struct config again;
    struct diag diag;
    REQUIRE(config_load(&again, as_file("printed.yaml", (const uint8_t *)text, size), &diag));
    json_t *values = config_values_json(config), *values_again = config_values_json(&again);
    REQUIRE(json_equal(values, values_again));
    json_decref(values);
    json_decref(values_again);
    free(text);
}

/* No config that is accepted may crash or hang the timing model. Large ones would slow the search too much, and a
 * plug-in is code to load. */
static void time_a_kernel(const struct config *config)
{
    if (*config->plugin_paths || config->sm_count > MAX_TIMED_SMS || config->l2_size > MAX_TIMED_CACHE_BYTES)
        return;
    struct diag diag;
    size_t size = 0;
    char *ptx = file_read("every-unit.ptx", MAX_PTX_BYTES, &size, &diag);
    REQUIRE(ptx && exercise_ptx(config, false, ptx, size, &diag));
    free(ptx);
}

bool try_config(const uint8_t *bytes, size_t size, struct diag *diag)
{
    struct config config;
    if (!stays_in_folder(bytes, size, diag) || !config_load(&config, as_file("input.yaml", bytes, size), diag))
        return false;
    require_same_after_printing(&config);
    time_a_kernel(&config);
    return true;
}

static bool refuse_to_compile(const void *context, const char *source, char *ptx_path, struct diag *diag)
{
    (void)context;
    *ptx_path = '\0';
    return diag_fail(diag, DIAG_BAD_INPUT, "the fuzzer does not compile %s", source);
}

static void use_contents(const struct contents *contents)
{
    struct diag mismatch;
    if (contents->count > MAX_FILLED)
        return;
    contents_fill(contents);
    contents_match(contents, &mismatch);
    if (contents->count <= MAX_PRINTED)
        contents_print(contents, null_stream());
}

bool try_launch(const uint8_t *bytes, size_t size, struct diag *diag)
{
    struct plan plan = {.compiler = {.to_ptx = refuse_to_compile}};
    struct job job = {0};
    const struct run_settings settings = {.config = *small_chip(false)};
    bool accepted = stays_in_folder(bytes, size, diag) &&
                    plan_read_file(&plan, as_file("input.yaml", bytes, size), diag) &&
                    job_open(&job, &plan, &settings, &(struct run_hooks){0}, diag) && job_bind(&job, diag);
    for (size_t i = 0; accepted && i < plan.buffer_count; i++)
        use_contents(&job.contents[i]);
    job_close(&job);
    plan_free(&plan);
    return accepted;
}
