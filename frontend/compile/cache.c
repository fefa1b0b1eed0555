#include "frontend/compile/cache.h"

#include <argz.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "sim/file.h"

/* A new layout gets a new folder. */
#define LAYOUT "compiled-1"
#define SCRATCH_PREFIX "scratch-"

enum { DAY_SECONDS = 24 * 60 * 60, KEPT_DAYS = 30, MAX_LIST_BYTES = 16 << 20, OPEN_FOLDERS = 8 };

/* The files that an entry was made from, each name ending with a NUL. KEY.inputs holds the latest such list. */
struct inputs {
    char *names;
    size_t size;
};

static const char *next_input(const struct inputs *inputs, const char *name)
{
    return argz_next(inputs->names, inputs->size, name);
}

static bool join(char *path, const char *folder, const char *name, const char *suffix)
{
    return snprintf(path, PATH_MAX, "%s/%s%s", folder, name, suffix) < PATH_MAX;
}

static bool make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    mkdir(path, S_IRWXU);
    return access(path, W_OK | X_OK) == 0;
}

static bool try_root(char *root, const char *variable, const char *below)
{
    const char *base = getenv(variable);
    return base && *base == '/' && join(root, base, below, LAYOUT) && make_folders(root);
}

/* Programs are run from the cache, so a folder among other users' must be ours alone. */
static bool try_temporary_root(char *root)
{
    const char *base = getenv("TMPDIR");
    struct stat status;
    snprintf(root, PATH_MAX, "%s/simtlab-%u-" LAYOUT, base && *base == '/' ? base : P_tmpdir, (unsigned)geteuid());
    return make_folders(root) && lstat(root, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static bool find_root(char *root, struct diag *diag)
{
    return try_root(root, "XDG_CACHE_HOME", "simtlab/") || try_root(root, "HOME", ".cache/simtlab/") ||
           try_temporary_root(root) ||
           diag_fail(diag, DIAG_BAD_INPUT, "there is nowhere to put compiled files; set XDG_CACHE_HOME to a folder");
}

static int remove_visited(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    remove(path);
    return 0;
}

static void remove_tree(const char *folder)
{
    nftw(folder, remove_visited, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void remove_unused(const char *root)
{
    DIR *listing = opendir(root);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char path[PATH_MAX];
        struct stat status;
        time_t days = strncmp(entry->d_name, SCRATCH_PREFIX, strlen(SCRATCH_PREFIX)) == 0 ? 1 : KEPT_DAYS;
        if (entry->d_name[0] != '.' && join(path, root, entry->d_name, "") && lstat(path, &status) == 0 &&
            status.st_mtime < time(NULL) - days * DAY_SECONDS)
            remove_tree(path);
    }
    closedir(listing);
}

static bool make_scratch(const char *root, char *folder, struct diag *diag)
{
    remove_unused(root);
    return (join(folder, root, SCRATCH_PREFIX, "XXXXXX") && mkdtemp(folder)) ||
           diag_fail(diag, DIAG_BAD_INPUT, "cannot make a folder in %s: %s", root, strerror(errno));
}

/* Unescapes the next word of a make rule in place. Returns NULL at the end. */
static char *next_word(char **cursor)
{
    char *from = *cursor;
    while (*from && (strchr(" \t\n", *from) || (from[0] == '\\' && from[1] == '\n')))
        from++;
    char *word = from, *to = from;
    for (; *from && !strchr(" \t\n", *from); from++) {
        from += (from[0] == '\\' && (from[1] == ' ' || from[1] == '#')) || (from[0] == '$' && from[1] == '$');
        *to++ = *from;
    }
    *cursor = from + (*from != '\0');
    *to = '\0';
    return *word ? word : NULL;
}

static bool is_listed(const struct inputs *inputs, const char *wanted)
{
    for (const char *name = NULL; (name = next_input(inputs, name));)
        if (strcmp(name, wanted) == 0)
            return true;
    return false;
}

static bool read_rule(const char *path, const char *scratch, struct inputs *inputs, struct diag *diag)
{
    size_t size = 0;
    char *rule = file_read(path, MAX_LIST_BYTES, &size, diag), *cursor = rule;
    bool ok = rule != NULL, is_past_target = false;
    for (const char *word; ok && (word = next_word(&cursor));) {
        if (word[strlen(word) - 1] == ':')
            is_past_target = true;
        else if (is_past_target && strncmp(word, scratch, strlen(scratch)) != 0 && !is_listed(inputs, word))
            ok = argz_add(&inputs->names, &inputs->size, word) == 0 || diag_no_memory(diag);
    }
    free(rule);
    return ok;
}

static bool read_rules(const char *scratch, struct inputs *inputs, struct diag *diag)
{
    DIR *listing = opendir(scratch);
    if (!listing)
        return diag_fail(diag, DIAG_BAD_INPUT, "cannot list %s: %s", scratch, strerror(errno));
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(listing));) {
        const char *extension = strrchr(entry->d_name, '.');
        char path[PATH_MAX];
        if (extension && strcmp(extension, ".d") == 0 && join(path, scratch, entry->d_name, ""))
            ok = read_rule(path, scratch, inputs, diag);
    }
    closedir(listing);
    return ok;
}

static struct digest digest_inputs(const struct recipe *recipe, const struct inputs *inputs)
{
    struct digest digest = recipe->key;
    for (const char *name = NULL; (name = next_input(inputs, name));) {
        digest_add_text(&digest, name);
        digest_add_file(&digest, name);
        for (const char *const *folder = recipe->searched; folder && *folder; folder++) {
            char rival[PATH_MAX];
            if (join(rival, *folder, basename(name), "") && access(rival, F_OK) == 0)
                digest_add_text(&digest, rival);
        }
    }
    return digest;
}

static bool changed_since(const struct inputs *inputs, struct timespec start)
{
    for (const char *name = NULL; (name = next_input(inputs, name));) {
        struct stat status;
        if (stat(name, &status) != 0 || status.st_ctim.tv_sec > start.tv_sec ||
            (status.st_ctim.tv_sec == start.tv_sec && status.st_ctim.tv_nsec > start.tv_nsec))
            return true;
    }
    return false;
}

static bool is_finished(const struct recipe *recipe, const char *folder)
{
    char product[PATH_MAX];
    return join(product, folder, recipe->product, "") && access(product, R_OK) == 0;
}

static bool find_entry(const struct recipe *recipe, const char *root, const char *list, char *folder)
{
    struct diag ignored;
    struct inputs inputs = {0};
    inputs.names = file_read(list, MAX_LIST_BYTES, &inputs.size, &ignored);
    bool found = inputs.names && join(folder, root, digest_name(digest_inputs(recipe, &inputs)).text, "") &&
                 is_finished(recipe, folder);
    free(inputs.names);
    if (found) {
        utimensat(AT_FDCWD, list, NULL, 0);
        utimensat(AT_FDCWD, folder, NULL, 0);
    }
    return found;
}

static bool write_list(const char *list, const struct inputs *inputs, struct diag *diag)
{
    struct output_file file;
    if (!output_open(&file, list, diag))
        return false;
    if (inputs->size)
        fwrite(inputs->names, 1, inputs->size, file.stream);
    return output_commit(&file, diag);
}

/* Another run may have got there first, with the same files. */
static bool publish(const struct recipe *recipe, const char *scratch, const char *folder, struct diag *diag)
{
    if (rename(scratch, folder) == 0 || is_finished(recipe, folder))
        return true;
    remove_tree(folder);
    return rename(scratch, folder) == 0 || is_finished(recipe, folder) ||
           diag_fail(diag, DIAG_BAD_INPUT, "cannot make %s: %s", folder, strerror(errno));
}

static bool make_entry(const struct recipe *recipe, const char *root, const char *list, char *folder, struct diag *diag)
{
    char scratch[PATH_MAX];
    if (!make_scratch(root, scratch, diag))
        return false;
    struct timespec start;
    clock_gettime(CLOCK_REALTIME, &start);
    struct inputs inputs = {0};
    bool ok = recipe->make(recipe->context, scratch, diag) && read_rules(scratch, &inputs, diag) &&
              (is_finished(recipe, scratch) || diag_fail(diag, DIAG_BAD_INPUT, "no %s was made", recipe->product));
    if (ok) {
        struct digest digest = digest_inputs(recipe, &inputs);
        /* The compiler may have seen either text of a file that was saved meanwhile, so no later run may find this. */
        if (changed_since(&inputs, start))
            digest_add_text(&digest, scratch);
        ok = (join(folder, root, digest_name(digest).text, "") || diag_no_memory(diag)) &&
             publish(recipe, scratch, folder, diag) && write_list(list, &inputs, diag);
    }
    remove_tree(scratch);
    free(inputs.names);
    return ok;
}

bool cache_get(const struct recipe *recipe, char *folder, struct diag *diag)
{
    char root[PATH_MAX], list[PATH_MAX];
    if (!find_root(root, diag))
        return false;
    if (!join(list, root, digest_name(recipe->key).text, ".inputs"))
        return diag_fail(diag, DIAG_BAD_INPUT, "the name %s is too long; set XDG_CACHE_HOME to a shorter one", root);
    return find_entry(recipe, root, list, folder) || make_entry(recipe, root, list, folder, diag);
}

bool cache_lend_folder(bool (*use)(void *context, const char *folder, struct diag *diag), void *context,
                       struct diag *diag)
{
    char root[PATH_MAX], scratch[PATH_MAX];
    if (!find_root(root, diag) || !make_scratch(root, scratch, diag))
        return false;
    bool ok = use(context, scratch, diag);
    remove_tree(scratch);
    return ok;
}
