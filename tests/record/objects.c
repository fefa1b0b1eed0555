/* Launches with each kind of argument that the OpenCL layer must record. */
#include "programs/opencl/host.h"

enum { SIDE = 8, ALIGNMENT = 1024 };

int main(void)
{
    const float shades[SIDE] = {1, 2, 3, 4, 5, 6, 7, 8};
    const cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE};
    struct host host = host_open("../../tests/record/objects.cl");
    cl_mem image = clCreateImage(host.context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, &desc, NULL, NULL);
    cl_mem input = host_buffer(&host, sizeof shades, shades);
    cl_mem whole = clCreateBuffer(host.context, CL_MEM_HOST_NO_ACCESS, 2 * (size_t)ALIGNMENT, NULL, NULL);
    cl_mem part =
        clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){ALIGNMENT, ALIGNMENT}, NULL);
    cl_sampler sampler = clCreateSamplerWithProperties(
        host.context, (cl_sampler_properties[]){CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, 0}, NULL);

    cl_kernel paint = host_kernel(&host, "paint"), gather = host_kernel(&host, "gather");
    SET_ARGUMENT(paint, 0, image);
    SET_ARGUMENT(paint, 1, input);
    MUST(clSetKernelArg(paint, 2, sizeof shades, NULL));
    host_run(&host, paint, 2, (size_t[]){SIDE, SIDE}, (size_t[]){SIDE, 1});

    SET_ARGUMENT(gather, 0, image);
    SET_ARGUMENT(gather, 1, sampler);
    SET_ARGUMENT(gather, 2, part);
    MUST(clSetKernelArgSVMPointer(gather, 3, clSVMAlloc(host.context, CL_MEM_READ_WRITE, SIDE * sizeof(void *), 0)));
    host_run(&host, gather, 1, (size_t[]){SIDE}, NULL);
    return 0;
}
