/* Linked lists in fine-grained shared virtual memory: both sides follow the same pointers, and nothing is copied. */
#include "host.h"

enum { LISTS = 512, NODES = 16384 };

struct node {
    struct node *next;
    cl_int value;
};

struct list {
    struct node *head;
    cl_int sum;
};

static void *allocate(const struct host *host, size_t size)
{
    void *memory = clSVMAlloc(host->context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, size, 0);
    MUST(memory ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE);
    return memory;
}

/* The host built it with falling values. */
static bool is_right(const struct list *list, cl_int expected)
{
    cl_int sum = 0;
    for (const struct node *node = list->head; node; node = node->next) {
        if (node->next && node->next->value <= node->value)
            return false;
        sum += node->value;
    }
    return sum == expected && list->sum == expected;
}

int main(void)
{
    struct host host = host_open("linked_list.cl");
    struct list *lists = allocate(&host, LISTS * sizeof *lists);
    struct node *nodes = allocate(&host, NODES * sizeof *nodes);
    cl_int expected[LISTS] = {0};
    uint32_t random = 1;
    for (size_t i = 0; i < LISTS; i++)
        lists[i] = (struct list){0};
    for (cl_int i = 0; i < NODES; i++) {
        uint32_t owner = next_random(&random) % LISTS;
        nodes[i] = (struct node){lists[owner].head, i};
        lists[owner].head = &nodes[i];
        expected[owner] += i;
    }

    cl_kernel kernel = host_kernel(&host, "sum_and_reverse");
    MUST(clSetKernelArgSVMPointer(kernel, 0, lists));
    MUST(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof nodes, &nodes));
    double seconds = host_run(&host, kernel, 1, (size_t[]){LISTS}, (size_t[]){64});

    size_t wrong = 0;
    for (size_t i = 0; i < LISTS; i++)
        wrong += !is_right(&lists[i], expected[i]);
    clSVMFree(host.context, nodes);
    clSVMFree(host.context, lists);
    return verdict("linked_list", wrong, seconds);
}
