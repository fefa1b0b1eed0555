/* Instructions with their call stacks, each under one number, and how two of them stand to each other. */
#include "sim/check/state.h"

const struct call_site *site_of(const struct visit *visit)
{
    struct checked_launch *launch = visit->launch;
    const struct call_site *caller = visit->warp->frames.items[visit->frame->depth].callers[lowest_bit(visit->lanes)];
    uint64_t key = (uint64_t)(caller ? caller->id : 0) << 32 | pc_of(visit);
    const struct call_site *known = map_get(&launch->site_by_call, key);
    /* A recursion would have no end of stacks, so a call that is already on the stack stands for itself. */
    for (const struct call_site *outer = caller; !known && outer; outer = outer->caller)
        if (outer->pc == pc_of(visit))
            known = outer;
    if (known)
        return known;
    struct call_site *site = ARENA_NEW(&launch->arena, struct call_site, 1);
    *site = (struct call_site){launch->sites.count, pc_of(visit), caller};
    *LIST_ADD(&launch->arena, launch->sites) = site;
    *map_place(&launch->arena, &launch->site_by_call, key) = site;
    return site;
}

const struct instruction *site_instruction(const struct checked_launch *launch, uint32_t site)
{
    return site ? launch->program->sites[launch->sites.items[site]->pc].instruction : NULL;
}

static bool is_same_line(struct source_line a, struct source_line b)
{
    return a.line == b.line && a.file == b.file;
}

/* A compiler may make several copies of one statement. */
static bool is_same_statement(const struct program *program, uint32_t pc, uint32_t other_pc)
{
    const struct instruction *a = program->sites[pc].instruction, *b = program->sites[other_pc].instruction;
    if (a->op != b->op || !a->source.line || !is_same_line(a->innermost, b->innermost))
        return a == b;
    const struct inlined_call *calls = program->module->inlined_calls.items;
    uint32_t call = a->inlined_call, other = b->inlined_call;
    for (; call && other && is_same_line(calls[call - 1].site, calls[other - 1].site); other = calls[other - 1].caller)
        call = calls[call - 1].caller;
    return call == other;
}

bool sites_differ(const struct checked_launch *launch, const struct call_site *a, const struct call_site *b)
{
    for (; a && b && a != b; a = a->caller, b = b->caller)
        if (!is_same_statement(launch->program, a->pc, b->pc))
            return true;
    return a != b;
}

/* Whether control can go from one instruction to another of its routine, or to a copy of that. */
static bool leads_to(struct checked_launch *launch, uint32_t from, uint32_t to)
{
    const struct routine *routine = &launch->program->routines.items[launch->program->sites[from].routine];
    const struct flow *flow = &routine->flow;
    bool *seen = ARENA_NEW(&launch->arena, bool, flow->block_count);
    uint32_t *starts = ARENA_NEW(&launch->arena, uint32_t, flow->block_count + 1), count = 0;
    for (uint32_t start = from - routine->first_pc, skipped = 1;; start = starts[--count], skipped = 0) {
        const struct basic_block *block = &flow->blocks[flow->block_of[start]];
        for (uint32_t at = start + skipped; at < block->end; at++)
            if (is_same_statement(launch->program, routine->first_pc + at, to))
                return true;
        for (const uint32_t *next = block->successors.items; next < block->successors.items + block->successors.count;
             next++) {
            if (!seen[*next])
                starts[count++] = flow->blocks[*next].first;
            seen[*next] = true;
        }
        if (!count)
            return false;
    }
}

static bool is_past(struct checked_launch *launch, const struct call_site *later, const struct call_site *earlier)
{
    /* They are compared in the innermost call that they share. */
    for (const struct call_site *a = later; a; a = a->caller)
        for (const struct call_site *b = earlier; b; b = b->caller)
            if (a->caller == b->caller &&
                launch->program->sites[a->pc].routine == launch->program->sites[b->pc].routine)
                return leads_to(launch, b->pc, a->pc) && !leads_to(launch, a->pc, b->pc);
    return false;
}

bool site_is_past(struct checked_launch *launch, const struct call_site *later, const struct call_site *earlier)
{
    void **verdict = map_place(&launch->arena, &launch->verdicts, (uint64_t)later->id << 32 | earlier->id);
    if (!*verdict) {
        bool *answer = *verdict = ARENA_NEW(&launch->arena, bool, 1);
        *answer = is_past(launch, later, earlier);
    }
    return *(const bool *)*verdict;
}
