#include "frontend/cli/own_files.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "isa/bits.h"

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

bool put_cuda_driver_first(struct diag *diag)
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
bool choose_opencl_driver(struct diag *diag)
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
