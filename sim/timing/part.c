/* How packets go between parts. While threads share a window they leave them in mailboxes, which the receivers empty
 * in the next. */
#include "sim/timing/model.h"

void part_create(const struct model *model, struct part *part, uint32_t number)
{
    part->number = number;
    part->calendar.next = NEVER;
    model->parts[number] = part;
}

static void receive(struct model *model, uint32_t number, struct event *event)
{
    if (!model->parts[number])
        part_create(model, ARENA_NEW(&model->arena, struct part, 1), number);
    model->parts[number]->requests_held += number < model->partitions;
    calendar_add(&model->parts[number]->calendar, event);
    model->wakes[number] = min_u64(model->wakes[number], event->at);
}

static void send(struct model *model, uint32_t to, struct event *event, uint64_t at, event_handler *happen)
{
    *event = (struct event){NULL, at, next_order(model), happen};
    if (!model->outbox) {
        receive(model, to, event);
        return;
    }
    event->next = model->outbox[to];
    model->outbox[to] = event;
    uint64_t *first = to < model->partitions ? &model->first_request : &model->first_reply;
    *first = min_u64(*first, at);
}

void send_to_l2(struct model *model, struct packet *request, uint64_t at)
{
    request->slice = part_of_address(model->config, request->address, model->config->l2_slices);
    send(model, model->partitions > 1 ? request->slice : 0, &request->event, at, l2_receive);
}

void send_to_sm(struct model *model, struct packet *reply, uint64_t at)
{
    model->part->requests_held--;
    send(model, model->partitions + reply->source, &reply->event, at, ldst_receive);
}

void collect_mail(struct model *model, const struct mailboxes *mailboxes, uint32_t part)
{
    for (uint32_t sender = 0; sender < mailboxes->senders; sender++) {
        struct event **box = &mailboxes->delivered[(size_t)sender * mailboxes->stride + part];
        if (!*box)
            continue;
        for (struct event *event = *box, *next; event; event = next) {
            next = event->next;
            receive(model, part, event);
        }
        *box = NULL;
    }
}
