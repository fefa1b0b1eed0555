/* The man page, in roff. Options that several commands share are described under the first of them. */
#include <stdio.h>
#include <string.h>

#include "frontend/cli/commands.h"
#include "frontend/cli/help.h"

static void print_escaped(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        switch (text[i]) {
        case '\\': fputs("\\e", stdout); break;
        case '-': fputs("\\-", stdout); break;
        case '\'': fputs("\\(aq", stdout); break;
        case '"': fputs("\\(dq", stdout); break;
        case '.': fputs(i && text[i - 1] != '\n' ? "." : "\\&.", stdout); break;
        default: putchar(text[i]);
        }
    }
}

static void print_text(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    print_escaped(text, strlen(text));
    fputs(after, stdout);
}

/* Line for line, without the first `indent` characters of each. */
static void print_verbatim(const char *text, const char *end, size_t indent)
{
    puts(".RS 2\n.nf");
    for (size_t length = 0; text < end; text += length + 1) {
        length = strcspn(text, "\n");
        if (length > indent)
            print_escaped(text + indent, length - indent);
        putchar('\n');
    }
    puts(".fi\n.RE");
}

static const struct command *first_user(const struct option_group *wanted)
{
    for (const struct command *const *command = all_commands; *command; command++)
        for (size_t i = 0; (*command)->syntax && (*command)->syntax->groups[i]; i++)
            if ((*command)->syntax->groups[i] == wanted)
                return *command;
    return NULL;
}

static void print_group(const struct command *command, const struct option_group *group)
{
    print_text(".SS \"", group->title, "\"\n");
    const struct command *first = first_user(group);
    for (const struct option_spec *spec = group->specs; spec->name; spec++) {
        if (first != command) {
            print_text("\\%\\fB", spec->name, spec[1].name ? "\\fR,\n" : "\\fR:\n");
            continue;
        }
        print_text(".TP\n\\fB", spec->name, "\\fR");
        if (spec->value)
            print_text(" \\fI", spec->value, "\\fR");
        print_text("\n", spec->help, "\n");
    }
    if (first && first != command)
        print_text("as for \\fB", first->name, "\\fR.\n");
}

static void print_command(const struct command *command)
{
    const struct command_syntax *syntax = command->syntax;
    const char *gap = strstr(syntax->introduction, "\n\n");
    print_text(".SH \"simtlab ", command->name, "\"\n");
    print_verbatim(syntax->introduction, gap, strlen("Usage: "));
    print_text(".PP\n", gap + 2, "");
    for (const struct option_group *const *group = syntax->groups; *group; group++)
        print_group(command, *group);
    puts(".SS Examples");
    print_verbatim(syntax->examples, strchr(syntax->examples, '\0'), strlen("  "));
}

void help_print_man_page(void)
{
    puts(".TH SIMTLAB 1 \"\" \"" PACKAGE_STRING "\"\n.ad l\n.nh\n"
         ".SH NAME\nsimtlab \\- GPU simulator and emulator\n"
         ".SH SYNOPSIS\n" HELP_USAGE "\n"
         ".SH DESCRIPTION\n" HELP_PURPOSE "\n"
         "The examples start in the folder that holds \\fIprograms/\\fR:\n"
         "the source tree, or \\fIshare/simtlab\\fR under the prefix.");
    for (const struct command *const *command = all_commands; *command; command++) {
        print_text(".TP 12\n.B ", (*command)->name, "\n");
        print_text("", (*command)->summary, "\n");
    }
    for (const struct command *const *command = all_commands; *command; command++)
        if ((*command)->syntax)
            print_command(*command);
    puts(".SH \"SEE ALSO\"\nThe manual, which begins at \\fIshare/doc/simtlab/README.md\\fR under the prefix.");
}
