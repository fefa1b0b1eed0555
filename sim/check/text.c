#include "sim/check/text.h"

#include <string.h>

#include "sim/report/source.h"
#include "sim/report/words.h"

enum { MAX_CALLS_SHOWN = 8 };

const char *const finding_names[FINDING_KINDS] = {
#define KIND(id, name, ...) name,
#include "sim/check/kinds.def"
#undef KIND
};

const char *member_text(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

json_int_t member_number(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

bool finding_is_error(const json_t *finding)
{
    return strcmp(member_text(finding, "severity"), "error") == 0;
}

static void describe_index(const json_t *place, const char *lead, const char *name, struct diag *text)
{
    const json_t *index = json_object_get(place, name);
    for (size_t axis = 0; axis < json_array_size(index); axis++) {
        if (!axis)
            diag_append(text, "%s%s (", lead, name);
        diag_append(text, "%lld%s", json_integer_value(json_array_get(index, axis)), axis < 2 ? ", " : ")");
    }
}

static void describe_place(const json_t *place, struct diag *text)
{
    const json_t *stack = json_object_get(place, "stack");
    size_t depth = json_array_size(stack);
    diag_append(text, "\n  %s", member_text(place, "action"));
    describe_index(place, " in ", "block", text);
    describe_index(place, ", ", "thread", text);
    for (size_t i = 0; i < depth && i <= MAX_CALLS_SHOWN; i++) {
        /* The outermost call is the one that the reader wrote. */
        const json_t *frame = json_array_get(stack, i < MAX_CALLS_SHOWN ? i : depth - 1);
        if (i == MAX_CALLS_SHOWN && depth > i + 1)
            diag_append(text, "\n    and %s", counted(depth - i - 1, "more call").text);
        diag_append(text, "\n    %s %s:%lld", i ? "called from" : "at", base_name(member_text(frame, "file")),
                    member_number(frame, "line"));
        if (!i)
            diag_append(text, ": %s", member_text(place, "instruction"));
    }
}

static void describe_line(const json_t *finding, const char *name, struct diag *text)
{
    if (*member_text(finding, name))
        diag_append(text, "\n  %s", member_text(finding, name));
}

void finding_describe(const json_t *finding, struct diag *text)
{
    const json_t *places = json_object_get(finding, "places"), *first = json_array_get(places, 0);
    json_int_t count = member_number(finding, "count");
    if (first)
        diag_append(text, "%s:%lld: ", member_text(first, "file"), member_number(first, "line"));
    diag_append(text, "%s: %s [%s]", member_text(finding, "severity"), member_text(finding, "message"),
                member_text(finding, "kind"));
    if (*member_text(finding, "kernel"))
        diag_append(text, "\n  in kernel %.200s", member_text(finding, "kernel"));
    if (first && count > 1)
        diag_append(text, ", %s; the first is shown", counted((uint64_t)count, "time").text);
    for (size_t i = 0; i < json_array_size(places); i++)
        describe_place(json_array_get(places, i), text);
    describe_line(finding, "detail", text);
    describe_line(finding, "advice", text);
}
