// Uses each of the device's texture and surface functions on arrays whose texels hold their own position, and checks
// them against that. Prints how many results it checked and how many were wrong.
#include <cstdio>
#include <vector>

constexpr int SIDE = 8;
__device__ int checked, wrong;

struct Image {
    cudaTextureObject_t texture;
    cudaSurfaceObject_t surface;
};

// Texel (x, y, slice) of each level holds those three and the level.
static Image make_image(cudaExtent size, unsigned flags, const cudaResourceViewDesc *view = nullptr)
{
    cudaChannelFormatDesc format = cudaCreateChannelDesc<short4>();
    cudaResourceDesc resource = {cudaResourceTypeMipmappedArray}, first = {cudaResourceTypeArray};
    cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, size, 2, flags | cudaArraySurfaceLoadStore);
    for (int level = 1; level >= 0; level--) {
        cudaMemcpy3DParms copy = {};
        cudaGetMipmappedArrayLevel(&copy.dstArray, resource.res.mipmap.mipmap, level);
        cudaArrayGetInfo(nullptr, &size, nullptr, first.res.array.array = copy.dstArray);
        copy.extent = make_cudaExtent(size.width, size.height ? size.height : 1, size.depth ? size.depth : 1);
        std::vector<short4> texels;
        for (size_t z = 0; z < copy.extent.depth; z++)
            for (size_t y = 0; y < copy.extent.height; y++)
                for (size_t x = 0; x < size.width; x++)
                    texels.push_back(make_short4(x, y, z, level));
        copy.srcPtr = make_cudaPitchedPtr(texels.data(), size.width * sizeof(short4), size.width, copy.extent.height);
        copy.kind = cudaMemcpyHostToDevice;
        cudaMemcpy3D(&copy);
    }
    cudaTextureDesc sampler = {};
    sampler.normalizedCoords = 1;
    sampler.maxMipmapLevelClamp = 1;
    Image image;
    cudaCreateTextureObject(&image.texture, &resource, &sampler, view);
    cudaCreateSurfaceObject(&image.surface, &first);
    return image;
}

__device__ void expect(int line, short4 texel, int x, int y, int z, int w)
{
    checked++;
    if (texel.x != x || texel.y != y || texel.z != z || texel.w != w) {
        wrong++;
        printf("line %d: %d %d %d %d\n", line, texel.x, texel.y, texel.z, texel.w);
    }
}
#define EXPECT(...) expect(__LINE__, __VA_ARGS__)

__global__ void fetch(Image line, Image plane, Image solid, Image lines, Image planes, Image cube, Image cubes,
                      Image viewed, cudaTextureObject_t buffer)
{
    const float x = 0.3f, y = 0.8f, z = 0.55f, step = 2.0f / SIDE;
    short4 texel;
    tex1D(&texel, line.texture, x);
    EXPECT(texel, 2, 0, 0, 0);
    EXPECT(tex1DLod<short4>(line.texture, x, 1), 1, 0, 0, 1);
    EXPECT(tex1DGrad<short4>(line.texture, x, 0, step), 1, 0, 0, 1);
    EXPECT(tex2D<short4>(plane.texture, x, y), 2, 6, 0, 0);
    EXPECT(tex2DGrad<short4>(plane.texture, x, y, make_float2(0, 0), make_float2(0, step)), 1, 3, 0, 1);
    EXPECT(tex2Dgather<short4>(plane.texture, x, y, 1), 6, 6, 5, 5);
    EXPECT(tex3D<short4>(solid.texture, x, y, z), 2, 6, 4, 0);
    EXPECT(tex3DGrad<short4>(solid.texture, x, y, z, make_float4(0, 0, step, 0), float4{}), 1, 3, 2, 1);
    EXPECT(tex1DLayered<short4>(lines.texture, x, 2), 2, 0, 2, 0);
    EXPECT(tex2DLayeredLod<short4>(planes.texture, x, y, 1, 1), 1, 3, 1, 1);
    EXPECT(tex2DLayered<short4>(viewed.texture, x, y, 1), 1, 3, 2, 1);
    EXPECT(texCubemap<short4>(cube.texture, x, -y, 1), 5, 7, 4, 0);
    EXPECT(texCubemapLayered<short4>(cubes.texture, -1, -y, x, 1), 5, 7, 7, 0);
    EXPECT(make_short4(tex1Dfetch<float>(buffer, 1), tex1Dfetch<float2>(buffer, 0).x, tex1Dfetch<float>(buffer, 2), 0),
           -7, 5, 0, 0);
}

__global__ void write_and_read(Image line, Image plane, Image solid, Image lines, Image planes, Image cube)
{
    const int x = 3 * sizeof(short4);
    surf1Dwrite((short)9, line.surface, x + 2);
    surf2Dwrite((unsigned char)9, plane.surface, x, 1);
    surf3Dwrite(make_short2(8, 9), solid.surface, x + 4, 1, 2);
    surf1DLayeredwrite(make_int4(1, 2, 3, 4), lines.surface, x - 8, 2);
    surf2DLayeredwrite(make_short4(6, 7, 8, 9), planes.surface, x, SIDE, 1, cudaBoundaryModeClamp);
    surfCubemapwrite(make_short4(6, 7, 8, 9), cube.surface, x, SIDE, 5, cudaBoundaryModeZero);
    EXPECT(surf1Dread<short4>(line.surface, x), 3, 9, 0, 0);
    EXPECT(surf2Dread<short4>(plane.surface, x, 1), 9, 1, 0, 0);
    EXPECT(surf3Dread<short4>(solid.surface, x, 1, 2), 3, 1, 8, 9);
    EXPECT(surf1DLayeredread<short4>(lines.surface, x, 2), 3, 0, 4, 0);
    EXPECT(surf2DLayeredread<short4>(planes.surface, x, SIDE - 1, 1), 6, 7, 8, 9);
    EXPECT(surfCubemapread<short4>(cube.surface, x, SIDE, 5, cudaBoundaryModeClamp), 3, 7, 5, 0);
}

int main()
{
    Image line = make_image({SIDE, 0, 0}, 0), plane = make_image({SIDE, SIDE, 0}, 0);
    Image solid = make_image({SIDE, SIDE, SIDE}, 0), lines = make_image({SIDE, 0, 3}, cudaArrayLayered);
    Image planes = make_image({SIDE, SIDE, 3}, cudaArrayLayered), cube = make_image({SIDE, SIDE, 6}, cudaArrayCubemap);
    Image cubes = make_image({SIDE, SIDE, 12}, cudaArrayCubemap | cudaArrayLayered);
    const cudaResourceViewDesc upper_part = {cudaResViewFormatSignedShort4, SIDE, SIDE, 3, 1, 1, 1, 2};
    Image viewed = make_image({SIDE, SIDE, 3}, cudaArrayLayered, &upper_part);

    const float numbers[] = {5, -7};
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    cudaTextureDesc sampler = {};
    cudaTextureObject_t buffer;
    resource.res.linear.desc = cudaCreateChannelDesc<float>();
    cudaMalloc(&resource.res.linear.devPtr, resource.res.linear.sizeInBytes = sizeof numbers);
    cudaMemcpy(resource.res.linear.devPtr, numbers, sizeof numbers, cudaMemcpyHostToDevice);
    cudaCreateTextureObject(&buffer, &resource, &sampler, nullptr);

    fetch<<<1, 1>>>(line, plane, solid, lines, planes, cube, cubes, viewed, buffer);
    write_and_read<<<1, 1>>>(line, plane, solid, lines, planes, cube);
    int counts[2];
    cudaMemcpyFromSymbol(&counts[0], checked, sizeof(int));
    cudaMemcpyFromSymbol(&counts[1], wrong, sizeof(int));
    printf("%d checked, %d wrong: %s\n", counts[0], counts[1], cudaGetErrorString(cudaGetLastError()));
}
