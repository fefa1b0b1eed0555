/* driver.h: the OpenCL platform, its one device, and the life of the objects that a program holds.
 * Any thread may make any call. Private to frontend/opencl. */
#ifndef FRONTEND_OPENCL_DRIVER_H
#define FRONTEND_OPENCL_DRIVER_H

/* The loader's table has a place for every call of every version. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#include <CL/cl_icd.h>
#include <pthread.h>

#include "frontend/opencl/layouts.h"
#include "frontend/queue.h"
#include "frontend/runner.h"
#include "isa/bits.h"

#define DRIVER_PROFILE "FULL_PROFILE"
#define DRIVER_VERSION "OpenCL 2.0 simtlab " PACKAGE_VERSION

enum {
    BUFFER_ALIGNMENT = 128, /* that of long16 */
    MAX_IMAGE_SIDE = 16384,
    MAX_VOLUME_SIDE = 2048, /* and the most layers of an array */
    MAX_BUFFER_TEXELS = 1 << 27,
    MAX_PACKET_BYTES = 1024,
    USUAL_DEVICE_QUEUE_BYTES = 1 << 20,
    MAX_DEVICE_QUEUE_BYTES = 16 << 20,
    MAX_DEVICE_QUEUES = 8,
};

enum object_kind {
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_MEMORY,
    OBJECT_SAMPLER,
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
    OBJECT_EVENT,
    OBJECT_KINDS
};

/* The start of every object. The loader reads `dispatch` through any handle that it is given, so a dead object's memory
 * is never freed: it serves a later object of its kind. */
struct object {
    const cl_icd_dispatch *dispatch;
    enum object_kind kind;
    uint32_t references; /* the program's */
    uint32_t holds;      /* those and our own; 0 once it is dead */
    uint64_t number;     /* among all of its kind so far, from 1 */
    cl_context context;  /* held; NULL in a context */
    void (*destroy)(void *object);
    struct object *next_dead;
};

struct _cl_platform_id { // NOLINT(bugprone-reserved-identifier): the API names these structures
    const cl_icd_dispatch *dispatch;
};

struct _cl_device_id { // NOLINT(bugprone-reserved-identifier)
    const cl_icd_dispatch *dispatch;
};

struct _cl_context { // NOLINT(bugprone-reserved-identifier)
    struct object object;
    cl_context_properties properties[5];
    size_t property_bytes;
    void(CL_CALLBACK *notify)(const char *message, const void *detail, size_t detail_size, void *user_data);
    void *user_data;
    struct mapping *svm_mappings;
    /* These change only while the device is held. The queues are not held: each leaves when it dies. */
    uint64_t services; /* the address of a struct device_services; 0 until one is needed */
    cl_command_queue device_queues[MAX_DEVICE_QUEUES], default_device_queue;
};

struct driver {
    struct _cl_platform_id platform;
    struct _cl_device_id device;
    struct run_settings settings;
    struct runner runner; /* open, as is the queue, once there has been a context */
    struct queue *queue;
    struct task_cost last_launch_cost;
    pid_t process; /* that the queue's threads are in */
    /* For the objects' lists and states. Never held while waiting, nor while the program's own code runs. */
    pthread_mutex_t lock;
    struct graveyard {
        struct object *oldest, *newest;
        uint64_t dead, born;
    } graveyards[OBJECT_KINDS];
};

extern struct driver driver;
extern const cl_icd_dispatch dispatch_table;

/* Both print why they fail. The first reads the settings, which is enough for queries; the second starts the device. */
bool driver_configure(void);
bool driver_start(void);

static inline const struct config *chip(void)
{
    return &driver.settings.config;
}

uint64_t max_allocation_bytes(void);
uint32_t max_work_items_along(uint32_t axis);

/* Between these the device is the caller's. They may nest, and a task calls them first and last. */
void device_enter(bool as_task);
void device_leave(bool as_task);

/* Both take the device. The memory starts as a copy of `contents`, unless that is NULL. */
cl_int allocate_on_device(cl_context context, const char *name, uint64_t size, const void *contents, uint64_t *address);
void free_on_device(uint64_t address);

/* Prints the error, tells the context's callback of it, and returns `code`. */
cl_int report_error(cl_context context, const struct diag *diag, cl_int code);

/* Zeroed, with one reference; NULL if there is no memory. `destroy` may be NULL. */
void *object_create(enum object_kind kind, size_t size, cl_context context, void (*destroy)(void *object));
bool object_is(const void *handle, enum object_kind kind);

/* For the program's references. They return `invalid` for a handle that is not a living one of that kind. */
cl_int object_retain(void *handle, enum object_kind kind, cl_int invalid);
cl_int object_release(void *handle, enum object_kind kind, cl_int invalid);
cl_uint object_references(const struct object *object);

/* For our own. Both accept NULL. */
void *object_hold(void *handle);
void object_drop(void *handle);

/* For an object that may be dying in another thread; NULL if it is. */
void *object_hold_if_alive(void *handle);

/* Checks a list that must name the device, or may be left out. */
cl_int check_devices(cl_uint count, const cl_device_id *devices);

/* Ends a call that creates something: with that, or with NULL after releasing it. `handle` may be NULL on an error. */
void *conclude(void *handle, cl_int code, cl_int *code_out);

static inline void *refuse(cl_int code, cl_int *code_out)
{
    return conclude(NULL, code, code_out);
}

/* Where the answer to a clGet...Info call goes. */
struct query {
    size_t room;
    void *value;
    size_t *size;
};

cl_int answer(struct query query, const void *value, size_t size);
cl_int answer_text(struct query query, const char *text);
#define ANSWER(query, type, ...) answer(query, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

/* Reads a list of names and values that ends with 0. values[i] is left alone unless the list has names[i]. */
bool read_properties(const cl_ulong *list, const cl_ulong *names, cl_ulong *values, size_t count);

static inline bool at_most_one_of(cl_bitfield flags, cl_bitfield choices)
{
    return !(flags & choices & ((flags & choices) - 1));
}

#endif
