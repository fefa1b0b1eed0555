/* The memory that an OpenCL program makes. It is zeroed, as the simulator's is, and the host may always read it. */
#include <stdlib.h>

#include "frontend/record/layer.h"
#include "isa/bits.h"

/* No host address is this high, and few numbers. */
#define FIRST_ADDRESS UINT64_C(0x7c1a5e0000000000)
#define HOST_LIMITS (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)
#define HAS_CONTENTS (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)

enum { GAP = 4096 };

static void on_destruction(cl_mem handle, void *object)
{
    (void)handle;
    __atomic_store_n(&((struct memory_object *)object)->is_gone, true, __ATOMIC_RELEASE);
}

const struct memory_object *find_object(cl_mem handle)
{
    for (struct memory_object **link = &layer.objects, *object; (object = *link);) {
        if (!__atomic_load_n(&object->is_gone, __ATOMIC_ACQUIRE)) {
            if (object->handle == handle)
                return object;
            link = &object->next;
            continue;
        }
        if (object->has_storage)
            ledger_remove(&layer.ledger, object->address);
        *link = object->next;
        free(object);
    }
    return NULL;
}

/* Without an address, the object is given storage of that size. */
static bool list_object(struct memory_object model, uint64_t size)
{
    struct memory_object *object = malloc(sizeof *object);
    if (!object)
        return diag_no_memory(&layer.witness.diag);
    json_object_del(layer.opaque_handles, key_of(model.handle).text);
    *object = model;
    object->next = layer.objects;
    layer.objects = object;
    if (!layer_check(layer.next->clSetMemObjectDestructorCallback(object->handle, on_destruction, object),
                     "watch a buffer"))
        return false;
    if (object->address)
        return true;
    object->has_storage = true;
    object->address = FIRST_ADDRESS + layer.next_address;
    layer.next_address += round_up(size, GAP) + GAP;
    const struct region region = {object->address, size, ledger_next_key(&layer.ledger, "cl_mem"), .handle = object};
    return ledger_add(&layer.ledger, region, &layer.witness.diag);
}

/* The model's address counts from the parent's, if there is one. */
static cl_mem add_object(struct memory_object model, uint64_t size, cl_mem parent)
{
    if (!model.handle)
        return NULL;
    pthread_mutex_lock(&layer.lock);
    const struct memory_object *outer = parent ? find_object(parent) : NULL;
    model.address += outer ? outer->address : 0;
    layer_note(list_object(model, size));
    pthread_mutex_unlock(&layer.lock);
    return model.handle;
}

static uint64_t address_in_svm(cl_mem_flags flags, const void *host)
{
    pthread_mutex_lock(&layer.lock);
    bool is_svm = (flags & CL_MEM_USE_HOST_PTR) && ledger_find(&layer.ledger, (uintptr_t)host);
    pthread_mutex_unlock(&layer.lock);
    return is_svm ? (uintptr_t)host : 0;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code)
{
    void *zeros = host || (flags & HAS_CONTENTS) ? NULL : calloc(1, size);
    cl_mem handle = layer.next->clCreateBuffer(context, (flags & ~HOST_LIMITS) | (zeros ? CL_MEM_COPY_HOST_PTR : 0),
                                               size, zeros ? zeros : host, code);
    free(zeros);
    return add_object((struct memory_object){.handle = handle, .address = address_in_svm(flags, host)}, size, NULL);
}

static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *part,
                                cl_int *code)
{
    cl_mem handle = layer.next->clCreateSubBuffer(parent, flags, type, part, code);
    uint64_t origin = handle ? ((const cl_buffer_region *)part)->origin : 0;
    return add_object((struct memory_object){.handle = handle, .address = origin}, 0, parent);
}

/* Like the simulator, this keeps the host's pitches. Returns the size. */
static uint64_t lay_out_image(struct memory_object *image, const cl_image_desc *desc)
{
    cl_mem_object_type type = desc->image_type;
    bool is_flat = type == CL_MEM_OBJECT_IMAGE1D || type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    bool is_array = type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    bool has_slices = is_array || type == CL_MEM_OBJECT_IMAGE3D;
    size_t texel = 0, rows = is_flat ? 1 : desc->image_height;
    size_t slices = is_array ? desc->image_array_size : has_slices ? desc->image_depth : 1;
    layer.next->clGetImageInfo(image->handle, CL_IMAGE_ELEMENT_SIZE, sizeof texel, &texel, NULL);
    image->extent[0] = desc->image_width;
    image->extent[1] = is_flat ? slices : rows;
    image->extent[2] = is_flat ? 1 : slices;
    image->row_pitch = desc->image_row_pitch ? desc->image_row_pitch : desc->image_width * texel;
    if (has_slices)
        image->slice_pitch = desc->image_slice_pitch ? desc->image_slice_pitch : image->row_pitch * rows;
    return has_slices ? image->slice_pitch * slices : image->row_pitch * rows;
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *desc, void *host, cl_int *code)
{
    struct memory_object image = {
        .handle = layer.next->clCreateImage(context, flags & ~HOST_LIMITS, format, desc, host, code)};
    if (!image.handle || desc->buffer)
        return add_object(image, 0, image.handle ? desc->buffer : NULL);
    uint64_t size = lay_out_image(&image, desc);
    void *zeros = host ? NULL : calloc(1, size);
    if (zeros) {
        layer.next->clReleaseMemObject(image.handle);
        image.handle = layer.next->clCreateImage(context, (flags & ~HOST_LIMITS) | CL_MEM_COPY_HOST_PTR, format, desc,
                                                 zeros, code);
    }
    free(zeros);
    return add_object(image, size, NULL);
}

static cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                              size_t height, size_t row_pitch, void *host, cl_int *code)
{
    const cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, width, height, .image_row_pitch = row_pitch};
    return create_image(context, flags, format, &desc, host, code);
}

static cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                              size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *host,
                              cl_int *code)
{
    const cl_image_desc desc = {CL_MEM_OBJECT_IMAGE3D, width, height, depth, .image_row_pitch = row_pitch, slice_pitch};
    return create_image(context, flags, format, &desc, host, code);
}

static bool is_plain(const cl_mem_properties *properties, cl_int *code)
{
    if (!properties || !*properties)
        return true;
    pthread_mutex_lock(&layer.lock);
    cl_int refusal = layer_refuse("a memory object with properties, which the simulator's OpenCL 2.0 lacks");
    pthread_mutex_unlock(&layer.lock);
    if (code)
        *code = refusal;
    return false;
}

static cl_mem create_buffer_with(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                 size_t size, void *host, cl_int *code)
{
    return is_plain(properties, code) ? create_buffer(context, flags, size, host, code) : NULL;
}

static cl_mem create_image_with(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                const cl_image_format *format, const cl_image_desc *desc, void *host, cl_int *code)
{
    return is_plain(properties, code) ? create_image(context, flags, format, desc, host, code) : NULL;
}

/* A pipe cannot be read from the host, but it counts among the memory objects. */
static void *add_opaque(void *handle, bool is_memory)
{
    pthread_mutex_lock(&layer.lock);
    if (handle && is_memory)
        json_decref(ledger_next_key(&layer.ledger, "cl_mem"));
    if (handle)
        layer_note(json_object_set(layer.opaque_handles, key_of(handle).text, json_null()) == 0 ||
                   diag_no_memory(&layer.witness.diag));
    pthread_mutex_unlock(&layer.lock);
    return handle;
}

static cl_mem create_pipe(cl_context context, cl_mem_flags flags, cl_uint packet_size, cl_uint packets,
                          const cl_pipe_properties *properties, cl_int *code)
{
    return add_opaque(layer.next->clCreatePipe(context, flags, packet_size, packets, properties, code), true);
}

static cl_sampler create_sampler(cl_context context, cl_bool is_normalized, cl_addressing_mode addressing,
                                 cl_filter_mode filter, cl_int *code)
{
    return add_opaque(layer.next->clCreateSampler(context, is_normalized, addressing, filter, code), false);
}

static cl_sampler create_sampler_with(cl_context context, const cl_sampler_properties *properties, cl_int *code)
{
    return add_opaque(layer.next->clCreateSamplerWithProperties(context, properties, code), false);
}

static cl_int zero_svm(cl_context context, void *pointer, size_t size)
{
    enum { MAX_DEVICES = 64 };
    cl_device_id devices[MAX_DEVICES];
    cl_int code = layer.next->clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL);
    cl_command_queue queue =
        code ? NULL : layer.next->clCreateCommandQueueWithProperties(context, *devices, NULL, &code);
    if (!queue)
        return code;
    code = layer.next->clEnqueueSVMMemFill(queue, pointer, "", 1, size, 0, NULL, NULL);
    layer.next->clFinish(queue);
    layer.next->clReleaseCommandQueue(queue);
    return code;
}

static void *allocate_svm(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    void *pointer = layer.next->clSVMAlloc(context, flags, size, alignment);
    if (!pointer)
        return NULL;
    cl_int code = zero_svm(context, pointer, size);
    pthread_mutex_lock(&layer.lock);
    const struct region region = {(uintptr_t)pointer, size, .key = ledger_next_key(&layer.ledger, "clSVMAlloc")};
    layer_note(ledger_add(&layer.ledger, region, &layer.witness.diag) && layer_check(code, "zero shared memory"));
    pthread_mutex_unlock(&layer.lock);
    return pointer;
}

static void forget_svm(void *const *pointers, cl_uint count)
{
    pthread_mutex_lock(&layer.lock);
    for (cl_uint i = 0; pointers && i < count; i++)
        ledger_remove(&layer.ledger, (uintptr_t)pointers[i]);
    pthread_mutex_unlock(&layer.lock);
}

static void free_svm(cl_context context, void *pointer)
{
    forget_svm(&pointer, 1);
    layer.next->clSVMFree(context, pointer);
}

static cl_int enqueue_free_svm(cl_command_queue queue, cl_uint count, void **pointers,
                               void (*release)(cl_command_queue, cl_uint, void **, void *), void *data,
                               cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    forget_svm(pointers, count);
    return layer.next->clEnqueueSVMFree(queue, count, pointers, release, data, wait_count, waits, event);
}

cl_int read_memory(cl_command_queue queue, const struct region *region, void *to)
{
    const struct memory_object *object = region->handle;
    if (!object) // NOLINTNEXTLINE(performance-no-int-to-ptr): shared virtual memory is at its host address
        return layer.next->clEnqueueSVMMemcpy(queue, CL_TRUE, to, (void *)region->address, region->size, 0, NULL, NULL);
    if (!object->row_pitch)
        return layer.next->clEnqueueReadBuffer(queue, object->handle, CL_TRUE, 0, region->size, to, 0, NULL, NULL);
    return layer.next->clEnqueueReadImage(queue, object->handle, CL_TRUE, (size_t[3]){0}, object->extent,
                                          object->row_pitch, object->slice_pitch, to, 0, NULL, NULL);
}

void watch_memory(cl_icd_dispatch *calls)
{
    calls->clCreateBuffer = create_buffer;
    calls->clCreateBufferWithProperties = create_buffer_with;
    calls->clCreateImageWithProperties = create_image_with;
    calls->clCreateSubBuffer = create_sub_buffer;
    calls->clCreateImage = create_image;
    calls->clCreateImage2D = create_image_2d;
    calls->clCreateImage3D = create_image_3d;
    calls->clCreatePipe = create_pipe;
    calls->clCreateSampler = create_sampler;
    calls->clCreateSamplerWithProperties = create_sampler_with;
    calls->clSVMAlloc = allocate_svm;
    calls->clSVMFree = free_svm;
    calls->clEnqueueSVMFree = enqueue_free_svm;
}
