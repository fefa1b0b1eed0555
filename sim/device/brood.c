#include "sim/device/brood.h"

#include <stdlib.h>

#include "sim/device/internal.h"

void brood_add(struct brood *brood, struct child *child)
{
    pthread_mutex_lock(&brood->lock);
    child->next = brood->children;
    brood->children = child;
    pthread_mutex_unlock(&brood->lock);
}

static bool runs_later(const struct child *a, const struct child *b)
{
    return a->is_tail != b->is_tail ? a->is_tail : a->parent_block >= b->parent_block;
}

/* A stable merge sort, last to run first. Blocks on different host threads add their children in any order. */
static struct child *sort_backwards(struct child *list)
{
    if (!list || !list->next)
        return list;
    struct child *middle = list;
    for (const struct child *ahead = list->next; ahead && ahead->next; ahead = ahead->next->next)
        middle = middle->next;
    struct child *second = middle->next, *merged = NULL, **end = &merged;
    middle->next = NULL;
    struct child *halves[] = {sort_backwards(list), sort_backwards(second)};
    while (halves[0] && halves[1]) {
        struct child **half = &halves[!runs_later(halves[0], halves[1])];
        *end = *half;
        end = &(*half)->next;
        *half = *end;
    }
    *end = halves[0] ? halves[0] : halves[1];
    return merged;
}

void brood_hand_over(struct brood *brood, struct loaded_module *module, struct descendants *descendants)
{
    for (struct child *child = sort_backwards(brood->children), *next; child; child = next) {
        next = child->next;
        child->module = module;
        child->next = descendants->waiting;
        descendants->waiting = child;
    }
}

static struct child *take(struct descendants *descendants)
{
    free(descendants->taken);
    descendants->taken = descendants->waiting;
    if (descendants->taken)
        descendants->waiting = descendants->taken->next;
    return descendants->taken;
}

void descendants_release(struct descendants *descendants)
{
    while (take(descendants))
        continue;
}

static bool move_bytes(struct device *device, const struct child *child, struct diag *diag)
{
    if (child->kind == CHILD_COPY ? device_copy(device, child->to, child->from, child->size, diag)
                                  : device_fill(device, child->to, child->size, &(uint8_t){child->from}, 1, diag))
        return true;
    diag->kind = DIAG_BAD_ADDRESS;
    diag_append(diag, "\n  in a copy or fill that a kernel asked for");
    return false;
}

bool device_next_descendant(struct device *device, struct descendants *descendants, struct launch *launch,
                            struct diag *diag)
{
    const struct child *child;
    while ((child = take(descendants)) && child->kind != CHILD_LAUNCH)
        if (!move_bytes(device, child, diag))
            return false;
    *launch = (struct launch){.descendants = descendants};
    if (!child)
        return true;
    launch->kernel =
        module_kernel(child->module, child->module->module->functions.items[child->shape.function]->name, true, diag);
    launch->grid = child->shape.grid;
    launch->block = child->shape.block;
    launch->dynamic_shared_bytes = child->shape.shared_bytes;
    launch->params = child->params;
    return launch->kernel;
}
