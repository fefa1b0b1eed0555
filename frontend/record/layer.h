/* layer.h: the OpenCL layer that `simtlab record` has the loader put between a program and its own platform. */
#ifndef FRONTEND_RECORD_LAYER_H
#define FRONTEND_RECORD_LAYER_H

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <pthread.h>

#include "frontend/record/ledger.h"
#include "frontend/record/witness.h"

/* A memory object. OpenCL does not say where one is, so the ledger knows it by an address that we make up. */
struct memory_object {
    struct memory_object *next;
    cl_mem handle;
    uint64_t address;
    bool has_storage;                         /* otherwise it lies in another object, or in shared virtual memory */
    bool is_gone;                             /* set from any thread, without the lock */
    size_t extent[3], row_pitch, slice_pitch; /* of an image; all 0 for a buffer */
};

/* The process's one handle. The lock is over all that follows it. */
extern struct layer {
    const cl_icd_dispatch *next;
    pthread_mutex_t lock;
    struct ledger ledger;
    struct memory_object *objects;
    uint64_t next_address;
    json_t *arguments;      /* by handle: of each kernel */
    json_t *opaque_handles; /* samplers and pipes, which the simulator passes in its own way */
    uint64_t open_user_events;
    struct witness witness;
} layer;

/* These are called with the lock held. The error is the witness's. */
void layer_note(bool has_succeeded);
cl_int layer_refuse(const char *cause);
bool layer_check(cl_int code, const char *action);

struct handle_key {
    char text[2 * sizeof(void *) + 1];
};

struct handle_key key_of(const void *handle);

/* layer_memory.c */
void watch_memory(cl_icd_dispatch *calls);
const struct memory_object *find_object(cl_mem handle);
cl_int read_memory(cl_command_queue queue, const struct region *region, void *to);

/* layer_launches.c */
void watch_launches(cl_icd_dispatch *calls);

#endif
