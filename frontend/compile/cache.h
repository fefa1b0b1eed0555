/* cache.h: folders of compiled files, kept under $XDG_CACHE_HOME/simtlab for a month after their last use.
 * An entry's name is the digest of its recipe and of every file that making it read. It appears by one rename and
 * never changes, so runs need no locks and a killed one leaves nothing that another would use. */
#ifndef FRONTEND_COMPILE_CACHE_H
#define FRONTEND_COMPILE_CACHE_H

#include "frontend/compile/digest.h"
#include "isa/diag.h"

struct recipe {
    /* Of the tools, the flags and any source that is in no file; of the current folder too if paths are relative. */
    struct digest key;
    const char *product;         /* a file that every finished entry has */
    const char *const *searched; /* NULL, or the folders, ending with NULL, where a new header would hide another */
    /* Fills an empty folder. Each file NAME.d that it leaves there, as from -MD -MF, lists files that it read. */
    bool (*make)(void *context, const char *folder, struct diag *diag);
    void *context;
};

/* Gives the entry's folder, in PATH_MAX bytes, making it first if need be. A failure to make it is not kept. */
bool cache_get(const struct recipe *recipe, char *folder, struct diag *diag);

/* Calls `use` with an empty folder, which is removed afterwards or, after a kill, by a later run. */
bool cache_lend_folder(bool (*use)(void *context, const char *folder, struct diag *diag), void *context,
                       struct diag *diag);

#endif
