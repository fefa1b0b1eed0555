/* command.h: command queues, and the events of the commands in them. Each command is one task of the driver's queue. */
#ifndef FRONTEND_OPENCL_COMMAND_H
#define FRONTEND_OPENCL_COMMAND_H

#include "frontend/opencl/driver.h"

struct _cl_command_queue { // NOLINT(bugprone-reserved-identifier)
    struct object object;
    cl_command_queue_properties properties;
    /* On the host. Each may be NULL. */
    struct task *everything; /* ends once all the commands so far have */
    struct task *barrier;    /* what the next command waits for */
    cl_int failure;          /* of a command, that no call has returned yet */
    /* On the device */
    uint64_t address; /* of a struct device_queue_header */
    cl_uint size;
};

struct _cl_event { // NOLINT(bugprone-reserved-identifier)
    struct object object;
    cl_command_queue queue; /* held; NULL for a user event */
    cl_command_type type;
    struct task *task;
    cl_int status;                 /* a command's is final a little before its task ends */
    uint64_t children_nanoseconds; /* the part of its time that went to kernels enqueued from the device */
};

/* What every clEnqueue call is told. */
struct submission {
    cl_command_queue queue;
    cl_command_type type;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
    bool blocks;
};

/* What a command did. */
struct outcome {
    cl_int status;
    struct task_cost cost;
    uint64_t children_nanoseconds;
};

struct work {
    struct outcome (*run)(cl_context context, void *data); /* NULL only marks a place */
    const void *data;                                      /* copied */
    size_t size;
    void *const *objects; /* held until it has run; NULL entries are skipped */
    size_t object_count;
    bool on_host; /* it runs the program's own code */
};

/* The queue and the wait list. The other functions take a submission that has passed. */
cl_int check_submission(const struct submission *submission);
cl_int submit(const struct submission *submission, const struct work *work);

cl_int check_events(cl_context context, cl_uint count, const cl_event *events, cl_int invalid);
cl_event event_create(cl_context context, cl_command_queue queue, cl_command_type type);

/* Returns, once, the error of a command that failed in this queue. */
cl_int queue_take_failure(cl_command_queue queue);

/* Gives the context its struct device_services, unless it has that. */
cl_int provide_services(cl_context context);

#endif
