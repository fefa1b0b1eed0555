/* From a command's words to its exit status. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frontend/cli/commands.h"
#include "frontend/cli/help.h"

int command_fail(const struct diag *diag)
{
    fprintf(stderr, "%s\n", diag->message);
    if (diag->kind == DIAG_INTERRUPTED)
        return STATUS_INTERRUPTED;
    return diag_stopped_kernel(diag->kind) ? STATUS_FAULT : STATUS_BAD_INPUT;
}

static bool asks_for_help(char **words)
{
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0)
            return true;
    return false;
}

static int parse_and_run(const struct command *command, char **words)
{
    size_t count = 0;
    while (words[count])
        count++;
    struct diag diag;
    struct given_option *options = calloc(count + 1, sizeof *options);
    struct command_line line = {.command = command->name, .options = options};
    bool parsed = options ? options_read(command->syntax, &line, words, &diag) : diag_no_memory(&diag);
    int status = parsed ? command->run(&line) : command_fail(&diag);
    arena_free(&line.arena);
    free(options);
    return status;
}

int command_dispatch(const struct command *command, char **words)
{
    if (!command->syntax) {
        fprintf(stderr, "error: 'simtlab %s' is %s\n", command->name, command->summary);
        return STATUS_BAD_INPUT;
    }
    if (asks_for_help(words)) {
        help_print(command->syntax);
        return STATUS_OK;
    }
    return command->run_words ? command->run_words(words) : parse_and_run(command, words);
}
