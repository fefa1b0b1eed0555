/* When to compile. The interpreter runs a kernel until the work that it has done, or that is left in the launch, would
 * pay for compiling; a thread then compiles while the interpreter goes on, and warps change over as they can. */
#include <pthread.h>
#include <stdlib.h>

#include "sim/jit/translation.h"

/* Costs, in the warp instructions that the interpreter runs in the same time. */
enum { COST_OF_STARTING = 5000000, COST_PER_INSTRUCTION = 60000, COST_OF_SETBACK = 64 };
enum {
    MAX_COMPILED_INSTRUCTIONS = 30000,
    PAST_WORK_MARGIN = 4, /* the past is a weaker promise than the rest of a grid */
    LEFT_WORK_MARGIN = 2,
    SETBACKS_ALLOWED = 1 << 14,
    NARROWEST_CHUNK = 8,
};

struct session {
    struct translation *translation;
    const struct run *run;
    pthread_t thread;
    bool has_thread, has_ended;
    uint64_t compiled_from; /* the launch's count of instructions when the code was first seen ready */
    bool has_seen_code;
};

static enum vector_backend resolved(enum vector_backend backend)
{
    return backend == BACKEND_BEST ? vector_backend_best() : backend;
}

bool jit_is_available(enum vector_backend backend, struct diag *diag)
{
    return resolved(backend) != BACKEND_PORTABLE ||
           diag_fail(diag, DIAG_UNSUPPORTED, "the JIT needs AVX2 or AVX-512; use --engine interpreter");
}

/* Two of the host's vectors give it independent work, and still leave it registers enough. */
static struct geometry geometry_of(struct dim3 block, uint32_t warp_size, enum vector_backend backend)
{
    uint32_t widest = backend == BACKEND_AVX512 ? 32 : 16, dividing = bit(lowest_bit(block.x | widest));
    bool is_line = block.y == 1 && block.z == 1;
    uint32_t chunk = is_line || dividing < NARROWEST_CHUNK ? widest : dividing;
    return (struct geometry){chunk, warp_size, is_line || chunk == dividing, chunk == dividing};
}

static struct translation *find_translation(struct translation **list, const struct run *run)
{
    enum vector_backend backend = resolved(run->options->backend);
    struct geometry wanted = geometry_of(run->grid->block_size, run->grid->config->warp_size, backend);
    for (; *list; list = &(*list)->next) {
        const struct geometry *own = &(*list)->geometry;
        if (own->chunk == wanted.chunk && own->chunks_lie_in_rows == wanted.chunks_lie_in_rows &&
            own->rows_are_whole_chunks == wanted.rows_are_whole_chunks)
            return *list;
    }
    if ((*list = calloc(1, sizeof **list)))
        **list = (struct translation){.code = run->grid->code, .geometry = wanted, .backend = backend};
    return *list;
}

void jit_forget(struct translation *translations)
{
    for (struct translation *next; translations; translations = next) {
        next = translations->next;
        translation_release(translations);
        free(translations);
    }
}

static enum translation_state state_of(const struct translation *translation)
{
    return __atomic_load_n(&translation->state, __ATOMIC_ACQUIRE);
}

/* After a failure the interpreter simply keeps the kernel. */
static void *compile_in_background(void *context)
{
    struct session *session = context;
    struct diag ignored;
    do
        translate_more(session->translation, NULL, NULL, &ignored);
    while (state_of(session->translation) == TRANSLATION_PARTIAL &&
           !__atomic_load_n(&session->has_ended, __ATOMIC_RELAXED));
    return NULL;
}

static bool is_worth_compiling(const struct session *session, uint64_t blocks_done, uint64_t instructions)
{
    const struct translation *translation = session->translation;
    const struct run *run = session->run;
    uint32_t size = translation->code->program->size;
    double cost = (COST_OF_STARTING + (double)COST_PER_INSTRUCTION * size) * run_thread_count(run);
    double blocks_left = (double)(dim3_volume(run->grid->size) - blocks_done - 1);
    double left = (double)instructions / (double)max_u64(blocks_done, 1) * blocks_left;
    return size <= MAX_COMPILED_INSTRUCTIONS &&
           ((double)(translation->interpreted + instructions) >= PAST_WORK_MARGIN * cost ||
            left >= LEFT_WORK_MARGIN * cost);
}

/* Code that keeps handing its work to the interpreter is slower than the interpreter alone. */
static void judge_code(struct session *session, uint64_t instructions)
{
    struct translation *translation = session->translation;
    if (!session->has_seen_code)
        session->compiled_from = instructions;
    session->has_seen_code = true;
    uint64_t setbacks = __atomic_load_n(&translation->setbacks, __ATOMIC_RELAXED);
    uint64_t work = translation->compiled + instructions - session->compiled_from;
    if (setbacks > SETBACKS_ALLOWED + work / COST_OF_SETBACK)
        __atomic_store_n(&translation->state, TRANSLATION_ABANDONED, __ATOMIC_RELEASE);
}

static void review(void *context, uint64_t blocks_done, uint64_t instructions)
{
    struct session *session = context;
    struct translation *translation = session->translation;
    enum translation_state state = state_of(translation);
    if (state == TRANSLATION_READY && session->run->options->engine != EXECUTOR_JIT)
        judge_code(session, instructions);
    if (state == TRANSLATION_PARTIAL && !translation->is_claimed &&
        is_worth_compiling(session, blocks_done, instructions))
        translation->is_claimed = session->has_thread =
            pthread_create(&session->thread, NULL, compile_in_background, session) == 0;
}

static enum step run_warp(void *context, struct warp *warp, uint64_t budget)
{
    struct translation *translation = ((struct session *)context)->translation;
    if (state_of(translation) == TRANSLATION_READY)
        return run_translated(translation, warp, budget);
    if (warp->is_compiled)
        spread_warp(translation->plan, warp, NULL);
    return warp_run(warp, budget);
}

static bool compile_now(struct translation *translation, jit_object_reader *read, void *context, struct diag *diag)
{
    if (translation->state == TRANSLATION_ABANDONED)
        return diag_fail(diag, DIAG_UNSUPPORTED, "the JIT has given up on this kernel; use --engine interpreter");
    while (translation->state == TRANSLATION_PARTIAL)
        if (!translate_more(translation, read, context, diag))
            return false;
    return true;
}

bool jit_run(struct translation **translations, struct run *run)
{
    enum executor engine = run->options->engine;
    if (!jit_is_available(run->options->backend, run->diag))
        return engine != EXECUTOR_JIT && run_functionally(run, NULL);
    struct session session = {.translation = find_translation(translations, run), .run = run};
    struct translation *translation = session.translation;
    if (!translation)
        return diag_no_memory(run->diag);
    if (engine == EXECUTOR_JIT && !compile_now(translation, NULL, NULL, run->diag))
        return false;
    review(&session, 0, 0);
    run->accelerator = &(struct accelerator){&session, run_warp, review};
    bool finished = run_functionally(run, NULL);
    run->accelerator = NULL;
    __atomic_store_n(&session.has_ended, true, __ATOMIC_RELAXED);
    if (session.has_thread) {
        pthread_join(session.thread, NULL);
        translation->is_claimed = false;
    }
    uint64_t compiled = session.has_seen_code ? run->warp_instructions - session.compiled_from : 0;
    translation->compiled += compiled;
    translation->interpreted += run->warp_instructions - compiled;
    return finished;
}

bool jit_show(const struct code *code, struct dim3 block, uint32_t warp_size, enum vector_backend backend,
              jit_object_reader *read, void *context, struct diag *diag)
{
    struct translation translation = {.code = code, .backend = resolved(backend)};
    translation.geometry = geometry_of(block, warp_size, translation.backend);
    bool is_shown = jit_is_available(backend, diag) && compile_now(&translation, read, context, diag);
    translation_release(&translation);
    return is_shown;
}
