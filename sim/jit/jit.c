/* When to compile. The interpreter runs a kernel until the work that it has done, or that is left in the launch, would
 * pay for compiling; a thread then compiles while the interpreter goes on, and warps change over as they can. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "sim/host_clock.h"
#include "sim/jit/translation.h"

enum { NS_TO_START = 30000000, NS_PER_COMPILED = 600000, NS_PER_INTERPRETED = 20, NS_TO_FORESEE = 2000000 };
/* Times the cost of compiling. The past is a weaker promise than the rest of a grid. */
enum { PAST_MARGIN = 3, FORESEEN_MARGIN = 2 };
enum { SETBACKS_ALLOWED = 1 << 14, INSTRUCTIONS_PER_SETBACK = 64 };
enum { MAX_COMPILED_INSTRUCTIONS = 30000, NARROWEST_CHUNK = 8 };

struct session {
    struct accelerator accelerator; /* first, so that it leads back here */
    struct translation *translation;
    const struct run *run;
    uint64_t started_at;
    uint32_t threads;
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

static struct geometry geometry_of(struct dim3 block, uint32_t warp_size)
{
    uint32_t dividing = bit(lowest_bit(block.x | LANES));
    bool is_line = block.y == 1 && block.z == 1;
    uint32_t chunk = is_line || dividing < NARROWEST_CHUNK ? LANES : dividing;
    return (struct geometry){chunk, warp_size, is_line || chunk == dividing, chunk == dividing};
}

static struct translation *find_translation(struct translation **list, const struct run *run)
{
    enum vector_backend backend = resolved(run->options->backend);
    struct geometry wanted = geometry_of(run->grid->block_size, run->grid->config->warp_size);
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

/* Time beyond this goes to handlers that compiled code would call too. */
static uint64_t time_to_gain(const struct session *session, uint64_t instructions)
{
    uint64_t threads = min_u64(session->threads, dim3_volume(session->run->grid->size));
    return min_u64(host_ns() - session->started_at, instructions * NS_PER_INTERPRETED / threads);
}

static bool is_worth_compiling(const struct session *session, uint64_t blocks_done, uint64_t instructions)
{
    const struct translation *translation = session->translation;
    uint64_t size = translation->code->program->size, cost = NS_TO_START + NS_PER_COMPILED * size;
    uint64_t spent = time_to_gain(session, instructions), blocks = dim3_volume(session->run->grid->size);
    double parts_left = (double)blocks / (double)(blocks_done + session->threads) - 1;
    return size <= MAX_COMPILED_INSTRUCTIONS &&
           (translation->interpreted_ns + spent >= PAST_MARGIN * cost ||
            (spent >= NS_TO_FORESEE && (double)spent * parts_left >= (double)(FORESEEN_MARGIN * cost)));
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
    if (setbacks > SETBACKS_ALLOWED + work / INSTRUCTIONS_PER_SETBACK)
        __atomic_store_n(&translation->state, TRANSLATION_ABANDONED, __ATOMIC_RELEASE);
}

static void review(struct accelerator *accelerator, uint64_t blocks_done, uint64_t instructions)
{
    struct session *session = (struct session *)accelerator;
    struct translation *translation = session->translation;
    enum translation_state state = state_of(translation);
    if (state == TRANSLATION_READY && session->run->options->engine != EXECUTOR_JIT)
        judge_code(session, instructions);
    __atomic_store_n(&accelerator->run_warp,
                     state_of(translation) == TRANSLATION_READY ? run_translated : run_untranslated, __ATOMIC_RELEASE);
    if (state == TRANSLATION_PARTIAL && !translation->is_claimed &&
        is_worth_compiling(session, blocks_done, instructions))
        translation->is_claimed = session->has_thread =
            pthread_create(&session->thread, NULL, compile_in_background, session) == 0;
}

static bool compile_now(struct translation *translation, jit_object_reader *read, void *context, struct diag *diag)
{
    if (translation->state == TRANSLATION_ABANDONED) {
        translation_release(translation);
        *translation = (struct translation){.next = translation->next,
                                            .code = translation->code,
                                            .geometry = translation->geometry,
                                            .backend = translation->backend};
    }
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
    struct session session = {.translation = find_translation(translations, run),
                              .run = run,
                              .started_at = host_ns(),
                              .threads = run_thread_count(run)};
    struct translation *translation = session.translation;
    if (!translation)
        return diag_no_memory(run->diag);
    if (engine == EXECUTOR_JIT && !compile_now(translation, NULL, NULL, run->diag) &&
        run->diag->kind != DIAG_INTERRUPTED)
        return false;
    session.accelerator = (struct accelerator){.context = translation, .review = review};
    review(run->accelerator = &session.accelerator, 0, 0);
    bool finished = run_functionally(run, NULL);
    run->accelerator = NULL;
    __atomic_store_n(&session.has_ended, true, __ATOMIC_RELAXED);
    if (session.has_thread) {
        pthread_join(session.thread, NULL);
        translation->is_claimed = false;
    }
    if (session.has_seen_code)
        translation->compiled += run->warp_instructions - session.compiled_from;
    else
        translation->interpreted_ns += time_to_gain(&session, run->warp_instructions);
    return finished;
}

bool jit_show(const struct code *code, struct dim3 block, uint32_t warp_size, enum vector_backend backend,
              jit_object_reader *read, void *context, struct diag *diag)
{
    struct translation translation = {.code = code, .backend = resolved(backend)};
    translation.geometry = geometry_of(block, warp_size);
    bool is_shown = jit_is_available(backend, diag) && compile_now(&translation, read, context, diag);
    translation_release(&translation);
    return is_shown;
}
