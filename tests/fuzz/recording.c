/* Recordings, checked and then held against tests/record/curve.yaml as `simtlab validate` does. */
#include <string.h>

#include "frontend/launch/job.h"
#include "frontend/record/recording.h"
#include "tests/fuzz/targets.h"

static bool ignore_record(void *context, json_t *launch, struct diag *diag)
{
    (void)context, (void)launch, (void)diag;
    return true;
}

static bool validate(const char *path, bool is_tolerant, struct diag *diag)
{
    struct run_settings settings = settings_defaults();
    settings.config = *small_chip(false);
    settings.functional = true;
    settings.reports = settings.progress_bar = false;
    settings.threads = 1;
    settings.validation = (struct validation_settings){.tolerance = {is_tolerant ? 4 : 0, is_tolerant ? 1e-3 : 0}};
    snprintf(settings.validation.recording, DESCRIPTOR_PATH_SIZE, "%s", path);
    snprintf(settings.validation.cursor, DESCRIPTOR_PATH_SIZE, "%s", as_file("cursor", (const uint8_t *)"", 0));
    struct plan plan = {0};
    struct job job = {0};
    REQUIRE(plan_read_file(&plan, "curve.yaml", diag));
    REQUIRE(job_open(&job, &plan, &settings, &(struct run_hooks){.record = ignore_record}, diag));
    REQUIRE(job_bind(&job, diag));
    bool accepted = true;
    for (size_t i = 0; i < plan.buffer_count; i++)
        contents_fill(&job.contents[i]);
    for (size_t i = 0; accepted && i < plan.launch_count; i++)
        accepted = runner_launch(&job.runner, &job.launches[i], 1, diag);
    job_close(&job);
    plan_free(&plan);
    return accepted;
}

bool try_recording(const uint8_t *bytes, size_t size, struct diag *diag)
{
    const char *path = as_file("input.rec", bytes, size);
    struct recording recording;
    struct ending ending;
    bool is_sound = recording_open(&recording, path, path, diag) && recording_verify(&recording, &ending, diag);
    recording_close(&recording);
    return is_sound && validate(path, size % 2, diag);
}
