/* diag.h: one error on its way back to the caller, who decides what it means.
 * The message is complete and printable, without a final newline; it may have several lines. */
#ifndef ISA_DIAG_H
#define ISA_DIAG_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

enum diag_kind {
    DIAG_NONE,
    DIAG_BAD_INPUT,   /* broken PTX, YAML or arguments */
    DIAG_UNSUPPORTED, /* PTX that we cannot run */
    DIAG_NOT_FOUND,
    DIAG_NO_MEMORY,
    DIAG_BAD_LAUNCH, /* the launch does not fit the chip */
    /* From here on, a kernel started and did not finish. */
    DIAG_BAD_ADDRESS,
    DIAG_MISALIGNED,
    DIAG_STACK_OVERFLOW,
    DIAG_ILLEGAL_INSTRUCTION,
    DIAG_ASSERT,
    DIAG_TRAP,
    DIAG_DEADLOCK,
    DIAG_INSTRUCTION_LIMIT,
    DIAG_INTERRUPTED,
};

/* Lines and columns count from 1; 0 means unknown. */
struct location {
    const char *file;
    uint32_t line, column;
};

enum { DIAG_MESSAGE_SIZE = 4096 };

struct diag {
    enum diag_kind kind;
    char message[DIAG_MESSAGE_SIZE];
};

/* These replace the error and return false. With a location the message reads "file:line:column: error: text",
 * without one "error: text". */
bool diag_fail(struct diag *diag, enum diag_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);
bool diag_fail_at(struct diag *diag, enum diag_kind kind, struct location at, const char *format, ...)
    PRINTF_LIKE(4, 5);
bool diag_vfail_at(struct diag *diag, enum diag_kind kind, struct location at, const char *format, va_list args);
bool diag_no_memory(struct diag *diag);

/* Adds text to the message, cutting it short if it is full. */
void diag_append(struct diag *diag, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool diag_stopped_kernel(enum diag_kind kind)
{
    return kind >= DIAG_BAD_ADDRESS;
}

#endif
