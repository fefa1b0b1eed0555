#include "frontend/cli/program.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "frontend/cli/commands.h"
#include "frontend/spool.h"
#include "isa/bits.h"
#include "sim/plugin/plugins.h"

#define DRIVER_NAME "libcuda.so.1"
#define REDIRECT_NAME "simtlab-redirect.so"
#define OPENCL_DRIVER_NAME "libsimtlab-opencl.so"
#define OPENCL_ICD_NAME "by-name.icd"
#define SEARCH_VARIABLE "LD_LIBRARY_PATH"

/* Relative to the executable's folder: in the build tree, and once installed. */
static const char *const driver_folders[] = {BUILT_DRIVER_FOLDER, INSTALLED_DRIVER_FOLDER};

static void drop_last_name(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
}

bool find_own_file(const char *const *folders, size_t count, const char *name, char *folder, struct diag *diag)
{
    char home[PATH_MAX];
    *folder = '\0';
    if (!realpath("/proc/self/exe", home))
        return diag_fail(diag, DIAG_NOT_FOUND, "cannot find this executable through /proc: %s", strerror(errno));
    drop_last_name(home);
    for (size_t i = 0; i < count; i++) {
        char candidate[2 * PATH_MAX];
        snprintf(candidate, sizeof candidate, "%s/%s", home, folders[i]);
        if (!realpath(candidate, folder))
            continue;
        snprintf(candidate, sizeof candidate, "%s/%s", folder, name);
        if (access(candidate, R_OK) == 0)
            return true;
    }
    return diag_fail(diag, DIAG_NOT_FOUND, "%s is not in %s/%s; run 'make install'", name, home, folders[count - 1]);
}

static bool find_driver_folder(char *folder, struct diag *diag)
{
    if (!find_own_file(driver_folders, COUNT_OF(driver_folders), DRIVER_NAME, folder, diag))
        return false;
    return !strpbrk(folder, ":;") ||
           diag_fail(diag, DIAG_BAD_INPUT, SEARCH_VARIABLE " cannot name %s; move it to a path without : or ;", folder);
}

bool set_list(const char *variable, const char *first, const char *second, struct diag *diag)
{
    char *list = NULL;
    if (asprintf(&list, "%s%s%s", first ? first : "", first && *first && second && *second ? ":" : "",
                 second ? second : "") < 0)
        return diag_no_memory(diag);
    bool is_set = setenv(variable, list, 1) == 0;
    free(list);
    return is_set || diag_no_memory(diag);
}

bool program_put_driver_first(struct diag *diag)
{
    char folder[PATH_MAX];
    if (!find_driver_folder(folder, diag) || !set_list(SEARCH_VARIABLE, folder, getenv(SEARCH_VARIABLE), diag))
        return false;
#ifdef HAVE_REDIRECT
    /* A path works even if a script replaces the search path, but this variable cannot hold one with a space. */
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/" REDIRECT_NAME, folder);
    return set_list("LD_PRELOAD", getenv("LD_PRELOAD"), strchr(path, ' ') ? REDIRECT_NAME : path, diag);
#else
    return true;
#endif
}

/* The only platform: every loader takes a folder of .icd files, and ours has a bare name, so the tree can be moved. */
static bool choose_opencl_driver(struct diag *diag)
{
#ifdef HAVE_OPENCL
    char library[PATH_MAX], vendors[PATH_MAX];
    return find_own_file((const char *const[]){BUILT_OPENCL_FOLDER, INSTALLED_DRIVER_FOLDER}, 2, OPENCL_DRIVER_NAME,
                         library, diag) &&
           find_own_file((const char *const[]){BUILT_VENDORS_FOLDER, INSTALLED_DRIVER_FOLDER}, 2, OPENCL_ICD_NAME,
                         vendors, diag) &&
           set_list(SEARCH_VARIABLE, library, getenv(SEARCH_VARIABLE), diag) &&
           set_list("OCL_ICD_VENDORS", vendors, NULL, diag) && unsetenv("OCL_ICD_FILENAMES") == 0;
#else
    (void)diag;
    return true;
#endif
}

static bool spawn(char *const *argv, const sigset_t *mask, pid_t *child, struct diag *diag)
{
    posix_spawnattr_t attributes;
    if (posix_spawnattr_init(&attributes) != 0)
        return diag_no_memory(diag);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawnp(child, argv[0], NULL, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    if (!error)
        return true;
    diag_fail(diag, DIAG_BAD_INPUT, "cannot run '%s': %s", argv[0], strerror(error));
    if (error == ENOENT && !strchr(argv[0], '/') && access(argv[0], X_OK) == 0)
        diag_append(diag, "; did you mean ./%s?", argv[0]);
    return false;
}

static _Atomic pid_t killed_on_purpose;

void program_kill(pid_t process)
{
    killed_on_purpose = process;
    kill(process, SIGKILL);
}

void program_watched_signals(sigset_t *signals)
{
    static const int numbers[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};
    sigemptyset(signals);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(signals, numbers[i]);
}

static int wait_for(const char *name, pid_t child, const sigset_t *watched)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        int received = sigwaitinfo(watched, &info);
        /* What the terminal sends reaches the program without our help. */
        if (received > 0 && received != SIGCHLD && info.si_code != SI_KERNEL)
            kill(child, received);
    }
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    if (WTERMSIG(status) != SIGINT && WTERMSIG(status) != SIGPIPE && child != killed_on_purpose)
        fprintf(stderr, "simtlab: %s ended by a signal: %s\n", name, strsignal(WTERMSIG(status)));
    return STATUS_SIGNAL_BASE + WTERMSIG(status);
}

bool program_run_to_end(char *const *argv, int *status, struct diag *diag)
{
    sigset_t watched, previous;
    program_watched_signals(&watched);
    /* If our parent left SIGCHLD ignored, the exit status would be thrown away. */
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, &previous);
    pid_t child = 0;
    if (!spawn(argv, &previous, &child, diag))
        return false;
    *status = wait_for(argv[0], child, &watched);
    return true;
}

bool program_run(char *const *argv, const struct run_settings *settings, const struct run_hooks *hooks, int *status,
                 struct diag *diag)
{
    if (!plugins_check(&settings->config, diag))
        return false;
    FILE *spool = choose_opencl_driver(diag) && program_put_driver_first(diag) && settings_export(settings, diag)
                      ? spool_create(diag)
                      : NULL;
    if (!spool)
        return false;
    bool ran = program_run_to_end(argv, status, diag);
    if (ran && !spool_was_used(spool))
        fprintf(stderr,
                "simtlab: warning: nothing was simulated: %s never called cuInit in simtlab's " DRIVER_NAME
                ", nor asked for an OpenCL platform\n",
                argv[0]);
    ran = ran && spool_replay(spool, hooks, diag);
    fclose(spool);
    return ran;
}
