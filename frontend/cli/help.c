#include "frontend/cli/help.h"

#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 28 };

static void print_option(const struct option_spec *spec)
{
    int used = printf("  %s%s%s", spec->name, spec->value ? " " : "", spec->value ? spec->value : "");
    if (used >= HELP_COLUMN) {
        putchar('\n');
        used = 0;
    }
    for (const char *line = spec->help; *line; used = 0) {
        size_t length = strcspn(line, "\n");
        printf("%*s%.*s\n", HELP_COLUMN - used, "", (int)length, line);
        line += length + (line[length] != '\0');
    }
}

void help_print(const struct command_syntax *syntax)
{
    fputs(syntax->introduction, stdout);
    for (const struct option_group *const *group = syntax->groups; *group; group++) {
        printf("\n%s:\n", (*group)->title);
        for (const struct option_spec *spec = (*group)->specs; spec->name; spec++)
            print_option(spec);
    }
    printf("\nExamples:\n%s", syntax->examples);
}
