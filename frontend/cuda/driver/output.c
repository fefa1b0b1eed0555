#include "frontend/cuda/driver/output.h"

enum { MAX_HELD_BYTES = 8 << 20 };

static void pass_on(struct kernel_output *output)
{
    fflush(output->held);
    if (!output->size)
        return;
    fwrite(output->text, 1, output->size, stdout);
    /* It survives a program that leaves by _exit. */
    fflush(stdout);
    rewind(output->held);
}

static ssize_t take_text(void *context, const char *text, size_t size)
{
    struct kernel_output *output = context;
    flockfile(output->held);
    size_t taken = fwrite(text, 1, size, output->held);
    if (output->readers || ftell(output->held) > MAX_HELD_BYTES)
        pass_on(output);
    funlockfile(output->held);
    return (ssize_t)taken;
}

bool output_open_held(struct kernel_output *output, struct diag *diag)
{
    output->held = open_memstream(&output->text, &output->size);
    output->stream = fopencookie(output, "w", (cookie_io_functions_t){.write = take_text});
    return (output->held && output->stream && setvbuf(output->stream, NULL, _IOLBF, BUFSIZ) == 0) ||
           diag_no_memory(diag);
}

void output_let_through(struct kernel_output *output)
{
    flockfile(output->held);
    output->readers++;
    pass_on(output);
    funlockfile(output->held);
}

void output_hold_back(struct kernel_output *output)
{
    flockfile(output->held);
    output->readers--;
    funlockfile(output->held);
}
