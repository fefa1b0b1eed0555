#include "isa/diag.h"

#include <stdio.h>
#include <string.h>

static void append(struct diag *diag, const char *format, va_list args)
{
    size_t used = strlen(diag->message);
    vsnprintf(diag->message + used, sizeof diag->message - used, format, args);
}

void diag_append(struct diag *diag, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    append(diag, format, args);
    va_end(args);
}

bool diag_vfail_at(struct diag *diag, enum diag_kind kind, struct location at, const char *format, va_list args)
{
    diag->kind = kind;
    diag->message[0] = '\0';
    if (at.file) {
        diag_append(diag, "%s:", at.file);
        if (at.line)
            diag_append(diag, "%u:", at.line);
        if (at.line && at.column)
            diag_append(diag, "%u:", at.column);
        diag_append(diag, " ");
    }
    diag_append(diag, "error: ");
    append(diag, format, args);
    return false;
}

bool diag_fail_at(struct diag *diag, enum diag_kind kind, struct location at, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    diag_vfail_at(diag, kind, at, format, args);
    va_end(args);
    return false;
}

bool diag_fail(struct diag *diag, enum diag_kind kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    diag_vfail_at(diag, kind, (struct location){0}, format, args);
    va_end(args);
    return false;
}

bool diag_no_memory(struct diag *diag)
{
    return diag_fail(diag, DIAG_NO_MEMORY, "the host is out of memory");
}
