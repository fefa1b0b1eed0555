#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/config/document.h"
#include "sim/config/nearest.h"
#include "sim/file.h"

static struct document *parse(const char *text)
{
    struct diag diag = {0};
    struct document *document = document_parse("in.yaml", text, strlen(text), &diag);
    assert_string_equal(diag.message, "");
    return document;
}

static void assert_refused(const char *text, const char *expected)
{
    struct diag diag = {0};
    assert_null(document_parse("in.yaml", text, strlen(text), &diag));
    assert_int_equal(diag.kind, DIAG_BAD_INPUT);
    if (!strstr(diag.message, expected))
        fail_msg("wanted \"%s\" in: %s", expected, diag.message);
}

static void nodes_know_their_place(void **state)
{
    (void)state;
    struct document *document = parse("\xef\xbb\xbf"
                                      "first: 1\r\nSecond:\r\n  - [a, bc]\r\nthird:\r\n");
    const struct node *root = document_root(document), *inner = node_find(root, "second")->items[0];
    assert_int_equal(root->count, 3);
    assert_string_equal(node_find(root, "FIRST")->text, "1");
    assert_string_equal(node_find(root, "third")->text, "");
    assert_null(node_find(root, "fourth"));
    assert_string_equal(inner->items[1]->text, "bc");
    assert_int_equal(inner->items[1]->at.line, 3);
    assert_int_equal(inner->items[1]->at.column, 9);
    document_free(document);
}

static void nothing_is_an_empty_map(void **state)
{
    (void)state;
    for (const char *const *text = (const char *[]){"", "# a comment\n", "---\n", NULL}; *text; text++) {
        struct document *document = parse(*text);
        assert_int_equal(document_root(document)->kind, NODE_MAP);
        assert_int_equal(document_root(document)->count, 0);
        document_free(document);
    }
}

static void own_keys_win_over_merged_ones(void **state)
{
    (void)state;
    struct document *document = parse("base: &base {x: 1, y: 2}\nuse: {<<: [*base, {x: 9, z: 4}], y: 3}\n");
    const struct node *use = node_find(document_root(document), "use");
    assert_int_equal(use->count, 3);
    assert_string_equal(node_find(use, "x")->text, "1");
    assert_string_equal(node_find(use, "y")->text, "3");
    assert_string_equal(node_find(use, "z")->text, "4");
    document_free(document);
}

static void broken_text_is_located(void **state)
{
    (void)state;
    assert_refused("a:\n\tb: 1\n", "in.yaml:2:1: error");
    assert_refused("a:\n\tb: 1\n", "has a tab");
    assert_refused("a: 1\nb: [1, 2\nc: 3\n", "from line 2");
    assert_refused("a: 1\nb: 2\nA: 3\n", "in.yaml:3:1: error: key 'A' repeats 'a' of line 1");
    assert_refused("a: 1\nb: caf\xe9 au lait\n", "in.yaml:2:");
    assert_refused("a: 1\n---\nb: 2\n", "in.yaml:3:1: error: a second YAML document");
    assert_refused("a:\u00a01\nb: 2\n", "no-break space");
    assert_refused("[a]: 1\n", "a key must be a word");
    assert_refused("a: \"x\\0y\"\n", "NUL");
    assert_refused("a: &loop [*loop]\n", "names no anchor");
    assert_refused("<<: 3\n", "'<<' takes a map");
}

/* Repeats the format, which may use the number of the repeat and the one before it. */
static void assert_lines_refused(const char *first, const char *format, int count, const char *expected)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    fputs(first, stream);
    for (int i = 1; i <= count; i++)
        fprintf(stream, format, i, i - 1);
    fclose(stream);
    assert_refused(text, expected);
    free(text);
}

static void limits_hold(void **state)
{
    (void)state;
    assert_lines_refused("", "[", 500000, "nested more than 32 deep");
    assert_lines_refused("", "# padding\n", 110000, "at most 1048576 bytes");
    assert_lines_refused("", "k%d: 1\n", 1025, "at most 1024 keys");
    assert_lines_refused("", "- &a%d x\n", 257, "at most 256 anchors");
    assert_lines_refused("- &a0 x\n", "- &a%d [*a%d]\n", 40, "more than 32 deep");
    assert_lines_refused("- &a0 x\n", "- &a%1$d [*a%2$d, *a%2$d, *a%2$d, *a%2$d]\n", 30, "aliases expand");
}

static void nearest_word_counts_a_swap_as_one_edit(void **state)
{
    (void)state;
    const char *const words[] = {"grip", "block", "grid", "args"};
    assert_string_equal(nearest_word("GRDI", words, 4), "grid");
    assert_string_equal(nearest_word("blocks", words, 4), "block");
    assert_null(nearest_word("grid", words, 0));
}

static void assert_file_holds(const char *path, const char *expected)
{
    struct diag diag;
    size_t size = 0;
    char *text = file_read(path, strlen(expected), &size, &diag);
    assert_non_null(text);
    assert_string_equal(text, expected);
    assert_int_equal(size, strlen(expected));
    free(text);
}

static void output_appears_only_when_committed(void **state)
{
    (void)state;
    char folder[] = "output-XXXXXX", path[64];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/out.txt", folder);
    struct diag diag;
    struct output_file file;
    assert_true(output_open(&file, path, &diag));
    fputs("kept", file.stream);
    assert_int_equal(access(path, F_OK), -1);
    assert_true(output_commit(&file, &diag));
    assert_true(output_open(&file, path, &diag));
    fputs("dropped", file.stream);
    output_discard(&file);
    assert_file_holds(path, "kept");

    size_t size = 0;
    assert_null(file_read(path, 3, &size, &diag));
    assert_non_null(strstr(diag.message, "limit of 3 bytes"));
    assert_null(file_read(folder, 100, &size, &diag));
    assert_int_equal(unlink(path), 0);
    assert_int_equal(rmdir(folder), 0); /* so no temporary was left */
    assert_false(output_open(&file, path, &diag));
    assert_non_null(strstr(diag.message, "out.txt: error: cannot write"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_know_their_place),
        cmocka_unit_test(nothing_is_an_empty_map),
        cmocka_unit_test(own_keys_win_over_merged_ones),
        cmocka_unit_test(broken_text_is_located),
        cmocka_unit_test(limits_hold),
        cmocka_unit_test(nearest_word_counts_a_swap_as_one_edit),
        cmocka_unit_test(output_appears_only_when_committed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
