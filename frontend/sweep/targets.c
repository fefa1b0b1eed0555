#include <string.h>
#include <unistd.h>

#include "frontend/cli/launch_options.h"
#include "frontend/cli/run_options.h"
#include "frontend/launch/job.h"
#include "frontend/sweep/sweep.h"
#include "isa/bits.h"

struct examination {
    struct sweep *sweep;
    const struct subject *subject;
    bool tries_launches;
    struct command_line line;
    struct plan plan;
};

static void read_command(struct examination *exam)
{
    static const char *const own_flags[] = {"--config", "--set", "--stats", "--trace", "--threads"};
    struct arena *arena = exam->sweep->arena;
    struct words words = {0};
    words_add_all(arena, &words, exam->sweep->study.options.items);
    words_add_all(arena, &words, exam->subject->words.items);
    for (uint32_t i = 0; i < words.count; i++)
        digest_add_text(&exam->sweep->fingerprint, words.items[i]);
    exam->line = (struct command_line){.command = "run", .options = ARENA_NEW(arena, struct given_option, words.count)};
    require(arena, options_read(&run_syntax, &exam->line, (char **)words.items, arena->diag));
    for (size_t i = 0; i < COUNT_OF(own_flags); i++)
        if (option_value(&exam->line, own_flags[i]))
            REFUSE(arena, "a sweep's runs cannot be given %s; see 'simtlab sweep --help'", own_flags[i]);
    if (exam->sweep->study.sensitivity && option_value(&exam->line, "--functional"))
        REFUSE(arena, "sensitivity compares times, which --functional does not give; leave it out");
}

static void add_data(struct digest *digest, const struct plan *plan)
{
    digest_add(digest, plan->ptx, plan->ptx_size);
    for (const struct buffer *buffer = plan->buffers; buffer < plan->buffers + plan->buffer_count; buffer++) {
        const struct host_array *arrays[] = {&buffer->data, &buffer->expected};
        for (size_t i = 0; i < COUNT_OF(arrays); i++)
            if (arrays[i]->bytes)
                digest_add(digest, arrays[i]->bytes, shape_count(&arrays[i]->shape) * type_bytes(arrays[i]->type));
    }
}

static void try_launches(struct examination *exam, struct point *point, struct run_settings settings)
{
    struct arena *arena = exam->sweep->arena;
    struct job job = {0};
    settings.config = point->config;
    bool fits =
        job_open(&job, &exam->plan, &settings, &(struct run_hooks){0}, arena->diag) && job_bind(&job, arena->diag);
    job_close(&job);
    if (fits)
        return;
    /* Any other error is the target's, on whatever chip. */
    require(arena, arena->diag->kind == DIAG_BAD_LAUNCH || arena->diag->kind == DIAG_NO_MEMORY);
    point->invalid = text_print(arena, "%s", arena->diag->message);
}

static void examine(void *context)
{
    struct examination *exam = context;
    struct sweep *sweep = exam->sweep;
    struct arena *arena = sweep->arena;
    struct run_settings settings;
    read_command(exam);
    require(arena, run_options_read_one(&exam->line, &settings, arena->diag));
    if (exam->line.program) {
        const char *program = *exam->line.program;
        if (strchr(program, '/') && access(program, X_OK) != 0)
            REFUSE(arena, "cannot run '%s': it is missing, or not executable", program);
        digest_add_file(&sweep->fingerprint, program);
        return;
    }
    require(arena, launch_options_read(&exam->line, &exam->plan, arena->diag));
    digest_add_file(&sweep->fingerprint, exam->line.target);
    add_data(&sweep->fingerprint, &exam->plan);
    settings.threads = 1;
    FOR_EACH_POINT (point, sweep)
        if (exam->tries_launches && point->subject == exam->subject && !point->invalid)
            try_launches(exam, point, settings);
}

void targets_examine(struct sweep *sweep, bool tries_launches)
{
    for (uint32_t i = 0; i < sweep->study.subjects.count; i++) {
        struct examination exam = {
            .sweep = sweep, .subject = &sweep->study.subjects.items[i], .tries_launches = tries_launches};
        bool examined = arena_run(sweep->arena, sweep->arena->diag, examine, &exam);
        plan_free(&exam.plan);
        arena_free(&exam.line.arena);
        require(sweep->arena, examined);
    }
}
