/* The pointers were made by the host. Each work-item walks one list, and turns it round as it goes. */
struct node {
    global struct node *next;
    int value;
};

struct list {
    global struct node *head;
    int sum;
};

kernel void sum_and_reverse(global struct list *lists)
{
    global struct list *list = &lists[get_global_id(0)];
    global struct node *reversed = NULL;
    int sum = 0;
    for (global struct node *node = list->head, *next; node; node = next) {
        sum += node->value;
        next = node->next;
        node->next = reversed;
        reversed = node;
    }
    list->head = reversed;
    list->sum = sum;
}
