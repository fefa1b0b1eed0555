#include "frontend/compile/request.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "isa/bits.h"

/* nvcc 13 knows none older, and no chip here is newer. */
enum { OLDEST_ARCH = 75, USUAL_ARCH = 80, NEWEST_ARCH = 90 };

enum flag_traits {
    FOR_DEVICE = 1 << PASS_DEVICE,
    FOR_HOST = 1 << PASS_HOST,
    FOR_LINK = 1 << PASS_LINK,
    FOR_SOURCE = FOR_DEVICE | FOR_HOST,
    VALUE = 1 << PASS_COUNT, /* takes one, after = or as the next word */
    JOINED = VALUE << 1,     /* or at once, as in -O2 */
    COMMAS = VALUE << 2,     /* the value is a list */
    SPACES = VALUE << 3,     /* which spaces divide too */
    PLACED = VALUE << 4,     /* we give it to the steps that need it, and not to all */
    DROPPED = VALUE << 5,    /* nvcc never sees it */
};

struct flag {
    const char *name, *long_name;
    uint32_t traits;
    const char *clang; /* words for the passes in `traits`; a value is joined to the last */
    void (*take)(struct request *request, const char *value);
    const char *when; /* the value that `clang` stands for, if it is not to be joined */
};

static _Noreturn void refuse(const struct request *request, const char *what, const char *value)
{
    arena_fail(request->arena, DIAG_BAD_INPUT, (struct location){0}, "%s, not '%s'", what, value);
}

#define SETTER(function, ...)                                        \
    static void function(struct request *request, const char *value) \
    {                                                                \
        (void)value;                                                 \
        __VA_ARGS__;                                                 \
    }

SETTER(take_output, request->output = value)
SETTER(take_compile, request->goal = request->goal == GOAL_PTX ? GOAL_PTX : GOAL_OBJECT)
SETTER(take_device_compile, take_compile(request, value), request->is_relocatable = true)
SETTER(take_ptx, request->goal = GOAL_PTX)
SETTER(take_device_link, request->goal = GOAL_DEVICE_LINK)
SETTER(take_version, request->goal = GOAL_VERSION)
SETTER(take_relocatable, request->is_relocatable = strcmp(value, "true") == 0)
SETTER(take_standard, request->standard = value)
SETTER(take_device_debug, request->debugs_device = true)
SETTER(take_rule, request->writes_rule = true)
SETTER(take_rule_path, request->rule_path = value)
SETTER(take_rule_target, request->rule_target = value)
SETTER(take_clang, request->wants_clang = true)
SETTER(take_verbose, request->is_verbose = true)
SETTER(take_include_folder, words_add(request->arena, &request->include_folders, value))
SETTER(take_library_folder, words_add(request->arena, &request->library_folders, value))
SETTER(take_library, words_add(request->arena, &request->libraries, value))

static void take_language(struct request *request, const char *value)
{
    request->language = strcmp(value, "cu") == 0    ? LANGUAGE_CUDA
                        : strcmp(value, "c++") == 0 ? LANGUAGE_CXX
                        : strcmp(value, "c") == 0   ? LANGUAGE_C
                                                    : LANGUAGE_UNKNOWN;
    if (!request->language)
        refuse(request, "-x must be cu, c++ or c", value);
}

/* Only one PTX text can run, so of several architectures the newest is kept. */
static void take_arch(struct request *request, const char *value)
{
    const char *underscore = strchr(value, '_');
    char *end = NULL;
    unsigned long arch = NEWEST_ARCH;
    if (underscore && isdigit((unsigned char)underscore[1]))
        arch = strtoul(underscore + 1, &end, 10);
    else if (strcmp(value, "native") != 0 && strncmp(value, "all", strlen("all")) != 0)
        refuse(request, "an architecture must look like sm_80 or compute_80", value);
    request->arch = max_u64(request->arch, min_u64(max_u64(arch, OLDEST_ARCH), NEWEST_ARCH));
    request->arch_is_specific |= arch == NEWEST_ARCH && end && *end == 'a';
}

#define FLUSH "-fgpu-flush-denormals-to-zero"
#define ROUGH_DIVISION "-mllvm -nvptx-prec-divf32=0"
#define ROUGH_ROOT "-mllvm -nvptx-prec-sqrtf32=0"

/* A flag that has no words for clang and nothing to take means nothing to it. */
static const struct flag flags[] = {
    {"-o", "--output-file", VALUE | JOINED | PLACED, .take = take_output},
    {"-c", "--compile", PLACED, .take = take_compile},
    {"-dw", "--device-w", PLACED, .take = take_compile},
    {"-dc", "--device-c", PLACED, .take = take_device_compile},
    {"-ptx", "--ptx", PLACED, .take = take_ptx},
    {"-dlink", "--device-link", PLACED, .take = take_device_link},
    {"-V", "--version", PLACED, .take = take_version},
    {"-rdc", "--relocatable-device-code", VALUE | PLACED, .take = take_relocatable},
    {"-x", "--x", VALUE | PLACED, .take = take_language},
    {"-std", "--std", VALUE | PLACED, .take = take_standard},
    {"-G", "--device-debug", PLACED, .take = take_device_debug},
    {"-lineinfo", "--generate-line-info", .traits = DROPPED},
    {"-MD", "--generate-dependencies-with-compile", PLACED, .take = take_rule},
    {"-MMD", "--generate-nonsystem-dependencies-with-compile", PLACED, .take = take_rule},
    {"-MF", "--dependency-output", VALUE | PLACED, .take = take_rule_path},
    {"-MT", "--dependency-target-name", VALUE | PLACED, .take = take_rule_target},
    {"-MP", "--generate-dependency-targets", FOR_SOURCE, .clang = "-MP"},
    {"-arch", "--gpu-architecture", VALUE | DROPPED, .take = take_arch},
    {"-gencode", "--generate-code", VALUE | DROPPED, .take = take_arch},
    {"-code", "--gpu-code", .traits = VALUE | DROPPED},
    {"-cudart", "--cudart", .traits = VALUE | DROPPED},
    {"--clang", "--clang", DROPPED, .take = take_clang},
    {"-v", "--verbose", DROPPED, .take = take_verbose},
    {"-I", "--include-path", VALUE | JOINED | COMMAS | FOR_SOURCE, .clang = "-I", .take = take_include_folder},
    {"-isystem", "--system-include", VALUE | COMMAS | FOR_SOURCE, .clang = "-isystem", .take = take_include_folder},
    {"-include", "--pre-include", VALUE | COMMAS | FOR_SOURCE, .clang = "--include="},
    {"-D", "--define-macro", VALUE | JOINED | FOR_SOURCE, .clang = "-D"},
    {"-U", "--undefine-macro", VALUE | JOINED | COMMAS | FOR_SOURCE, .clang = "-U"},
    {"-L", "--library-path", VALUE | JOINED | COMMAS | FOR_LINK, .clang = "-L", .take = take_library_folder},
    {"-l", "--library", VALUE | JOINED | COMMAS | PLACED, .take = take_library},
    {"-O", "--optimize", VALUE | JOINED | FOR_HOST, .clang = "-O"},
    {"-g", "--debug", FOR_HOST, .clang = "-g"},
    {"-pg", "--profile", FOR_HOST | FOR_LINK, .clang = "-pg"},
    {"-w", "--disable-warnings", FOR_HOST, .clang = "-w"},
    {"-shared", "--shared", FOR_LINK, .clang = "-shared"},
    {"-Xcompiler", "--compiler-options", VALUE | COMMAS | SPACES | FOR_HOST | FOR_LINK, .clang = ""},
    {"-Xlinker", "--linker-options", VALUE | COMMAS | SPACES | FOR_LINK, .clang = "-Wl,"},
    {"-use_fast_math", "--use_fast_math", FOR_DEVICE,
     .clang = "-fgpu-approx-transcendentals " FLUSH " " ROUGH_DIVISION " " ROUGH_ROOT},
    {"-ftz", "--ftz", VALUE | FOR_DEVICE, .clang = FLUSH, .when = "true"},
    {"-prec-div", "--prec-div", VALUE | FOR_DEVICE, .clang = ROUGH_DIVISION, .when = "false"},
    {"-prec-sqrt", "--prec-sqrt", VALUE | FOR_DEVICE, .clang = ROUGH_ROOT, .when = "false"},
    {"-fmad", "--fmad", VALUE | FOR_DEVICE, .clang = "-ffp-contract=off", .when = "false"},
    {"-default-stream", "--default-stream", VALUE | FOR_SOURCE,
     .clang = "-fgpu-default-stream=per-thread -DCUDA_API_PER_THREAD_DEFAULT_STREAM", .when = "per-thread"},
    {"-Werror", "--Werror", VALUE | FOR_HOST, .clang = "-Werror", .when = "all-warnings"},
    {"-m64", "--m64", .traits = 0},
    {"-ccbin", "--compiler-bindir", .traits = VALUE},
    {"-Xptxas", "--ptxas-options", .traits = VALUE},
    {"-Xcudafe", "--cudafe-options", .traits = VALUE},
    {"-maxrregcount", "--maxrregcount", .traits = VALUE},
    {"-t", "--threads", .traits = VALUE},
    {"-diag-suppress", "--diag-suppress", .traits = VALUE},
    {"-res-usage", "--resource-usage", .traits = 0},
    {"-src-in-ptx", "--source-in-ptx", .traits = 0},
    {"-extended-lambda", "--extended-lambda", .traits = 0},
    {"-expt-extended-lambda", "--expt-extended-lambda", .traits = 0},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", .traits = 0},
    {"-allow-unsupported-compiler", "--allow-unsupported-compiler", .traits = 0},
    {"-forward-unknown-to-host-compiler", "--forward-unknown-to-host-compiler", .traits = 0},
    {"-Wno-deprecated-gpu-targets", "--Wno-deprecated-gpu-targets", .traits = 0},
};

/* nvcc's own flags that would otherwise read as -l with a library, or -o with a file. */
static const char *const lookalikes[] = {"-lib", "-link", "-ldir", "-lto", "-ltoir", "-odir", "-optf", "-objtemp"};

static bool is_named(const char *word, const char *name)
{
    return strcspn(word, "=") == strlen(name) && strncmp(word, name, strlen(name)) == 0;
}

/* Sets `*value` if the word holds one. */
static const struct flag *find_flag(const char *word, const char **value)
{
    const char *equals = strchr(word, '=');
    *value = equals ? equals + 1 : NULL;
    for (const struct flag *flag = flags; flag < flags + COUNT_OF(flags); flag++)
        if (is_named(word, flag->name) || is_named(word, flag->long_name))
            return flag;
    for (size_t i = 0; i < COUNT_OF(lookalikes); i++)
        if (is_named(word, lookalikes[i]))
            return NULL;
    for (const struct flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        if ((flag->traits & JOINED) && strncmp(word, flag->name, strlen(flag->name)) == 0) {
            *value = word + strlen(flag->name);
            return flag;
        }
    }
    return NULL;
}

static void take_item(struct request *request, const struct flag *flag, const char *item)
{
    if (flag->take)
        flag->take(request, item);
    if (!flag->clang || (flag->when && strcmp(item, flag->when) != 0))
        return;
    FOR_EACH_BIT (pass, flag->traits & (VALUE - 1)) {
        if (flag->when || !(flag->traits & VALUE))
            words_add_split(request->arena, &request->clang_flags[pass], flag->clang, " ");
        else
            words_add(request->arena, &request->clang_flags[pass],
                      text_print(request->arena, "%s%s", flag->clang, item));
    }
}

/* `value` is "" for a switch. */
static void take_flag(struct request *request, const struct flag *flag, const char *value)
{
    const char *const spelling[] = {flag->name, flag->traits & VALUE ? value : NULL, NULL};
    if (!(flag->traits & DROPPED))
        words_add_all(request->arena, &request->nvcc_arguments, spelling);
    if (!(flag->traits & (DROPPED | PLACED)))
        words_add_all(request->arena, &request->nvcc_flags, spelling);
    struct words items = {0};
    if (flag->traits & COMMAS)
        words_add_split(request->arena, &items, value, flag->traits & SPACES ? ", " : ",");
    else
        words_add(request->arena, &items, value);
    for (uint32_t i = 0; i < items.count; i++)
        take_item(request, flag, items.items[i]);
}

/* nvcc wants -Xcompiler before these, but people who are used to gcc leave it out. */
static bool is_host_flag(const char *word)
{
    static const char *const starts[] = {"-Wall", "-Wextra", "-Wno-", "-fPIC", "-fopenmp", "-march=", "-pthread"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(word, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

void request_read(struct request *request, const char *const *arguments)
{
    for (; arguments && *arguments; arguments++) {
        const char *word = *arguments, *value = NULL;
        const struct flag *flag = *word == '-' ? find_flag(word, &value) : NULL;
        if (flag) {
            if ((flag->traits & VALUE) && !value)
                value = *++arguments;
            if ((flag->traits & VALUE) && (!value || !*value))
                arena_fail(request->arena, DIAG_BAD_INPUT, (struct location){0}, "%s needs a value", flag->name);
            take_flag(request, flag, value ? value : "");
        } else if (is_host_flag(word)) {
            take_flag(request, find_flag("-Xcompiler", &value), word);
        } else {
            words_add(request->arena, &request->nvcc_arguments, word);
            if (*word != '-')
                words_add(request->arena, &request->inputs, word);
            else if (!request->foreign_flag)
                request->foreign_flag = word;
        }
    }
}

enum language request_language(const struct request *request, const char *path)
{
    static const struct {
        const char *extension;
        enum language language;
    } kinds[] = {{".cu", LANGUAGE_CUDA},    {".cpp", LANGUAGE_CXX},  {".cc", LANGUAGE_CXX},
                 {".cxx", LANGUAGE_CXX},    {".c", LANGUAGE_C},      {".o", LANGUAGE_BINARY},
                 {".obj", LANGUAGE_BINARY}, {".a", LANGUAGE_BINARY}, {".so", LANGUAGE_BINARY}};
    const char *extension = strrchr(path, '.');
    enum language language = strstr(basename(path), ".so.") ? LANGUAGE_BINARY : LANGUAGE_UNKNOWN;
    for (size_t i = 0; extension && i < COUNT_OF(kinds); i++)
        if (strcasecmp(extension, kinds[i].extension) == 0)
            language = kinds[i].language;
    return request->language && language != LANGUAGE_BINARY ? request->language : language;
}

const char *request_target(const struct request *request)
{
    return text_print(request->arena, "sm_%u%s", request->arch ? request->arch : USUAL_ARCH,
                      request->arch_is_specific ? "a" : "");
}
