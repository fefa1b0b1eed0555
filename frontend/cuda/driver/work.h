/* work.h: operations, and the streams, events and graphs that put them in order. Private to the driver. */
#ifndef FRONTEND_CUDA_DRIVER_WORK_H
#define FRONTEND_CUDA_DRIVER_WORK_H

#include "frontend/cuda/driver/driver.h"

/* One end of a copy or fill: `depth` slices of `height` rows of `width` bytes. */
struct region {
    uint64_t address, pitch, slice_pitch;
    bool is_pageable; /* host memory that the device does not know */
    bool is_on_host;
};

struct transfer_shape {
    uint64_t width, height, depth;
};

/* One piece of work, in a stream or as a node of a graph. */
struct operation {
    CUgraphNodeType type;
    union {
        struct {
            CUfunction function;
            struct dim3 grid, block;
            uint32_t shared_bytes;
            bool is_cooperative;
        } kernel;
        struct {
            struct region to, from;
            struct transfer_shape shape;
            uint32_t pattern, pattern_bytes; /* of a fill, which has no `from` */
        } transfer;
        struct {
            CUhostFn function; /* or else the callback */
            CUstreamCallback callback;
            CUstream stream;
            void *data;
        } host;
        CUevent event;
        CUgraph graph;
        CUdeviceptr address;
    };
    /* A kernel's parameters, or what a copy found at its source. From malloc; whoever keeps the operation copies it. */
    void *bytes;
    size_t byte_count;
};

struct node_list {
    CUgraphNode *items;
    size_t count;
};

struct CUstream_st {
    struct object object;
    CUstream next; /* in its context */
    uint32_t flags;
    CUstreamAttrValue attributes[CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT];
    struct task *last;
    struct capture *capture; /* NULL unless it is being captured */
    struct node_list tips;   /* what the next captured operation depends on */
};

struct CUevent_st {
    struct object object;
    uint32_t flags;
    struct task *task;   /* NULL until it is recorded */
    uint64_t capture_id; /* 0 unless it was last recorded in a capture */
    struct node_list tips;
};

struct CUgraphNode_st {
    struct object object;
    CUgraph graph;
    size_t index;
    uint64_t original_id; /* of the node that it was cloned from */
    struct operation operation;
    struct node_list after;
    void **arguments; /* point into the operation's bytes, once the program has asked for them */
};

struct CUgraph_st {
    struct object object;
    struct node_list nodes;
    bool is_borrowed; /* a capture, a node or an executable graph owns it */
};

struct CUgraphExec_st {
    struct object object;
    CUgraph graph;
    struct task *last_launch;
};

struct capture {
    struct capture *next;
    CUgraph graph; /* its id is the capture's */
    CUstream origin;
    CUstreamCaptureMode mode;
    pthread_t thread;
    bool is_invalid;
};

/* device.c: what a block may have without asking for more. */
uint64_t default_shared_limit(const struct config *config);

/* These check a call's arguments and describe its work. The caller frees operation->bytes, also after a failure. */
CUresult plan_kernel(struct driver *driver, const CUDA_KERNEL_NODE_PARAMS *params, bool is_cooperative,
                     struct operation *operation);
CUresult plan_copy(struct driver *driver, const CUDA_MEMCPY3D *params, struct operation *operation);
CUresult plan_fill(struct driver *driver, const CUDA_MEMSET_NODE_PARAMS *params, struct operation *operation);
/* And these do it, in a task. */
bool run_kernel(struct driver *driver, struct kernel *kernel, const struct operation *operation, struct task_cost *cost,
                struct diag *diag);
bool run_transfer(struct device *device, const struct operation *operation, struct task_cost *cost, struct diag *diag);

/* transfer.c: a whole call. With `waits`, as the calls without Async do. */
CUresult copy_in_stream(CUstream handle, const CUDA_MEMCPY3D *params, bool waits);
CUresult fill_in_stream(CUstream handle, const CUDA_MEMSET_NODE_PARAMS *params, bool waits);

/* operation.c */
bool operation_copy(struct operation *copy, const struct operation *operation);
/* Makes *last a task that does the operation after the one that it held, which may be NULL. */
CUresult operation_submit(struct driver *driver, const struct operation *operation, struct task **last);
/* Makes *last a task that ends when both have. */
CUresult task_join(struct driver *driver, struct task **last, struct task *other);

/* stream.c. The handle may be CU_STREAM_LEGACY or CU_STREAM_PER_THREAD, but not NULL. */
CUresult stream_find(struct driver *driver, CUstream handle, CUstream *stream);
CUresult stream_enqueue(struct driver *driver, CUstream stream, const struct operation *operation);
/* Adds to *last what an operation in the stream must wait for. */
CUresult stream_join(struct driver *driver, CUstream stream, struct task **last);

/* capture.c */
CUresult capture_begin(struct driver *driver, CUstream stream, CUstreamCaptureMode mode);
CUresult capture_end(struct driver *driver, CUstream stream, CUgraph *graph);
CUresult capture_add(struct driver *driver, CUstream stream, const struct operation *operation);
CUresult capture_record(CUstream stream, CUevent event);
CUresult capture_wait(struct driver *driver, CUstream stream, CUevent event);
void capture_lose_stream(struct driver *driver, CUstream stream);
/* NULL if that capture has ended. */
struct capture *capture_of_event(const struct driver *driver, CUevent event);
/* These fail, and spoil the captures concerned: for a call that would wait for the stream, and for one that would wait
 * for the device or change its memory behind a capture's back. */
CUresult capture_forbid_waiting(CUstream stream);
CUresult capture_forbid_unsafe(struct driver *driver);

/* graph.c */
bool node_list_add(struct node_list *list, CUgraphNode node);
bool node_list_merge(struct node_list *list, const struct node_list *more);
bool graph_has(struct driver *driver, CUgraph graph, CUgraphNode node);
CUgraph graph_create(struct driver *driver);
CUgraph graph_clone(struct driver *driver, CUgraph graph);
/* NULL if there is no memory. */
CUgraphNode graph_add(struct driver *driver, CUgraph graph, const struct operation *operation,
                      const struct node_list *after);
bool node_set_operation(struct driver *driver, CUgraphNode node, const struct operation *operation);

/* graph_exec.c */
CUresult graph_submit(struct driver *driver, CUgraph graph, struct task **last);

#endif
