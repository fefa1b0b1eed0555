/* Watching a launch's stores, so that a wrong byte can be traced to a thread and an instruction. */
#include <stdlib.h>
#include <string.h>

#include "frontend/record/replay.h"

enum { PAGE_BYTES = 1024, MAX_SITES = (1 << 19) - 1, MAX_MOVES = 3 };

static bool names_register(const struct operand *operand, uint32_t index)
{
    return operand->kind == OPERAND_REGISTER && operand->index == index;
}

static bool is_result_used(const struct function *function, const struct instruction *atomic)
{
    if (!atomic->result_count || atomic->operands[0].kind != OPERAND_REGISTER)
        return false;
    for (const struct instruction *user = function->code.items; user < function->code.items + function->code.count;
         user++)
        for (uint32_t i = 0; i < source_count(user); i++)
            if (names_register(source_of(user, i), atomic->operands[0].index))
                return true;
    return false;
}

/* Integer sums, extremes and masks end the same in any order, unless a thread looks at what it found. */
static bool depends_on_order(const struct function *function, const struct instruction *instruction)
{
    enum modifier operation = modifier_of(instruction, GROUP_OPERATION);
    return kind_of(instruction) == KIND_ATOMIC &&
           ((type_is_float(instruction->type) && operation == MOD_add) || operation == MOD_exch ||
            operation == MOD_cas || is_result_used(function, instruction));
}

/* Compilers store floats as plain bits too, so this asks what computed the value. TYPE_none if it was no float. */
static enum type float_type_of(const struct function *function, const struct operand *value, uint32_t moves)
{
    const struct instruction *end = function->code.items + function->code.count;
    for (const struct instruction *maker = function->code.items; value->kind == OPERAND_REGISTER && maker < end;
         maker++) {
        if (!maker->result_count || !names_register(&maker->operands[0], value->index))
            continue;
        bool is_move = moves && (maker->op == OP_mov || maker->op == OP_selp);
        enum type type = type_is_float(maker->type) ? type_info[maker->type].element
                         : is_move                  ? float_type_of(function, source_of(maker, 0), moves - 1)
                                                    : TYPE_none;
        if (type)
            return type;
    }
    return TYPE_none;
}

static enum type stored_type(const struct function *function, const struct instruction *store)
{
    enum type type = type_info[store->type].element;
    enum type computed = type_is_float(type) || kind_of(store) != KIND_STORE || source_count(store) < 2
                             ? TYPE_none
                             : float_type_of(function, source_of(store, source_count(store) - 1), MAX_MOVES);
    if (computed && type_bits(computed) <= type_bits(type))
        type = computed;
    return type_bytes(type) && type_bytes(type) <= sizeof(uint64_t) ? type : TYPE_b32;
}

/* Its number plus one; 0 on failure. */
static uint32_t add_site(struct replay *replay, const struct grid *grid, uint32_t pc)
{
    if (replay->site_count == replay->site_capacity) {
        uint32_t capacity = 2 * replay->site_capacity + 1;
        struct store_site *larger =
            capacity <= MAX_SITES ? reallocarray(replay->sites, capacity, sizeof *larger) : NULL;
        if (!larger)
            return 0;
        replay->sites = larger;
        replay->site_capacity = capacity;
    }
    const struct program *program = grid->code->program;
    const struct site *site = &program->sites[pc];
    const struct function *function = program->routines.items[site->routine].function;
    replay->sites[replay->site_count] = (struct store_site){program,
                                                            pc,
                                                            grid->size,
                                                            grid->block_size,
                                                            stored_type(function, site->instruction),
                                                            depends_on_order(function, site->instruction)};
    return ++replay->site_count;
}

static uint64_t page_count(const struct twin *twin)
{
    return divide_up(twin->simulated.size, PAGE_BYTES);
}

static bool blame(struct twin *twin, uint64_t offset, struct writer writer)
{
    if (!twin->writers && !(twin->writers = calloc(page_count(twin), sizeof(struct writer *))))
        return false;
    struct writer **page = &twin->writers[offset / PAGE_BYTES];
    if (!*page && !(*page = calloc(PAGE_BYTES, sizeof **page)))
        return false;
    (*page)[offset % PAGE_BYTES] = writer;
    return true;
}

struct writer writer_of(const struct twin *twin, uint64_t offset)
{
    const struct writer *page = twin->writers ? twin->writers[offset / PAGE_BYTES] : NULL;
    return page ? page[offset % PAGE_BYTES] : (struct writer){0};
}

void writers_free(struct twin *twin)
{
    for (uint64_t page = 0; twin->writers && page < page_count(twin); page++)
        free(twin->writers[page]);
    free(twin->writers);
}

static void note_store(struct replay *replay, const struct instruction_event *event, uint32_t lane, uint64_t address,
                       uint32_t bytes)
{
    struct twin *twin = twin_at(replay, address);
    if (!twin) {
        replay->unrecorded_store = replay->unrecorded_store ? replay->unrecorded_store : address;
        return;
    }
    uint64_t first = address - twin->simulated.address, end = min_u64(first + bytes, twin->simulated.size);
    /* A copy's bytes may not have arrived yet. */
    if (kind_of(event->op->instruction) != KIND_COPY &&
        memcmp(twin->simulated.host + first, twin->expected + first, end - first) == 0)
        return;
    const struct block *block = event->warp->block;
    struct dim3 thread = thread_index(event->warp, lane), size = block->grid->block_size;
    const struct writer writer = {replay->site_of_pc[event->pc], thread.x + size.x * (thread.y + size.y * thread.z),
                                  block->number};
    for (uint64_t offset = first; offset < end; offset++)
        replay->lacks_memory |= !blame(twin, offset, writer);
}

static void on_instruction(void *context, const struct instruction_event *event)
{
    struct replay *replay = context;
    if (replay->lacks_memory || !event->enabled)
        return;
    uint32_t *site = &replay->site_of_pc[event->pc];
    if (!*site)
        replay->lacks_memory = !(*site = add_site(replay, event->warp->block->grid, event->pc));
    for (const struct access *access = event->access; access; access = access->next)
        if (access->kind != KIND_LOAD)
            FOR_EACH_BIT (lane, access->in_space[SPACE_GLOBAL])
                note_store(replay, event, lane, access->addresses[lane], access->bytes);
}

static bool may_matter(void *context, const struct instruction *instruction)
{
    (void)context;
    bool is_private = instruction->space != SPACE_GLOBAL && instruction->space != SPACE_GENERIC;
    return accesses_memory(instruction) && kind_of(instruction) != KIND_LOAD &&
           !(kind_of(instruction) == KIND_STORE && is_private);
}

static void on_launch(void *context, const struct grid *grid)
{
    struct replay *replay = context;
    free(replay->site_of_pc);
    replay->site_of_pc = calloc(grid->code->program->size, sizeof *replay->site_of_pc);
    replay->lacks_memory |= !replay->site_of_pc;
}

struct observer writers_observer(struct replay *replay)
{
    return (struct observer){
        .context = replay, .watches = may_matter, .instruction = on_instruction, .launch_started = on_launch};
}
