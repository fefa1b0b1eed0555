/* Prints what the runtime and the driver answer to good and bad calls on arrays, textures and surfaces.
 * h100-calls.txt is its output on an H100:  nvcc -I. tests/texture/calls.c -lcuda -o calls && ./calls */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "frontend/cuda/include/cuda.h"
#include "frontend/cuda/include/cuda_runtime_api.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SHOW(call) printf("%s: %d\n", #call, (int)(call))
#define CODE(call) printf(" %d", (int)(call))

enum { WIDTH = 16, HEIGHT = 8, DEPTH = 4, ROW = 4 * WIDTH, BYTES = ROW * HEIGHT * DEPTH };

static const struct cudaChannelFormatDesc floats = {32, 0, 0, 0, cudaChannelFormatKindFloat};
static const struct cudaChannelFormatDesc formats[] = {
    {8, 0, 0, 0, cudaChannelFormatKindUnsigned},
    {8, 8, 8, 8, cudaChannelFormatKindSigned},
    {16, 16, 0, 0, cudaChannelFormatKindUnsigned},
    {16, 0, 0, 0, cudaChannelFormatKindFloat},
    {32, 0, 0, 0, cudaChannelFormatKindSigned},
    {32, 32, 32, 32, cudaChannelFormatKindFloat},
    {8, 8, 0, 0, cudaChannelFormatKindUnsignedNormalized8X2},
    {16, 0, 0, 0, cudaChannelFormatKindSignedNormalized16X1},
    {8, 0, 0, 0, cudaChannelFormatKindUnsignedNormalized8X2},
    {8, 8, 8, 0, cudaChannelFormatKindUnsigned},
    {8, 16, 0, 0, cudaChannelFormatKindUnsigned},
    {8, 0, 8, 0, cudaChannelFormatKindUnsigned},
    {8, 0, 0, 0, cudaChannelFormatKindFloat},
    {64, 0, 0, 0, cudaChannelFormatKindFloat},
    {0, 0, 0, 0, cudaChannelFormatKindNone},
};

static uint8_t source[BYTES], result[BYTES];

static void show_words(const char *what, const void *data, size_t bytes)
{
    printf("%s:", what);
    for (size_t i = 0; i < bytes; i += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)data + i, sizeof word);
        printf(" %x", word);
    }
    printf("\n");
}

static void show_result(void)
{
    uint32_t hash = 0;
    cudaDeviceSynchronize();
    for (size_t i = 0; i < BYTES; i++)
        hash = hash * 31 + result[i];
    printf("  read back %x\n", hash);
    memset(result, 0, BYTES);
}

static void show_array(cudaArray_t array)
{
    struct cudaChannelFormatDesc format = {0};
    struct cudaExtent size = {0};
    CUDA_ARRAY3D_DESCRIPTOR solid = {0};
    CUDA_ARRAY_DESCRIPTOR flat = {0};
    unsigned flags = 0;
    CODE(cudaArrayGetInfo(&format, &size, &flags, array));
    CODE(cuArray3DGetDescriptor(&solid, (CUarray)array));
    CODE(cuArrayGetDescriptor(&flat, (CUarray)array));
    printf(" (%d %d %d %d kind %d, %zu %zu %zu, flags %u; format %x x%u, %zu %zu %zu, flags %u; %zu %zu)\n", format.x,
           format.y, format.z, format.w, format.f, size.width, size.height, size.depth, flags, solid.Format,
           solid.NumChannels, solid.Width, solid.Height, solid.Depth, solid.Flags, flat.Width, flat.Height);
}

static cudaArray_t new_array(const struct cudaChannelFormatDesc *format, size_t height, size_t depth, unsigned flags)
{
    cudaArray_t array = NULL;
    cudaMalloc3DArray(&array, format, (struct cudaExtent){WIDTH, height, depth}, flags);
    return array;
}

static void try_shapes(void)
{
    static const struct cudaExtent sizes[] = {
        {0, 0, 0},     {0, 4, 0},     {4, 0, 0},       {4, 4, 0},      {4, 0, 6},      {4, 4, 1},      {4, 4, 6},
        {4, 2, 6},     {4, 4, 12},    {131072, 0, 0},  {131073, 0, 0}, {131072, 1, 0}, {131073, 1, 0}, {1, 65536, 0},
        {1, 65537, 0}, {16384, 1, 1}, {16385, 1, 1},   {32769, 1, 1},  {1, 1, 2048},   {1, 1, 2049},   {1, 1, 16385},
        {32768, 0, 0}, {32769, 0, 0}, {32768, 1, 0},   {32769, 1, 0},  {32768, 0, 1},  {32769, 0, 1},  {1, 1, 2052},
        {1, 1, 32768}, {1, 1, 32769}, {8193, 1, 16385}};
    static const unsigned flags[] = {0, 1, 2, 3, 4, 5, 8, 9, 0x10000};
    for (const struct cudaExtent *size = sizes; size < sizes + COUNT_OF(sizes); size++) {
        printf("%zu x %zu x %zu:", size->width, size->height, size->depth);
        for (size_t i = 0; i < COUNT_OF(flags); i++) {
            cudaArray_t array = NULL;
            cudaMipmappedArray_t pyramid = NULL;
            CUarray raw = NULL;
            CUDA_ARRAY3D_DESCRIPTOR shape = {size->width, size->height, size->depth, CU_AD_FORMAT_FLOAT, 1, flags[i]};
            CODE(cudaMalloc3DArray(&array, &floats, *size, flags[i]));
            CODE(cuArray3DCreate(&raw, &shape));
            CODE(cudaMallocMipmappedArray(&pyramid, &floats, *size, 2, flags[i]));
            printf(",");
            cudaFreeArray(array);
            cudaFreeArray((cudaArray_t)raw);
            cudaFreeMipmappedArray(pyramid);
        }
        printf("\n");
    }
}

static void try_arrays(void)
{
    cudaArray_t array = NULL;
    CUarray raw;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        printf("format %zu:", i);
        array = NULL;
        CODE(cudaMallocArray(&array, &formats[i], WIDTH, i % 2, 0));
        show_array(array);
        cudaFreeArray(array);
    }
    SHOW(cudaMallocArray(NULL, &floats, 4, 4, 0));
    SHOW(cudaMallocArray(&array, NULL, 4, 4, 0));
    SHOW(cudaMallocArray(&array, &floats, 0, 4, 0));
    SHOW(cudaMallocArray(&array, &floats, 4, 4, cudaArrayLayered));
    SHOW(cudaPeekAtLastError());
    SHOW(cudaFreeArray(NULL));
    SHOW(cudaFreeMipmappedArray(NULL));
    SHOW(cuArrayDestroy(NULL));
    SHOW(cuMipmappedArrayDestroy(NULL));
    SHOW(cudaGetChannelDesc(&(struct cudaChannelFormatDesc){0}, NULL));
    SHOW(cuArrayCreate(&raw, &(CUDA_ARRAY_DESCRIPTOR){4, 4, CU_AD_FORMAT_FLOAT, 3}));
    SHOW(cuArrayCreate(&raw, &(CUDA_ARRAY_DESCRIPTOR){4, 4, (CUarray_format)5, 1}));
    SHOW(cuArrayCreate(&raw, &(CUDA_ARRAY_DESCRIPTOR){4, 4, CU_AD_FORMAT_UNORM_INT8X2, 1}));
    for (unsigned layered = 0; layered < 2; layered++) {
        for (unsigned levels = 0; levels < 10; levels += 9) {
            cudaMipmappedArray_t pyramid;
            SHOW(cudaMallocMipmappedArray(&pyramid, &floats, (struct cudaExtent){5, 3, 9}, levels, layered));
            for (unsigned level = 0; level < 5; level++) {
                array = NULL;
                CODE(cudaGetMipmappedArrayLevel(&array, pyramid, level));
                show_array(array);
            }
            SHOW(cudaFreeMipmappedArray(pyramid));
        }
    }
}

static void try_flat_copies(void *device)
{
    cudaArray_t a = new_array(&floats, HEIGHT, 0, 0), b = new_array(&floats, HEIGHT, 0, 0);
    cudaArray_t line = new_array(&floats, 0, 0, 0), other = new_array(&floats, 0, 0, 0);
    SHOW(cudaMemcpyToArray(a, 0, 0, source, BYTES / DEPTH, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToArray(a, 8, 1, source, 200, cudaMemcpyDefault));
    SHOW(cudaMemcpyToArrayAsync(a, 60, 5, device, 12, cudaMemcpyDeviceToDevice, 0));
    SHOW(cudaMemcpy2DToArray(b, 0, 0, source, 2 * ROW, ROW, HEIGHT, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArrayAsync(b, 4, 2, device, 20, 12, 3, cudaMemcpyDefault, 0));
    SHOW(cudaMemcpyArrayToArray(b, 12, 5, a, 40, 0, 100, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy2DArrayToArray(b, 32, 0, a, 4, 4, 16, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpyFromArray(result, a, 4, 0, 500, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy2DFromArray(result + 512, 70, b, 0, 0, ROW, HEIGHT, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyFromArrayAsync(result + 1200, b, 16, 2, 100, cudaMemcpyDeviceToHost, 0));
    SHOW(cudaMemcpy2DFromArrayAsync(result + 1400, 8, a, 8, 1, 8, 7, cudaMemcpyDefault, 0));
    show_result();
    SHOW(cuMemcpyHtoA((CUarray)line, 0, source, ROW));
    SHOW(cuMemcpyDtoA((CUarray)other, 0, (CUdeviceptr)device + 100, ROW));
    SHOW(cuMemcpyHtoAAsync((CUarray)line, 8, source + 200, 8, 0));
    SHOW(cuMemcpyAtoA((CUarray)other, 4, (CUarray)line, 8, 24));
    SHOW(cuMemcpyAtoD((CUdeviceptr)device, (CUarray)other, 0, ROW));
    SHOW(cudaMemcpy(result, device, ROW, cudaMemcpyDeviceToHost));
    SHOW(cuMemcpyAtoH(result + 100, (CUarray)line, 4, 40));
    SHOW(cuMemcpyAtoHAsync(result + 200, (CUarray)other, 4, 40, 0));
    show_result();
    SHOW(cuMemcpyHtoA((CUarray)line, 4, source, ROW));
    SHOW(cuMemcpyHtoA((CUarray)line, 1, source, 4));
    SHOW(cuMemcpyHtoA((CUarray)line, 0, source, 3));
    SHOW(cuMemcpyHtoA((CUarray)a, 0, source, ROW));
    SHOW(cuMemcpyHtoA((CUarray)a, 0, source, 2 * ROW));
    SHOW(cuMemcpyHtoA(NULL, 0, source, 4));
    SHOW(cudaMemcpyToArray(a, 4, 0, source, BYTES / DEPTH, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToArray(a, 0, 0, source, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToArray(NULL, 0, 0, source, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(a, 4, 0, source, ROW, ROW, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(a, 0, 1, source, ROW, ROW, HEIGHT, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, source, 4, ROW, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, source, 4, ROW, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(a, 1, 0, source, ROW, 4, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, source, ROW, 3, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, source, ROW, 0, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(NULL, 0, 0, source, ROW, 4, 1, cudaMemcpyHostToDevice));
    for (int kind = 0; kind <= cudaMemcpyDefault; kind++) {
        void *memory = kind == cudaMemcpyDeviceToDevice ? device : result;
        printf("kind %d:", kind);
        CODE(cudaMemcpyToArray(a, 0, 0, memory, 4, kind));
        CODE(cudaMemcpyFromArray(memory, a, 0, 0, 4, kind));
        CODE(cudaMemcpyArrayToArray(a, 0, 0, b, 0, 0, 4, kind));
        CODE(cudaMemcpy2DToArray(a, 0, 0, memory, ROW, 4, 2, kind));
        CODE(cudaMemcpy2DFromArray(memory, ROW, a, 0, 0, 4, 2, kind));
        CODE(cudaMemcpy2DArrayToArray(a, 0, 0, b, 0, 0, 4, 2, kind));
        printf("\n");
    }
    memset(result, 0, BYTES);
}

static void try_solid_copies(void)
{
    cudaArray_t a = new_array(&floats, HEIGHT, DEPTH, 0), b = new_array(&floats, HEIGHT, DEPTH, cudaArrayLayered);
    const struct cudaMemcpy3DParms in = {.srcPtr = {source, ROW, WIDTH, HEIGHT},
                                         .dstArray = a,
                                         .extent = {WIDTH, HEIGHT, DEPTH},
                                         .kind = cudaMemcpyHostToDevice};
    struct cudaMemcpy3DParms copy = in;
    SHOW(cudaMemcpy3D(&copy));
    copy.dstArray = b;
    SHOW(cudaMemcpy3DAsync(&copy, 0));
    copy = (struct cudaMemcpy3DParms){a, {1, 2, 1}, .dstArray = b, {3, 1, 2}, .extent = {5, 4, 2}, cudaMemcpyDefault};
    SHOW(cudaMemcpy3D(&copy));
    copy.dstArray = new_array(&formats[0], HEIGHT, DEPTH, 0);
    SHOW(cudaMemcpy3D(&copy));
    copy = (struct cudaMemcpy3DParms){
        b, {2, 0, 1}, .dstPos = {8, 1, 0}, {result, 80, 0, 8}, {12, 7, 3}, cudaMemcpyDeviceToHost};
    SHOW(cudaMemcpy3D(&copy));
    show_result();
    copy = in, copy.dstPos.z = 1;
    SHOW(cudaMemcpy3D(&copy));
    copy = in, copy.srcPtr.pitch = WIDTH;
    SHOW(cudaMemcpy3D(&copy));
    copy = in, copy.dstPtr = copy.srcPtr;
    SHOW(cudaMemcpy3D(&copy));
    copy = in, copy.kind = cudaMemcpyDeviceToHost;
    SHOW(cudaMemcpy3D(&copy));
    copy = in, copy.kind = cudaMemcpyHostToHost;
    SHOW(cudaMemcpy3D(&copy));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, source, ROW, ROW, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToArray(a, 0, 0, source, ROW, cudaMemcpyHostToDevice));
}

static cudaError_t try_texture(struct cudaResourceDesc resource, struct cudaTextureDesc sampler)
{
    cudaTextureObject_t texture;
    cudaError_t error = cudaCreateTextureObject(&texture, &resource, &sampler, NULL);
    return error ? error : cudaDestroyTextureObject(texture);
}

static struct cudaResourceDesc on_array(cudaArray_t array)
{
    return (struct cudaResourceDesc){cudaResourceTypeArray, .res.array = {array}};
}

static struct cudaResourceDesc on_line(void *data, struct cudaChannelFormatDesc format, size_t bytes)
{
    return (struct cudaResourceDesc){cudaResourceTypeLinear, .res.linear = {data, format, bytes}};
}

static struct cudaResourceDesc on_rows(void *data, size_t width, size_t height, size_t pitch)
{
    return (struct cudaResourceDesc){cudaResourceTypePitch2D, .res.pitch2D = {data, floats, width, height, pitch}};
}

static void try_samplers(char *device)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        cudaArray_t array = new_array(&formats[i], HEIGHT, 0, 0);
        printf("sampling format %zu:", i);
        for (int how = 0; how < 10; how++) {
            struct cudaTextureDesc sampler = {.readMode = how % 2,
                                              .filterMode = how / 2 == 1,
                                              .mipmapFilterMode = how / 2 == 2,
                                              .sRGB = how / 2 == 3,
                                              .normalizedCoords = how / 2 == 4};
            CODE(try_texture(on_array(array), sampler));
            CODE(try_texture(on_line(device, formats[i], ROW), sampler));
            printf(",");
        }
        printf("\n");
    }
}

static void try_resources(char *device)
{
    const struct cudaTextureDesc plain = {0}, seamless = {.seamlessCubemap = 1};
    cudaArray_t array = new_array(&floats, HEIGHT, 0, 0);
    cudaTextureObject_t texture;
    size_t most = 0;
    SHOW(try_texture(on_line(device + 4, floats, ROW), plain));
    SHOW(try_texture(on_line(device + 256, floats, ROW), plain));
    SHOW(try_texture(on_line(device + 512, floats, ROW), plain));
    SHOW(try_texture(on_line(device, floats, 0), plain));
    SHOW(try_texture(on_line(device, floats, 6), plain));
    SHOW(try_texture(on_line(device, floats, 2 * BYTES), plain));
    SHOW(try_texture(on_line(device, floats, 1 << 29), plain));
    SHOW(try_texture(on_line(device, floats, (size_t)1 << 33), plain));
    SHOW(try_texture(on_line(NULL, floats, ROW), plain));
    SHOW(try_texture(on_rows(device, WIDTH, HEIGHT, ROW), plain));
    SHOW(try_texture(on_rows(device + 32, WIDTH, HEIGHT, ROW), plain));
    SHOW(try_texture(on_rows(device, WIDTH, HEIGHT, ROW + 16), plain));
    SHOW(try_texture(on_rows(device, WIDTH, HEIGHT, ROW + 32), plain));
    SHOW(try_texture(on_rows(device, WIDTH, HEIGHT, ROW - 32), plain));
    SHOW(try_texture(on_rows(device, 0, HEIGHT, ROW), plain));
    SHOW(try_texture(on_rows(device, WIDTH, 0, ROW), plain));
    SHOW(try_texture(on_rows(device, WIDTH, 1000, ROW), plain));
    SHOW(try_texture(on_rows(device, WIDTH, 65537, ROW), plain));
    SHOW(try_texture((struct cudaResourceDesc){.resType = 4}, plain));
    SHOW(try_texture((struct cudaResourceDesc){.resType = cudaResourceTypeMipmappedArray}, plain));
    SHOW(try_texture(on_array(array), (struct cudaTextureDesc){.addressMode = {4}}));
    SHOW(try_texture(on_array(array), (struct cudaTextureDesc){.filterMode = 2}));
    SHOW(try_texture(on_array(array), (struct cudaTextureDesc){.readMode = 2}));
    SHOW(try_texture(on_array(array), (struct cudaTextureDesc){.maxAnisotropy = 99}));
    SHOW(try_texture(on_array(array), seamless));
    SHOW(try_texture(on_array(new_array(&floats, WIDTH, 6, cudaArrayCubemap)), seamless));
    SHOW(cudaCreateTextureObject(&texture, NULL, &plain, NULL));
    SHOW(cudaDestroyTextureObject(0));
    SHOW(cudaDestroySurfaceObject(0));
    SHOW(cudaGetTextureObjectTextureDesc(&(struct cudaTextureDesc){0}, 0));
    SHOW(cudaDeviceGetTexture1DLinearMaxWidth(&most, &floats, 0));
    printf("  %zu\n", most);
    SHOW(cudaDeviceGetTexture1DLinearMaxWidth(&most, &formats[5], 0));
    printf("  %zu\n", most);
    SHOW(try_texture(on_line(device, formats[0], most), plain));
    SHOW(try_texture(on_line(device, formats[0], (size_t)1 << 30), plain));
    SHOW(try_texture(on_line(device, formats[0], ((size_t)1 << 30) + 1), plain));
}

static void try_queries(char *device)
{
    struct cudaTextureDesc sampler = {{0, 2, 3}, 1, 1, 1, {1, 2, 3, 4}, 0, 99, 1, 0.5F, 1, 2, 1, 0};
    struct cudaResourceDesc resource = on_array(new_array(&formats[0], HEIGHT, 0, 0)), back;
    struct cudaResourceViewDesc view = {0};
    CUDA_TEXTURE_DESC raw;
    cudaTextureObject_t texture;
    SHOW(cudaCreateTextureObject(&texture, &resource, &sampler, NULL));
    SHOW(cudaGetTextureObjectTextureDesc(&sampler, texture));
    /* The real driver leaves the border's colour unset. */
    memset(sampler.borderColor, 0, sizeof sampler.borderColor);
    show_words("  sampler", &sampler, sizeof sampler);
    SHOW(cuTexObjectGetTextureDesc(&raw, texture));
    show_words("  the driver's", &raw, offsetof(CUDA_TEXTURE_DESC, borderColor));
    SHOW(cudaGetTextureObjectResourceDesc(&back, texture));
    SHOW(back.res.array.array == resource.res.array.array);
    SHOW(cudaGetTextureObjectResourceViewDesc(&view, texture));
    SHOW(cudaDestroyTextureObject(texture));
    SHOW(cudaDestroyTextureObject(texture));
    for (size_t i = 0; i < 8; i++) {
        resource = i < 6 ? on_line(device, formats[i], ROW) : on_array(new_array(&formats[i], HEIGHT, 0, 0));
        sampler = (struct cudaTextureDesc){.readMode = i >= 6};
        CODE(cudaCreateTextureObject(&texture, &resource, &sampler, NULL));
        CODE(cudaGetTextureObjectTextureDesc(&sampler, texture));
        CODE(cuTexObjectGetTextureDesc(&raw, texture));
        CODE(cudaGetTextureObjectResourceDesc(&back, texture));
        printf(" read mode %d, flags %x\n", sampler.readMode, raw.flags);
        if (back.resType == cudaResourceTypeLinear && back.res.linear.sizeInBytes == ROW)
            show_words("  format", &back.res.linear.desc, sizeof back.res.linear.desc);
    }
}

static void try_views(char *device)
{
    static const struct cudaResourceViewDesc views[] = {
        {.format = cudaResViewFormatFloat1, WIDTH, HEIGHT, DEPTH},
        {.format = cudaResViewFormatFloat1, WIDTH, HEIGHT, DEPTH, .firstLayer = 1, .lastLayer = 2},
        {.format = cudaResViewFormatFloat1, WIDTH, HEIGHT, DEPTH, .firstLayer = 1, .lastLayer = DEPTH},
        {.format = cudaResViewFormatFloat1, WIDTH, HEIGHT, DEPTH, .firstLayer = 2, .lastLayer = 1},
        {.format = cudaResViewFormatFloat1, WIDTH, HEIGHT, DEPTH, .lastMipmapLevel = 1},
        {.format = cudaResViewFormatFloat1, WIDTH, HEIGHT, 0},
        {.format = cudaResViewFormatFloat1, WIDTH - 1, HEIGHT, DEPTH},
        {.format = cudaResViewFormatNone, WIDTH, HEIGHT, DEPTH},
        {.format = cudaResViewFormatUnsignedChar4, WIDTH, HEIGHT, DEPTH},
        {.format = cudaResViewFormatFloat2, WIDTH, HEIGHT, DEPTH},
    };
    struct cudaResourceDesc resource = on_array(new_array(&floats, HEIGHT, DEPTH, cudaArrayLayered));
    const struct cudaTextureDesc plain = {0};
    cudaTextureObject_t texture;
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        struct cudaResourceViewDesc back = {0};
        texture = 0;
        printf("view %zu:", i);
        CODE(cudaCreateTextureObject(&texture, &resource, &plain, &views[i]));
        CODE(cudaGetTextureObjectResourceViewDesc(&back, texture));
        printf(" format %d, depth %zu, layers %u to %u\n", back.format, back.depth, back.firstLayer, back.lastLayer);
    }
    resource = on_line(device, floats, ROW);
    SHOW(cudaCreateTextureObject(&texture, &resource, &plain, &views[0]));
}

static void try_surfaces(char *device)
{
    struct cudaResourceDesc resources[] = {on_array(new_array(&floats, HEIGHT, 0, cudaArraySurfaceLoadStore)),
                                           on_array(new_array(&floats, HEIGHT, 0, 0)), on_array(NULL),
                                           on_line(device, floats, ROW), on_rows(device, WIDTH, HEIGHT, ROW)};
    for (size_t i = 0; i < COUNT_OF(resources); i++) {
        struct cudaResourceDesc back = {0};
        cudaSurfaceObject_t surface = 0;
        printf("surface %zu:", i);
        CODE(cudaCreateSurfaceObject(&surface, &resources[i]));
        CODE(cudaGetSurfaceObjectResourceDesc(&back, surface));
        CODE(back.res.array.array == resources[i].res.array.array);
        CODE(cudaDestroySurfaceObject(surface));
        printf("\n");
    }
}

int main(void)
{
    void *device;
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; i < BYTES; i++)
        source[i] = (uint8_t)(i * 7 + i / 251);
    SHOW(cudaMalloc(&device, BYTES));
    SHOW(cudaMemcpy(device, source, BYTES, cudaMemcpyHostToDevice));
    try_shapes();
    try_flat_copies(device);
    try_solid_copies();
    try_samplers(device);
    try_queries(device);
    try_views(device);
    try_surfaces(device);
    try_resources(device);
    try_arrays();
    SHOW(cudaDeviceReset());
    return 0;
}
