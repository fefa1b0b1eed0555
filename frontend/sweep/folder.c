/* The --out folder: whose it is, and the points' records. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frontend/cli/target.h"
#include "frontend/sweep/sweep.h"
#include "sim/config/export.h"

#define OWN_PREFIX "sweep."

const char *resolve_path(struct arena *arena, const char *path)
{
    char *resolved = arena_alloc(arena, PATH_MAX);
    if (!realpath(path, resolved))
        REFUSE(arena, "cannot find %s: %s", path, strerror(errno));
    return resolved;
}

static const char *identity_path(const struct sweep *sweep)
{
    return text_print(sweep->arena, "%s/" OWN_PREFIX "json", sweep->folder);
}

const char *folder_make(const struct sweep *sweep, const char *name)
{
    char *path = text_print(sweep->arena, "%s/%s/", sweep->folder, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, ACCESSPERMS) != 0 && errno != EEXIST)
            REFUSE(sweep->arena, "cannot make the folder %s: %s", path, strerror(errno));
    }
    return path;
}

/* A sweep that was killed as it began may have left its lock and a temporary file. */
static bool is_foreign(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && strncmp(entry->d_name, OWN_PREFIX "lock", strlen(OWN_PREFIX "lock")) != 0 &&
           strncmp(entry->d_name, OWN_PREFIX "json.", strlen(OWN_PREFIX "json.")) != 0;
}

static bool holds_other_files(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    const struct dirent *entry = readdir(listing);
    while (entry && !is_foreign(entry))
        entry = readdir(listing);
    bool found = entry != NULL;
    closedir(listing);
    return found;
}

void folder_check(const struct sweep *sweep)
{
    json_t *identity = json_load_file(identity_path(sweep), 0, NULL);
    const char *found = json_string_value(json_object_get(identity, "fingerprint"));
    bool is_same = json_integer_value(json_object_get(identity, "format")) == RESULTS_FORMAT && found &&
                   strcmp(found, digest_name(sweep->fingerprint).text) == 0;
    json_decref(identity);
    if (!is_same)
        REFUSE(sweep->arena,
               "%s holds a different sweep: the values, options, configs, programs or version of simtlab have changed; "
               "choose another --out, or delete that folder",
               sweep->folder);
}

static void lock(const struct sweep *sweep)
{
    int file = open(text_print(sweep->arena, "%s/" OWN_PREFIX "lock", sweep->folder), O_RDWR | O_CREAT | O_CLOEXEC,
                    DEFFILEMODE);
    if (file < 0)
        REFUSE(sweep->arena, "cannot write in %s: %s", sweep->folder, strerror(errno));
    /* Some clusters' file systems have no locks, which is no reason to stop. */
    if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        REFUSE(sweep->arena, "another sweep is running in %s; wait for it, or choose another --out", sweep->folder);
}

void folder_claim(struct sweep *sweep)
{
    const char *path = identity_path(sweep);
    if (access(path, F_OK) != 0 && holds_other_files(sweep->folder))
        REFUSE(sweep->arena, "%s has files that are not a sweep's; give --out a new or empty folder", sweep->folder);
    folder_make(sweep, ".");
    lock(sweep);
    if (access(path, F_OK) != 0) {
        json_t *identity =
            json_pack("{siss}", "format", RESULTS_FORMAT, "fingerprint", digest_name(sweep->fingerprint).text);
        require(sweep->arena, target_write_json(path, identity, sweep->arena->diag));
    }
    folder_check(sweep);
    folder_make(sweep, "points");
}

const char *point_path(const struct sweep *sweep, const struct point *point, const char *extension)
{
    return text_print(sweep->arena, "%s/points/%u.%s", sweep->folder, point_number(sweep, point), extension);
}

/* Asked again and again while a cluster works, so it takes nothing from the arena. */
bool point_is_recorded(const struct sweep *sweep, const struct point *point)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/points/%u.json", sweep->folder, point_number(sweep, point));
    return access(path, F_OK) == 0;
}

void point_record(const struct sweep *sweep, const struct point *point, const char *status, const char *error,
                  json_t *launches)
{
    json_t *record =
        json_pack("{sssoso}", "status", status, "error", error ? json_from_text(message_text(error)) : json_null(),
                  "launches", launches ? launches : json_array());
    require(sweep->arena, target_write_json(point_path(sweep, point, "json"), record, sweep->arena->diag));
}

uint32_t folder_count_records(const struct sweep *sweep)
{
    uint32_t count = 0;
    FOR_EACH_POINT (point, sweep)
        count += point_is_recorded(sweep, point);
    return count;
}

void folder_load_records(struct sweep *sweep)
{
    FOR_EACH_POINT (point, sweep) {
        if (point->record || !point_is_recorded(sweep, point))
            continue;
        const char *path = point_path(sweep, point, "json");
        point->record = json_load_file(path, 0, NULL);
        if (json_is_string(json_object_get(point->record, "status")) &&
            json_is_array(json_object_get(point->record, "launches")))
            continue;
        /* A power cut can leave a renamed file empty. */
        fprintf(stderr, "simtlab: warning: %s is damaged, so that point has to run again\n", path);
        json_decref(point->record);
        point->record = NULL;
        unlink(path);
    }
}
