/* Changes to PTX, YAML and JSON, by words, numbers and statements. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "tests/fuzz/mutators.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

enum { MAX_PIECE = 256 };

struct piece {
    size_t at, length;
};

typedef bool byte_class(uint8_t byte);

static bool is_in_number(uint8_t byte)
{
    return isdigit(byte);
}

static bool is_in_word(uint8_t byte)
{
    return isalnum(byte) || byte == '_' || byte == '%' || byte == '$';
}

static bool is_in_item(uint8_t byte)
{
    return !strchr(",;\n[]{}()", byte);
}

static bool is_in_statement(uint8_t byte)
{
    return byte != ';' && byte != '\n';
}

/* The first run of such bytes from a random place on. It is empty if there is none. */
static struct piece find_piece(struct mutant *mutant, const uint8_t *text, size_t size, byte_class *belongs)
{
    size_t at = choose(mutant, size + 1), end;
    while (at < size && !belongs(text[at]))
        at++;
    for (end = at; end < size && belongs(text[end]);)
        end++;
    while (at && belongs(text[at - 1]))
        at--;
    return (struct piece){at, end - at + (belongs == is_in_statement && end < size)};
}

void splice(struct mutant *mutant, size_t at, size_t length, const void *bytes, size_t size)
{
    uint8_t copy[size + 1];
    if (mutant->size - length + size > mutant->room)
        return;
    memcpy(copy, bytes, size);
    memmove(mutant->bytes + at + size, mutant->bytes + at + length, mutant->size - at - length);
    memcpy(mutant->bytes + at, copy, size);
    mutant->size += size - length;
}

void borrow_text(struct mutant *mutant, const uint8_t *other, size_t size)
{
    byte_class *const classes[] = {is_in_word, is_in_item, is_in_statement};
    byte_class *belongs = classes[choose(mutant, COUNT_OF(classes))];
    struct piece from = find_piece(mutant, other, size, belongs);
    struct piece to = find_piece(mutant, mutant->bytes, mutant->size, belongs);
    bool inserts = belongs == is_in_statement && choose(mutant, 4);
    splice(mutant, to.at, inserts ? 0 : to.length, other + from.at, min_u64(from.length, MAX_PIECE));
}

/* A small number, or one next to a power of two. */
static void change_number(struct mutant *mutant)
{
    static const uint8_t powers[] = {7, 8, 10, 15, 16, 20, 24, 30, 31, 32, 62, 63};
    struct piece number = find_piece(mutant, mutant->bytes, mutant->size, is_in_number);
    uint64_t value = choose(mutant, 2) ? bit(powers[choose(mutant, COUNT_OF(powers))]) : choose(mutant, 34);
    char text[32];
    int length = snprintf(text, sizeof text, "%s%" PRIu64, choose(mutant, 16) ? "" : "-", value - choose(mutant, 2));
    splice(mutant, number.at, number.length, text, (size_t)length);
}

static void remove_piece(struct mutant *mutant, byte_class *belongs)
{
    struct piece piece = find_piece(mutant, mutant->bytes, mutant->size, belongs);
    size_t joint = belongs != is_in_statement && piece.at;
    splice(mutant, piece.at - joint, piece.length + joint, "", 0);
}

void mutate_bytes(struct mutant *mutant)
{
    mutant->size = LLVMFuzzerMutate(mutant->bytes, mutant->size, mutant->room);
}

void mutate_text(struct mutant *mutant)
{
    switch (choose(mutant, 10)) {
    case 0:
    case 1: change_number(mutant); break;
    case 2:
    case 3:
    case 4: borrow_text(mutant, mutant->bytes, mutant->size); break;
    case 5: remove_piece(mutant, is_in_statement); break;
    case 6: remove_piece(mutant, choose(mutant, 2) ? is_in_word : is_in_item); break;
    default: mutate_bytes(mutant); break;
    }
}
