/* The options of clBuildProgram, clCompileProgram and clLinkProgram. Nothing else reaches clang. */
#include <string.h>

#include "frontend/opencl/compiler/steps.h"
#include "isa/bits.h"

enum { COMPILING = 1, LINKING = 2, EITHER = COMPILING | LINKING };

static const struct known_option {
    const char *name;
    uint32_t steps;
    bool is_for_clang; /* as it is; the others are ours, always so, or only allow what is never done */
} known_options[] = {
    {"-w", COMPILING, true},
    {"-Werror", COMPILING, true},
    {"-cl-std=CL1.0", COMPILING, true},
    {"-cl-std=CL1.1", COMPILING, true},
    {"-cl-std=CL1.2", COMPILING, true},
    {"-cl-std=CL2.0", COMPILING, true},
    {"-cl-single-precision-constant", COMPILING, true},
    {"-cl-fp32-correctly-rounded-divide-sqrt", COMPILING, true},
    {"-cl-mad-enable", COMPILING, true},
    {"-cl-uniform-work-group-size", COMPILING, true},
    {"-cl-denorms-are-zero", EITHER, false},
    {"-cl-no-signed-zeros", EITHER, true},
    {"-cl-unsafe-math-optimizations", EITHER, true},
    {"-cl-finite-math-only", EITHER, true},
    {"-cl-fast-relaxed-math", EITHER, true},
    {"-cl-no-signed-zeroes", LINKING, false},
    {"-cl-strict-aliasing", COMPILING, false},
    {"-cl-kernel-arg-info", COMPILING, false},
    {"-g", COMPILING, false},
    {"-cl-opt-disable", COMPILING, false},
    {"-create-library", LINKING, false},
    {"-enable-link-options", LINKING, false},
};

static const struct known_option *find_option(struct opencl_job *job, const char *name, bool compiles)
{
    for (size_t i = 0; i < COUNT_OF(known_options); i++)
        if (!strcmp(name, known_options[i].name) && (known_options[i].steps & (compiles ? COMPILING : LINKING)))
            return &known_options[i];
    FAIL(job, "'%.200s' is not an option of the OpenCL 2.0 %s", name, compiles ? "compiler" : "linker");
}

/* -D or -I, with its value joined on or in the next word. Returns the last word that it took. */
static const char *const *read_valued(struct opencl_job *job, const char *const *option)
{
    char letter = (*option)[1];
    const char *value = (*option)[2] ? *option + 2 : *++option;
    if (!value || !*value)
        FAIL(job, "-%c needs a value", letter);
    words_add(job->arena, &job->flags, text_print(job->arena, "-%c%s", letter, value));
    if (letter == 'I')
        words_add(job->arena, &job->include_folders, value);
    return option;
}

void opencl_read_options(struct opencl_job *job, const char *const *options, bool compiles)
{
    bool enables_link_options = false;
    for (const char *const *option = options; option && *option; option++) {
        if (compiles && (!strncmp(*option, "-D", 2) || !strncmp(*option, "-I", 2))) {
            option = read_valued(job, option);
            continue;
        }
        if (find_option(job, *option, compiles)->is_for_clang)
            words_add(job->arena, &job->flags, *option);
        /* For this target clang ignores the option's own name. */
        if (!strcmp(*option, "-cl-denorms-are-zero"))
            WORDS_ADD(job->arena, &job->flags, "-Xclang", "-fdenormal-fp-math-f32=preserve-sign");
        job->unoptimised |= !strcmp(*option, "-cl-opt-disable");
        job->makes_library |= !strcmp(*option, "-create-library");
        job->names_arguments |= !strcmp(*option, "-cl-kernel-arg-info");
        enables_link_options |= !strcmp(*option, "-enable-link-options");
    }
    if (enables_link_options && !job->makes_library)
        FAIL(job, "-enable-link-options needs -create-library");
}
