/* simtlab record */
#include "frontend/record/record_command.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "frontend/cli/commands.h"
#include "frontend/cli/launch_options.h"
#include "frontend/cli/own_files.h"
#include "frontend/cli/program.h"
#include "frontend/cli/run_options.h"
#include "frontend/cli/source.h"
#include "frontend/cli/target.h"
#include "frontend/record/plan_on_gpu.h"
#include "frontend/record/witness.h"
#include "frontend/spool.h"
#include "isa/bits.h"
#include "sim/file.h"
#include "sim/report/words.h"

#define LAYER_NAME "simtlab-record-opencl.so"

const struct option_group driver_options = {
    "The real GPU",
    (const struct option_spec[]){
        {"--driver", "LIBRARY", "the CUDA driver to record on\n(default: the system's " DRIVER_NAME ")"},
        {0},
    },
};

static const struct option_group output_options = {
    "The recording",
    (const struct option_spec[]){
        {"-o", "FILE", "where to write it"},
        {"--quiet", NULL, "print errors only"},
        {0},
    },
};

static const struct command_syntax syntax = {
    .introduction = TARGET_USAGE(
        "record -o FILE") "Runs on this machine's GPU, or an OpenCL program on its own platform, and stores\n"
                          "what each launch read and wrote, for 'simtlab validate'. The exit status is as\n"
                          "for 'run', or 2 if no recording could be made.\n",
    .groups = (const struct option_group *const[]){&output_options, &driver_options, &launch_options, &print_options,
                                                   &source_options, NULL},
    .examples = "  simtlab record -o saxpy.rec programs/saxpy/launch.yaml\n"
                "  simtlab record -o run.rec -- ./app\n",
    .takes_program = true,
    .prepare = source_prepare_program,
};

struct session {
    const struct command_line *line;
    struct run_settings settings;
    char path[DESCRIPTOR_PATH_SIZE], driver[PATH_MAX];
    struct ending ending;
    bool has_failed;
};

void name_descriptor(int descriptor, char path[DESCRIPTOR_PATH_SIZE])
{
    snprintf(path, DESCRIPTOR_PATH_SIZE, "/proc/%ld/fd/%d", (long)getpid(), descriptor);
}

/* An OpenCL program needs no CUDA driver, so the system's may be missing: the path is then empty. */
static bool find_driver(struct session *session, struct diag *diag)
{
    const char *named = option_value(session->line, "--driver");
    void *library = dlopen(named ? named : DRIVER_NAME, RTLD_LAZY);
    struct link_map *file;
    if (!library)
        return !named || diag_fail(diag, DIAG_BAD_INPUT, "cannot load the --driver: %s", dlerror());
    return (dlsym(library, "cuInit") && dlinfo(library, RTLD_DI_LINKMAP, &file) == 0 &&
            realpath(file->l_name, session->driver)) ||
           diag_fail(diag, DIAG_BAD_INPUT, "'%s' is not a CUDA driver", named ? named : DRIVER_NAME);
}

static bool record_plan(struct session *session, struct diag *diag)
{
    struct plan plan = {0};
    struct job job = {0};
    struct gpu gpu = {0};
    bool recorded = launch_options_read(session->line, &plan, diag) &&
                    job_open(&job, &plan, &session->settings, &(struct run_hooks){0}, diag) && job_bind(&job, diag) &&
                    gpu_open(&gpu, session->driver, session->path, diag) && job_record(&job, &gpu, diag);
    job.runner.settings.reports = !option_value(session->line, "--quiet");
    if (recorded)
        session->ending = (struct ending){(json_int_t)gpu.ledger.launches, job_check(&job) ? STATUS_OK : STATUS_FAULT};
    gpu_close(&gpu);
    job_close(&job);
    plan_free(&plan);
    return recorded;
}

/* Our runtime and cuBLAS then reach the GPU through the interposer, and OpenCL's loader goes through the layer. */
static bool interpose(const struct session *session, struct diag *diag)
{
    const char *const folders[] = {BUILT_RECORD_FOLDER, INSTALLED_DRIVER_FOLDER "/record"};
    char folder[PATH_MAX], layer[2 * PATH_MAX];
    if (!put_cuda_driver_first(diag) || !find_own_file(folders, COUNT_OF(folders), DRIVER_NAME, folder, diag))
        return false;
    snprintf(layer, sizeof layer, "%s/" LAYER_NAME, folder);
    return set_list("LD_LIBRARY_PATH", folder, getenv("LD_LIBRARY_PATH"), diag) &&
           (access(layer, R_OK) != 0 || set_list("OPENCL_LAYERS", getenv("OPENCL_LAYERS"), layer, diag)) &&
           set_list(RECORDING_VARIABLE, session->path, NULL, diag) &&
           set_list(DRIVER_VARIABLE, session->driver, NULL, diag);
}

static bool count_launch(void *context, json_t *record, struct diag *diag)
{
    (void)diag;
    struct session *session = context;
    session->ending.launches++;
    session->has_failed |= json_is_true(json_object_get(record, "failed"));
    return true;
}

static bool record_program(struct session *session, struct diag *diag)
{
    char *const *argv = session->line->program;
    FILE *spool = target_check_program(session->line, diag) && interpose(session, diag) ? spool_create(diag) : NULL;
    if (!spool)
        return false;
    bool ran = program_run_to_end(argv, &session->ending.status, diag) &&
               spool_replay(spool, &(struct run_hooks){.context = session, .record = count_launch}, diag);
    fclose(spool);
    if (!ran)
        return false;
    if (session->has_failed || session->ending.status > STATUS_SIGNAL_BASE)
        return diag_fail(diag, session->ending.status == STATUS_INTERRUPTED ? DIAG_INTERRUPTED : DIAG_BAD_INPUT,
                         "no recording was made, since it would be incomplete");
    return session->ending.launches || diag_fail(diag, DIAG_BAD_INPUT,
                                                 "no recording was made: %s launched no kernel through " DRIVER_NAME
                                                 ", nor through an OpenCL loader that has layers",
                                                 argv[0]);
}

bool record_target(const struct command_line *line, int descriptor, int *status)
{
    struct diag diag;
    struct session session = {.line = line};
    name_descriptor(descriptor, session.path);
    bool recorded = run_options_read_one(line, &session.settings, &diag);
    /* If the driver is simtlab's own, it is to be the default chip and keep quiet. */
    struct run_settings of_driver = settings_defaults();
    of_driver.reports = of_driver.progress_bar = false;
    recorded = recorded && config_load(&of_driver.config, NULL, &diag) && settings_export(&of_driver, &diag) &&
               find_driver(&session, &diag) && recording_write_start(session.path, &diag) &&
               (line->program ? record_program : record_plan)(&session, &diag) &&
               recording_write_end(session.path, session.ending, &diag);
    *status = recorded ? session.ending.status : command_fail(&diag);
    if (recorded && !option_value(line, "--quiet"))
        fprintf(stderr, "simtlab: recorded %s %s\n", grouped(session.ending.launches).text,
                session.ending.launches == 1 ? "launch" : "launches");
    return recorded;
}

static int run(const struct command_line *line)
{
    struct diag diag;
    struct output_file file = {0};
    const char *path = option_value(line, "-o");
    if (!(path ? output_open(&file, path, &diag)
               : diag_fail(&diag, DIAG_BAD_INPUT, "'simtlab record' needs -o FILE, the recording to write")))
        return command_fail(&diag);
    int status;
    if (record_target(line, fileno(file.stream), &status))
        return output_commit(&file, &diag) ? status : command_fail(&diag);
    output_discard(&file);
    return status;
}

const struct command record_command = {
    .name = "record",
    .summary = "run on a real GPU, and store what each launch did",
    .syntax = &syntax,
    .run = run,
};
