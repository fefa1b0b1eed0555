/* Making images. Texels lie in rows in ordinary device memory, where the OpenCL C library samples them. */
#include "frontend/opencl/memory.h"

static bool has_height(cl_mem_object_type type)
{
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
}

static bool is_array(cl_mem_object_type type)
{
    return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

bool has_slices(cl_mem_object_type type)
{
    return is_array(type) || type == CL_MEM_OBJECT_IMAGE3D;
}

static bool has_fitting_parent(cl_context context, const cl_image_desc *desc)
{
    cl_mem parent = desc->mem_object;
    if (!parent)
        return desc->image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER;
    if (!object_is(parent, OBJECT_MEMORY) || parent->object.context != context)
        return false;
    if (desc->image_type == CL_MEM_OBJECT_IMAGE2D)
        return is_buffer(parent) || parent->type == CL_MEM_OBJECT_IMAGE2D;
    return desc->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER && is_buffer(parent);
}

static cl_int take_sizes(const cl_image_desc *desc, struct image_descriptor *image)
{
    cl_mem_object_type type = desc->image_type;
    size_t width = desc->image_width, height = has_height(type) ? desc->image_height : 1;
    size_t slices = is_array(type) ? desc->image_array_size : has_slices(type) ? desc->image_depth : 1;
    size_t side = type == CL_MEM_OBJECT_IMAGE3D          ? MAX_VOLUME_SIDE
                  : type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? MAX_BUFFER_TEXELS
                                                         : MAX_IMAGE_SIDE;
    if (!width || !height || !slices || width > side || height > side || slices > MAX_VOLUME_SIDE)
        return CL_INVALID_IMAGE_SIZE;
    image->width = width;
    image->height = height;
    image->slices = slices;
    return CL_SUCCESS;
}

static bool take_pitches(const cl_image_desc *desc, bool may_be_given, struct image_descriptor *image)
{
    uint64_t bytes = texel_bytes(&image->format),
             slice_pitch = has_slices(desc->image_type) ? desc->image_slice_pitch : 0;
    if ((!may_be_given && (desc->image_row_pitch || slice_pitch)) || desc->image_row_pitch > max_allocation_bytes() ||
        slice_pitch > max_allocation_bytes())
        return false;
    image->row_pitch = desc->image_row_pitch ? desc->image_row_pitch : image->width * bytes;
    image->slice_pitch = slice_pitch ? slice_pitch : image->row_pitch * image->height;
    return image->row_pitch >= image->width * bytes && image->row_pitch % bytes == 0 &&
           image->slice_pitch >= image->row_pitch * image->height && image->slice_pitch % image->row_pitch == 0;
}

/* An image of another image sees the same texels, in an order of the same size. */
static cl_int fit_into(cl_mem parent, struct image_descriptor *image)
{
    if (is_buffer(parent))
        return image->slice_pitch <= parent->size ? CL_SUCCESS : CL_INVALID_IMAGE_SIZE;
    const struct image_descriptor *other = &parent->image;
    if (image->width != other->width || image->height != other->height)
        return CL_INVALID_IMAGE_DESCRIPTOR;
    image->row_pitch = other->row_pitch;
    image->slice_pitch = other->slice_pitch;
    return image->format.type == other->format.type && image->format.channels == other->format.channels
               ? CL_SUCCESS
               : CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
}

static cl_int describe_image(cl_context context, cl_mem_flags *flags, const cl_image_format *format,
                             const cl_image_desc *desc, const void *host, struct image_descriptor *image)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return CL_INVALID_CONTEXT;
    if (!desc || desc->image_type < CL_MEM_OBJECT_IMAGE2D || desc->image_type > CL_MEM_OBJECT_IMAGE1D_BUFFER ||
        desc->num_mip_levels || desc->num_samples || !has_fitting_parent(context, desc))
        return CL_INVALID_IMAGE_DESCRIPTOR;
    cl_int code = settle_flags(flags, host, desc->mem_object);
    if (code || (code = describe_format(format, desc->image_type, *flags, &image->format)) ||
        (code = take_sizes(desc, image)))
        return code;
    if (!take_pitches(desc, host || desc->mem_object, image))
        return CL_INVALID_IMAGE_DESCRIPTOR;
    if (desc->mem_object)
        return fit_into(desc->mem_object, image);
    return image->slice_pitch * image->slices <= max_allocation_bytes() ? CL_SUCCESS : CL_INVALID_IMAGE_SIZE;
}

/* The device keeps the host's pitches. The host's last row may lack its padding. */
static cl_int allocate_texels(cl_mem memory, void *host)
{
    const struct image_descriptor *image = &memory->image;
    cl_int code = memory_allocate(memory, NULL);
    if (code || !host)
        return code;
    memory->host = memory->flags & CL_MEM_USE_HOST_PTR ? host : NULL;
    const struct copy copy = {{NULL, memory->address, image->row_pitch, image->slice_pitch},
                              {host, 0, image->row_pitch, image->slice_pitch},
                              {(uint64_t)image->width * texel_bytes(&image->format), image->height, image->slices},
                              TRANSFER_UPLOAD};
    device_enter(false);
    code = copy_now(memory->object.context, &copy);
    device_leave(false);
    return code;
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format, const cl_image_desc *desc,
                     void *host, cl_int *code_out)
{
    struct image_descriptor image = {0};
    cl_int code = describe_image(context, &flags, format, desc, host, &image);
    cl_mem memory = code ? NULL : memory_create(context, desc->image_type, flags, image.slice_pitch * image.slices);
    if (!memory)
        return refuse(code, code_out);
    memory->image = image;
    if (desc->mem_object)
        memory_borrow(memory, desc->mem_object, 0);
    else
        code = allocate_texels(memory, host);
    memory->image.data = memory->address;
    if (!code)
        code = allocate_on_device(context, "image descriptor", sizeof image, &memory->image, &memory->descriptor);
    return conclude(memory, code, code_out);
}

/* OpenCL 1.1 has no descriptor to blame. */
static cl_mem create_as_of_old(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                               const cl_image_desc *desc, void *host, cl_int *code_out)
{
    cl_int code;
    cl_mem image = clCreateImage(context, flags, format, desc, host, &code);
    return conclude(image, code == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : code, code_out);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                       size_t height, size_t row_pitch, void *host, cl_int *code_out)
{
    const cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, width, height, .image_row_pitch = row_pitch};
    return create_as_of_old(context, flags, format, &desc, host, code_out);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                       size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *host, cl_int *code_out)
{
    const cl_image_desc desc = {CL_MEM_OBJECT_IMAGE3D,           width, height, depth, .image_row_pitch = row_pitch,
                                .image_slice_pitch = slice_pitch};
    return create_as_of_old(context, flags, format, &desc, host, code_out);
}

cl_int clGetImageInfo(cl_mem memory, cl_image_info name, size_t room, void *value, size_t *size)
{
    struct query query = {room, value, size};
    if (!is_image(memory))
        return CL_INVALID_MEM_OBJECT;
    const struct image_descriptor *image = &memory->image;
    switch (name) {
    case CL_IMAGE_FORMAT: return ANSWER(query, cl_image_format, {image->format.order, image->format.type});
    case CL_IMAGE_ELEMENT_SIZE: return ANSWER(query, size_t, texel_bytes(&image->format));
    case CL_IMAGE_ROW_PITCH: return ANSWER(query, size_t, image->row_pitch);
    case CL_IMAGE_SLICE_PITCH: return ANSWER(query, size_t, has_slices(memory->type) ? image->slice_pitch : 0);
    case CL_IMAGE_WIDTH: return ANSWER(query, size_t, image->width);
    case CL_IMAGE_HEIGHT: return ANSWER(query, size_t, has_height(memory->type) ? image->height : 0);
    case CL_IMAGE_DEPTH: return ANSWER(query, size_t, memory->type == CL_MEM_OBJECT_IMAGE3D ? image->slices : 0);
    case CL_IMAGE_ARRAY_SIZE: return ANSWER(query, size_t, is_array(memory->type) ? image->slices : 0);
    case CL_IMAGE_BUFFER: return ANSWER(query, cl_mem, is_buffer(memory->parent) ? memory->parent : NULL);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return ANSWER(query, cl_uint, 0);
    default: return CL_INVALID_VALUE;
    }
}
