/* PTX text to tokens, with one token of look-ahead. */
#include <string.h>

#include "isa/parse/parser.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_word_part(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$';
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static struct location here(const struct parser *p)
{
    return (struct location){p->module->name, p->line, (uint32_t)(p->cursor - p->line_start) + 1};
}

static bool at_line_end(const struct parser *p)
{
    return *p->cursor == '\n' || (*p->cursor == '\r' && p->cursor[1] != '\n');
}

static void step(struct parser *p)
{
    if (at_line_end(p)) {
        p->line++;
        p->line_start = p->cursor + 1;
    }
    p->cursor++;
}

static void skip_block_comment(struct parser *p)
{
    struct location start = here(p);
    for (p->cursor += 2; p->cursor[0] != '*' || p->cursor[1] != '/'; step(p))
        if (p->cursor >= p->end)
            parse_fail(p, start, "this comment is never closed; add '*/'");
    p->cursor += 2;
}

static void skip_blanks(struct parser *p)
{
    while (p->cursor < p->end) {
        const char *c = p->cursor;
        if (*c == ' ' || (*c >= '\t' && *c <= '\r')) {
            step(p);
        } else if (c[0] == '/' && c[1] == '/') {
            while (p->cursor < p->end && !at_line_end(p))
                p->cursor++;
        } else if (c[0] == '/' && c[1] == '*') {
            skip_block_comment(p);
        } else if (c == p->line_start && starts_with(c, BYTE_ORDER_MARK)) {
            /* Not only on the first line, since files are linked by putting them end to end. */
            p->line_start = p->cursor += strlen(BYTE_ORDER_MARK);
        } else {
            return;
        }
    }
}

static const char *word_end(const char *c)
{
    while (is_word_part(*c))
        c++;
    return c;
}

static const char *number_end(const char *start)
{
    bool decimal = !(start[0] == '0' && start[1] && strchr("xXfFdDbB", start[1]));
    const char *c = word_end(start);
    if (decimal && *c == '.')
        c = word_end(c + 1);
    if (decimal && (c[-1] == 'e' || c[-1] == 'E') && (*c == '+' || *c == '-'))
        c = word_end(c + 1);
    return c;
}

static const char *string_end(struct parser *p)
{
    const char *c = p->cursor + 1;
    while (*c && *c != '"' && *c != '\n')
        c += c[0] == '\\' && c[1] && c[1] != '\n' ? 2 : 1;
    if (*c != '"')
        parse_fail(p, here(p), "this string is never closed; add '\"'");
    return c + 1;
}

static const char *symbol_end(struct parser *p)
{
    static const char pairs[] = "<<>><=>===!=&&||";
    const char *c = p->cursor;
    for (const char *pair = pairs; *pair; pair += 2)
        if (c[0] == pair[0] && c[1] == pair[1])
            return c + 2;
    if (*c == '#')
        parse_fail(p, here(p),
                   "'#' lines are not PTX; compile CUDA source with nvcc -ptx, or run macros through cpp -P");
    if (starts_with(c, NO_BREAK_SPACE))
        parse_fail(p, here(p), "this is a no-break space, as in text copied from a web page; retype it");
    if (*c <= ' ' || *c > '~')
        parse_fail(p, here(p), "byte 0x%02x cannot appear in PTX, which is plain ASCII text; save it as ASCII or UTF-8",
                   (uint8_t)*c);
    return c + 1;
}

static struct token scan(struct parser *p)
{
    const char *previous_end = p->cursor;
    skip_blanks(p);
    const char *c = p->cursor, *end = c;
    struct token token = {.at = here(p)};
    bool continues_word = c == previous_end && c > p->line_start && is_word_part(c[-1]);
    if (c >= p->end) {
        token.kind = TOKEN_END;
    } else if (is_digit(c[0]) || (c[0] == '.' && is_digit(c[1]) && !continues_word)) {
        token.kind = TOKEN_NUMBER;
        end = number_end(c);
    } else if (is_word_part(c[0]) || (c[0] == '%' && is_word_part(c[1]))) {
        token.kind = TOKEN_NAME;
        end = word_end(c + 1);
    } else if (c[0] == '.' && is_word_part(c[1])) {
        token.kind = TOKEN_DIRECTIVE;
        for (end = word_end(c + 1); end[0] == ':' && end[1] == ':';)
            end = word_end(end + 2);
    } else {
        token.kind = *c == '"' ? TOKEN_STRING : TOKEN_SYMBOL;
        end = *c == '"' ? string_end(p) : symbol_end(p);
    }
    token.text = (struct text){c, (size_t)(end - c)};
    p->cursor = end;
    return token;
}

void lexer_start(struct parser *p, const char *text, size_t size)
{
    while (size && !text[size - 1])
        size--;
    p->cursor = arena_text(p->arena, text, size);
    p->end = p->cursor + size;
    p->line_start = p->cursor;
    p->line = 1;
    p->token = scan(p);
}

struct token take(struct parser *p)
{
    p->previous = p->token;
    p->token = scan(p);
    return p->previous;
}

bool text_is(struct text text, const char *word)
{
    return text.length && text.start[0] == word[0] && !strncmp(text.start, word, text.length) && !word[text.length];
}

bool next_is(const struct parser *p, const char *word)
{
    return text_is(p->token.text, word);
}

bool take_if(struct parser *p, const char *word)
{
    if (!next_is(p, word))
        return false;
    take(p);
    return true;
}

void fail_expected(struct parser *p, const char *what)
{
    if (p->token.kind == TOKEN_END)
        parse_fail(p, p->token.at, "expected %s, but the file ends here", what);
    parse_fail(p, p->token.at, "expected %s, but found '%.*s'", what, TEXT_ARGS(p->token.text));
}

void expect(struct parser *p, const char *word)
{
    if (take_if(p, word))
        return;
    /* A missing semicolon belongs to the line that lacks it. */
    if (*word == ';' && p->token.at.line > p->previous.at.line) {
        struct location after = p->previous.at;
        after.column += (uint32_t)p->previous.text.length;
        parse_fail(p, after, "expected ';' at the end of this statement");
    }
    char quoted[] = {'\'', *word, '\'', '\0'};
    fail_expected(p, word[1] ? word : quoted);
}

struct token expect_kind(struct parser *p, enum token_kind kind, const char *what)
{
    if (p->token.kind != kind)
        fail_expected(p, what);
    return take(p);
}
