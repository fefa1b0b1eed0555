/* Completions for a shell. What an option takes is read from its value's name in the help. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "frontend/cli/commands.h"
#include "frontend/cli/help.h"
#include "sim/config/builtin.h"
#include "sim/config/fields.h"

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void offer_chips(void)
{
    for (const struct builtin_config *builtin = builtin_configs; builtin->name; builtin++) {
        puts(builtin->name);
        struct diag diag;
        struct document *document = builtin_parse(builtin, &diag);
        if (!document)
            continue;
        const struct node *aliases = builtin_aliases(document);
        for (size_t i = 0; i < aliases->count; i++)
            puts(aliases->items[i]->text);
        document_free(document);
    }
}

static void offer_keys(void)
{
    for (const struct config_field *field = config_fields; field < config_fields + CONFIG_FIELD_COUNT; field++)
        printf("%s=\n", field->key);
}

/* The names end at a space. */
static void offer_values(const char *names)
{
    for (size_t length = 0; *names && *names != ' '; names += length + (names[length] == '|')) {
        length = strcspn(names, "| ");
        if (starts_with(names, "FILE") || starts_with(names, "LIBRARY"))
            puts(":file");
        else if (starts_with(names, "DIR"))
            puts(":folder");
        else if (starts_with(names, "CHIP"))
            offer_chips();
        else if (starts_with(names, "KEY="))
            offer_keys();
        else if (islower((unsigned char)*names))
            printf("%.*s\n", (int)length, names);
    }
}

static void offer_operand(const struct command_syntax *syntax, size_t position)
{
    const char *names = syntax->operand && syntax->operand->value ? syntax->operand->value : "FILE";
    for (; position && strchr(names, ' '); position--)
        names = strchr(names, ' ') + 1;
    offer_values(names);
}

static void offer_options(const struct command_syntax *syntax)
{
    puts("--help");
    for (const struct option_group *const *group = syntax->groups; *group; group++)
        for (const struct option_spec *spec = (*group)->specs; spec->name; spec++)
            puts(spec->name);
}

static void complete_arguments(const struct command_syntax *syntax, char **words)
{
    size_t operands = 0;
    for (; words[1]; words++) {
        if (strcmp(*words, "--") == 0) {
            offer_values("FILE");
            return;
        }
        const struct option_spec *spec = option_find(syntax, *words);
        operands += **words != '-';
        if (!spec || !spec->value || strchr(*words, '='))
            continue;
        if (!(++words)[1]) {
            offer_values(spec->value);
            return;
        }
    }
    const struct option_spec *joined = strchr(*words, '=') ? option_find(syntax, *words) : NULL;
    if (joined && joined->value)
        offer_values(joined->value);
    else if (**words == '-')
        offer_options(syntax);
    else
        offer_operand(syntax, operands);
}

void help_print_completions(char **words)
{
    if (!words[0] || !words[1] || (strcmp(words[0], "help") == 0 && !words[2])) {
        for (const struct command *const *command = all_commands; *command; command++)
            puts((*command)->name);
        if (words[0] && !words[1])
            puts(**words == '-' ? "--help\n--version" : "help");
        return;
    }
    const struct command *command = command_find(words[0]);
    if (command && command->syntax)
        complete_arguments(command->syntax, words + 1);
}
