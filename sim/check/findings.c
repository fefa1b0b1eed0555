/* Putting a finding together as JSON, and folding its repeats into a count: by sites within a launch, which is quick,
 * and by source lines across launches. */
#include <inttypes.h>
#include <string.h>

#include "sim/check/state.h"
#include "sim/report/source.h"
#include "sim/report/words.h"

enum { MAX_INSTRUCTION_SHOWN = 100, MAX_ACTION = 120, SITE_KEY_BITS = 28 };

static const bool is_error[FINDING_KINDS] = {
#define KIND(id, name, error) error,
#include "sim/check/kinds.def"
#undef KIND
};

struct repeats {
    uint64_t count;
    json_t *finding; /* the checker's */
    struct draft draft;
};

static void insist(struct checked_launch *launch, bool had_memory)
{
    if (had_memory)
        return;
    diag_no_memory(launch->arena.diag);
    arena_abandon(&launch->arena);
}

static const char *printable(struct checked_launch *launch, const char *text)
{
    return printable_text(&launch->arena, (struct text){text, strlen(text)});
}

struct draft *finding_begin(struct checked_launch *launch, enum finding_kind kind, uint32_t site, uint32_t other_site,
                            uint64_t count)
{
    uint64_t key = ((uint64_t)kind << SITE_KEY_BITS | site) << SITE_KEY_BITS | other_site;
    struct repeats *repeats = map_get(&launch->repeats, key);
    bool is_first = !repeats;
    if (is_first) {
        repeats = ARENA_NEW(&launch->arena, struct repeats, 1);
        *map_place(&launch->arena, &launch->repeats, key) = repeats;
        repeats->draft = (struct draft){.kind = kind, .places = json_array()};
    }
    repeats->count += count;
    return is_first ? &repeats->draft : NULL;
}

static void add_frame(struct checked_launch *launch, json_t *stack, const struct instruction *instruction,
                      struct source_line at)
{
    const struct module *module = launch->program->module;
    const char *path = at.line ? module_source_path(module, at.file) : NULL;
    json_t *frame =
        json_pack("{s:s, s:I, s:I}", "file", printable(launch, path ? path : module->name), "line",
                  (json_int_t)(path ? at.line : instruction->line), "ptx_line", (json_int_t)instruction->line);
    insist(launch, json_array_append_new(stack, frame) == 0);
}

/* Innermost first, with the calls that were inlined. */
static json_t *stack_of(struct checked_launch *launch, const struct call_site *site)
{
    const struct inlined_call *calls = launch->program->module->inlined_calls.items;
    json_t *stack = json_array();
    for (; site; site = site->caller) {
        const struct instruction *instruction = launch->program->sites[site->pc].instruction;
        if (instruction->innermost.line || !instruction->inlined_call)
            add_frame(launch, stack, instruction, instruction->innermost);
        for (uint32_t call = instruction->inlined_call; call; call = calls[call - 1].caller)
            add_frame(launch, stack, instruction, calls[call - 1].site);
    }
    return stack;
}

/* A header is the user's own if its include folder is in a folder that also holds the kernel's source. */
static bool is_library_header(const char *file, const char *kernel_file)
{
    const char *folder = strstr(file, "/include/");
    if (folder)
        return folder == file || strncmp(file, kernel_file, (size_t)(folder - file) + 1) != 0;
    return strstr(file, "_intrinsics.h") || strstr(file, "_functions.hpp");
}

/* The innermost frame that the user wrote. Functions that the compiler supplies have only PTX lines. */
static const json_t *frame_to_blame(const struct checked_launch *launch, const json_t *stack)
{
    size_t outermost = json_array_size(stack) - 1, at = 0;
    const char *kernel_file = member_text(json_array_get(stack, outermost), "file");
    for (; at < outermost; at++) {
        const char *file = member_text(json_array_get(stack, at), "file");
        if (strcmp(file, kernel_file) == 0 ||
            (strcmp(file, launch->program->module->name) != 0 && !is_library_header(file, kernel_file)))
            break;
    }
    return json_array_get(stack, at);
}

static json_t *index_json(uint64_t number, struct dim3 size)
{
    struct dim3 index = dim3_index(number, size);
    return json_pack("[I, I, I]", (json_int_t)index.x, (json_int_t)index.y, (json_int_t)index.z);
}

void finding_add_place(struct checked_launch *launch, struct draft *draft, struct actor actor, const char *format, ...)
{
    char action[MAX_ACTION], instruction[MAX_INSTRUCTION_SHOWN] = "";
    va_list args;
    va_start(args, format);
    vsnprintf(action, sizeof action, format, args);
    va_end(args);
    if (actor.site)
        instruction_one_line(site_instruction(launch, actor.site), instruction, sizeof instruction);
    json_t *stack = stack_of(launch, launch->sites.items[actor.site]);
    const json_t *blamed = actor.site ? frame_to_blame(launch, stack) : NULL;
    json_t *place = json_pack(
        "{s:s, s:o, s:o, s:s, s:I, s:s, s:o}", "action", action, "block", index_json(actor.block, launch->grid->size),
        "thread", index_json(actor.thread, launch->grid->block_size), "file", member_text(blamed, "file"), "line",
        member_number(blamed, "line"), "instruction", printable(launch, instruction), "stack", stack);
    insist(launch, json_array_append_new(draft->places, place) == 0);
}

void finding_add_address(struct checked_launch *launch, struct draft *draft, struct region region, uint64_t address)
{
    /* A narrow address that has gone below zero is more likely than one near 4 GiB. */
    bool is_narrow = region.space != SPACE_GLOBAL && region.space != SPACE_CONST;
    int64_t offset = sign_extend(address - region.start, is_narrow ? 32 : 64);
    if (!region.title) {
        diag_append(&draft->detail, "the address, 0x%" PRIx64 ", is %s", address,
                    address < bit(20) ? "a null pointer, or close to one" : "far from every buffer");
        return;
    }
    uint64_t distance = offset < 0 ? -(uint64_t)offset : (uint64_t)offset;
    bool is_beyond = offset >= 0 && distance >= region.size;
    diag_append(&draft->detail, "the address is %s %s %s (%s)",
                counted(distance - (is_beyond ? region.size : 0), "byte").text,
                offset < 0  ? "before"
                : is_beyond ? "past the end of"
                            : "into",
                region.title, counted(region.size, "byte").text);
    draft->memory =
        json_pack("{s:s, s:s, s:I, s:I}", "space", space_names[region.space], "name", printable(launch, region.title),
                  "offset", (json_int_t)offset, "size", (json_int_t)region.size);
    insist(launch, draft->memory);
}

static void describe_line(const json_t *place, struct diag *key)
{
    diag_append(key, " %s:%lld", member_text(place, "file"), member_number(place, "line"));
}

/* The two sides of a race may come in either order. An undefined value is one bug, wherever it is used. */
static void make_key(const json_t *finding, enum finding_kind kind, struct diag *key)
{
    const json_t *places = json_object_get(finding, "places");
    const json_t *first = json_array_get(places, 0), *second = json_array_get(places, 1);
    bool has_sides = kind == FINDING_RACE || kind == FINDING_SAME_VALUE;
    bool swaps = has_sides && member_number(second, "line") < member_number(first, "line");
    diag_append(key, "%s %.200s", finding_names[kind], member_text(finding, "kernel"));
    describe_line(swaps ? second : first, key);
    if (has_sides)
        describe_line(swaps ? first : second, key);
    diag_append(key, " %s",
                member_text(has_sides ? json_object_get(finding, "memory") : finding, has_sides ? "space" : "message"));
}

/* Takes the finding. Returns the checker's own, which is an earlier one if this repeats it; NULL without memory. */
static json_t *keep(struct checker *checker, json_t *finding, const char *key)
{
    json_t *earlier = json_object_get(checker->findings, key);
    if (earlier || json_object_set_new(finding, "key", json_string(key)) != 0) {
        json_decref(finding);
        return earlier;
    }
    return json_object_set_new(checker->findings, key, finding) == 0 ? finding : NULL;
}

static json_t *new_finding(enum finding_kind kind, const char *message, const char *detail, json_t *places,
                           json_int_t count)
{
    return json_pack("{s:s, s:s, s:s, s:I, s:s, s:o}", "kind", finding_names[kind], "severity",
                     is_error[kind] ? "error" : "note", "message", message, "count", count, "detail", detail, "places",
                     places);
}

static void announce(const struct checker *checker, const json_t *finding, const struct checked_warp *warp,
                     uint32_t lane)
{
    struct diag text = {0};
    finding_describe(finding, &text);
    checker->options.found(checker->options.context, &(struct finding){finding_is_error(finding), text.message,
                                                                       warp->warp, warp->half * LANES + lane});
}

void finding_submit(struct checked_launch *launch, struct draft *draft, const struct checked_warp *warp, uint32_t lane)
{
    struct checker *checker = launch->checker;
    struct repeats *repeats = (struct repeats *)((char *)draft - offsetof(struct repeats, draft));
    json_t *finding = new_finding(draft->kind, printable(launch, draft->message.message),
                                  printable(launch, draft->detail.message), draft->places, 0);
    json_t *rest = json_pack("{s:s, s:o*, s:s*}", "kernel", printable(launch, launch->grid->kernel_name), "memory",
                             draft->memory, "advice", draft->advice);
    insist(launch, json_object_update_new(finding, rest) == 0);
    struct diag key = {0};
    make_key(finding, draft->kind, &key);
    size_t known = json_object_size(checker->findings);
    insist(launch, (repeats->finding = keep(checker, finding, printable(launch, key.message))));
    if (warp && checker->options.found && json_object_size(checker->findings) > known)
        announce(checker, repeats->finding, warp, lane);
}

void findings_add_up(struct checked_launch *launch)
{
    for (uint32_t i = 0; i < launch->repeats.capacity; i++) {
        const struct repeats *repeats = launch->repeats.entries[i].value;
        json_t *count = repeats ? json_object_get(repeats->finding, "count") : NULL;
        if (count)
            json_integer_set(count, json_integer_value(count) + (json_int_t)repeats->count);
    }
}

bool finding_note(struct checker *checker, enum finding_kind kind, const char *message, const char *detail)
{
    struct diag key = {0};
    diag_append(&key, "%s %zu", message, json_object_size(checker->findings));
    json_t *finding = new_finding(kind, message, detail, json_array(), 1);
    return finding && keep(checker, finding, key.message);
}

const char *site_label(struct checked_launch *launch, const struct call_site *site)
{
    json_t *stack = stack_of(launch, site), *labels = launch->checker->labels;
    const json_t *frame = frame_to_blame(launch, stack);
    struct diag label = {0};
    diag_append(&label, "%s:%lld", base_name(member_text(frame, "file")), member_number(frame, "line"));
    json_decref(stack);
    if (!json_object_get(labels, label.message))
        insist(launch, json_object_set_new(labels, label.message, json_string(label.message)) == 0);
    return member_text(labels, label.message);
}

json_t *checker_take_findings(struct checker *checker, struct diag *diag)
{
    json_t *taken = checker->failure.kind ? NULL : json_array(), *finding;
    const char *key;
    json_object_foreach (checker->findings, key, finding) {
        if (taken && member_number(finding, "count") && json_array_append_new(taken, json_deep_copy(finding)) != 0) {
            json_decref(taken);
            taken = NULL;
        }
        json_integer_set(json_object_get(finding, "count"), 0);
    }
    if (!taken)
        diag_fail(diag, DIAG_NO_MEMORY, "the host ran out of memory while checking; try a smaller problem");
    return taken;
}
