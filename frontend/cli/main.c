/* The simtlab command: finds the command that was asked for. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "frontend/cli/commands.h"
#include "frontend/cli/help.h"
#include "sim/config/nearest.h"

enum { MAX_COMMANDS = 64 };

static void print_overview(FILE *stream)
{
    fputs("Usage: " HELP_USAGE "\n\n" HELP_PURPOSE "\n\nCommands:\n", stream);
    for (const struct command *const *command = all_commands; *command; command++)
        fprintf(stream, "  %-11s %s\n", (*command)->name, (*command)->summary);
    fputs("\n'simtlab COMMAND --help' describes a command; 'simtlab --version' prints the version.\n"
          "To begin: simtlab run --config fermi programs/saxpy/launch.yaml\n",
          stream);
}

static int refuse_name(const char *name)
{
    const char *names[MAX_COMMANDS];
    size_t count = 0;
    for (; count < MAX_COMMANDS && all_commands[count]; count++)
        names[count] = all_commands[count]->name;
    bool belongs_to_run = *name == '-' || strpbrk(name, "./");
    fprintf(stderr, "error: '%s' is not a command; did you mean 'simtlab %s%s'? See 'simtlab --help'\n", name,
            belongs_to_run ? "run " : "", belongs_to_run ? name : nearest_word(name, names, count));
    return STATUS_BAD_INPUT;
}

static int run_named(const char *name, char **words)
{
    const struct command *command = command_find(name);
    return command ? command_dispatch(command, words) : refuse_name(name);
}

static int help(char **words)
{
    if (!*words || strcmp(*words, "--help") == 0)
        print_overview(stdout);
    else if (strcmp(*words, "--man") == 0)
        help_print_man_page();
    else if (strcmp(*words, "--complete") == 0)
        help_print_completions(words + 1);
    else
        return run_named(*words, (char *[]){"--help", NULL});
    return STATUS_OK;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_BAD_INPUT;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts(PACKAGE_STRING);
        return STATUS_OK;
    }
    bool asks_for_help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0;
    return asks_for_help ? help(argv + 2) : run_named(argv[1], argv + 2);
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    bool is_flushed = fflush(stdout) == 0;
    if (is_flushed && !ferror(stdout))
        return status;
    /* The cause of an earlier failure is no longer known. */
    fprintf(stderr, "error: cannot write to standard output: %s\n",
            is_flushed ? "some of it was lost; is the disk full?" : strerror(errno));
    return status ? status : STATUS_BAD_INPUT;
}
