/* textures.h: cudaCreateChannelDesc<T>, and the device's functions on texture and surface objects. */
#ifndef SIMTLAB_TEXTURES_H
#define SIMTLAB_TEXTURES_H

namespace __simtlab
{
/* A texel is a number, or a vector whose first member is x. */
template <class _T> __host__ __device__ auto channel_of(_T *, int) -> decltype(_T::x);
template <class _T> __host__ __device__ _T channel_of(_T *, long);
template <class _T> using channel = decltype(channel_of(static_cast<_T *>(nullptr), 0));
} // namespace __simtlab

template <class _T> inline cudaChannelFormatDesc cudaCreateChannelDesc()
{
    using _C = __simtlab::channel<_T>;
    int bits = 8 * sizeof(_C), count = sizeof(_T) / sizeof(_C);
    return cudaCreateChannelDesc(bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0,
                                 _C(0.5) != _C(0) ? cudaChannelFormatKindFloat
                                 : _C(-1) < _C(0) ? cudaChannelFormatKindSigned
                                                  : cudaChannelFormatKindUnsigned);
}

#define SIMTLAB_HALVES(suffix, y, zw)                                            \
    inline cudaChannelFormatDesc cudaCreateChannelDescHalf##suffix()             \
    {                                                                            \
        return cudaCreateChannelDesc(16, y, zw, zw, cudaChannelFormatKindFloat); \
    }
SIMTLAB_HALVES(, 0, 0)
SIMTLAB_HALVES(1, 0, 0)
SIMTLAB_HALVES(2, 16, 0)
SIMTLAB_HALVES(4, 16, 16)

#ifdef __CUDA__
namespace __simtlab
{
/* Takes the low bytes of each word that was fetched. */
template <class _T> SIMTLAB_DEVICE _T make_texel(const unsigned (&words)[4])
{
    _T texel;
    for (unsigned i = 0; i < sizeof(_T) / sizeof(channel<_T>); i++)
        __builtin_memcpy(reinterpret_cast<channel<_T> *>(&texel) + i, &words[i], sizeof(channel<_T>));
    return texel;
}
} // namespace __simtlab

#define SIMTLAB_LIST(...) __VA_ARGS__

/* Each function comes in two forms: one returns the texel, and one stores it. %4 is the object. */
#define SIMTLAB_TEXEL_FUNCTION(name, parameters, arguments, ...)                                                 \
    template <class _T> SIMTLAB_DEVICE _T name(cudaTextureObject_t object, SIMTLAB_LIST parameters)              \
    {                                                                                                            \
        unsigned words[4];                                                                                       \
        __VA_ARGS__;                                                                                             \
        return __simtlab::make_texel<_T>(words);                                                                 \
    }                                                                                                            \
    template <class _T> SIMTLAB_DEVICE void name(_T *texel, cudaTextureObject_t object, SIMTLAB_LIST parameters) \
    {                                                                                                            \
        *texel = name<_T>(object, SIMTLAB_LIST arguments);                                                       \
    }
#define SIMTLAB_FETCH(mnemonic, operands, ...)                           \
    asm(mnemonic " {%0, %1, %2, %3}, [%4, " operands ";"                 \
        : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3]) \
        : "l"(object), __VA_ARGS__)
#define SIMTLAB_TEX(name, parameters, arguments, ...) \
    SIMTLAB_TEXEL_FUNCTION(name, parameters, arguments, SIMTLAB_FETCH(__VA_ARGS__))

SIMTLAB_TEX(tex1Dfetch, (int x), (x), "tex.1d.v4.u32.s32", "{%5}]", "r"(x))

/* Every geometry passes x, y, z and the layer as %5 to %8, and then the level or the gradients. */
#define SIMTLAB_PLACE(x, y, z, layer) "f"(x), "f"(y), "f"(z), "r"(layer)
#define SIMTLAB_STEP_float(d) "f"(d), "f"(0.0f), "f"(0.0f)
#define SIMTLAB_STEP_float2(d) "f"(d.x), "f"(d.y), "f"(0.0f)
#define SIMTLAB_STEP_float4(d) "f"(d.x), "f"(d.y), "f"(d.z)
#define SIMTLAB_STEPS_float "{%9}, {%12}"
#define SIMTLAB_STEPS_float2 "{%9, %10}, {%12, %13}"
#define SIMTLAB_STEPS_float4 "{%9, %10, %11, %11}, {%12, %13, %14, %14}"
#define SIMTLAB_GEOMETRY(name, geometry, position, parameters, arguments, place, Step)                                 \
    SIMTLAB_TEX(name, parameters, arguments, "tex." geometry ".v4.u32.f32", position "]", SIMTLAB_PLACE place)         \
    SIMTLAB_TEX(name##Lod, (SIMTLAB_LIST parameters, float level), (SIMTLAB_LIST arguments, level),                    \
                "tex.level." geometry ".v4.u32.f32", position "], %9", SIMTLAB_PLACE place, "f"(level))                \
    SIMTLAB_TEX(name##Grad, (SIMTLAB_LIST parameters, Step across, Step down), (SIMTLAB_LIST arguments, across, down), \
                "tex.grad." geometry ".v4.u32.f32", position "], " SIMTLAB_STEPS_##Step, SIMTLAB_PLACE place,          \
                SIMTLAB_STEP_##Step(across), SIMTLAB_STEP_##Step(down))

// clang-format off
SIMTLAB_GEOMETRY(tex1D, "1d", "{%5}", (float x), (x), (x, 0.0f, 0.0f, 0), float)
SIMTLAB_GEOMETRY(tex2D, "2d", "{%5, %6}", (float x, float y), (x, y), (x, y, 0.0f, 0), float2)
SIMTLAB_GEOMETRY(tex3D, "3d", "{%5, %6, %7, %7}", (float x, float y, float z), (x, y, z), (x, y, z, 0), float4)
SIMTLAB_GEOMETRY(tex1DLayered, "a1d", "{%8, %5}", (float x, int layer), (x, layer), (x, 0.0f, 0.0f, layer), float)
SIMTLAB_GEOMETRY(tex2DLayered, "a2d", "{%8, %5, %6, %6}", (float x, float y, int layer), (x, y, layer),
                 (x, y, 0.0f, layer), float2)
SIMTLAB_GEOMETRY(texCubemap, "cube", "{%5, %6, %7, %7}", (float x, float y, float z), (x, y, z), (x, y, z, 0), float4)
SIMTLAB_GEOMETRY(texCubemapLayered, "acube", "{%8, %5, %6, %7}", (float x, float y, float z, int layer),
                 (x, y, z, layer), (x, y, z, layer), float4)

#define SIMTLAB_GATHER(channel) SIMTLAB_FETCH("tld4." channel ".2d.v4.u32.f32", "{%5, %6}]", "f"(x), "f"(y))
SIMTLAB_TEXEL_FUNCTION(tex2Dgather, (float x, float y, int channel = 0), (x, y, channel),
                       if (channel == 1) SIMTLAB_GATHER("g"); else if (channel == 2) SIMTLAB_GATHER("b");
                       else if (channel == 3) SIMTLAB_GATHER("a"); else SIMTLAB_GATHER("r"))

/* The texel's size and the boundary mode choose the instruction. */
#define SIMTLAB_SULD(geometry, position, size, mode, values, ...)                           \
    asm volatile("suld.b." geometry size mode " " values ", [%[object], " position "];"     \
                 : __VA_ARGS__ : SIMTLAB_SURFACE_PLACE : "memory")
#define SIMTLAB_SUST(geometry, position, size, mode, values, ...)                           \
    asm volatile("sust.b." geometry size mode " [%[object], " position "], " values ";"     \
                 : : __VA_ARGS__, SIMTLAB_SURFACE_PLACE : "memory")
#define SIMTLAB_SURFACE_PLACE [object] "l"(object), [x] "r"(at.x), [y] "r"(at.y), [z] "r"(at.z)
#define SIMTLAB_BY_SIZE(Do, way, geometry, position, mode)                                                \
    if (sizeof(_T) == 1) Do(geometry, position, ".b8", mode, "{%0}", way "h"(data.half));                 \
    else if (sizeof(_T) == 2) Do(geometry, position, ".b16", mode, "{%0}", way "h"(data.half));           \
    else if (sizeof(_T) == 4) Do(geometry, position, ".b32", mode, "{%0}", way "r"(data.word));           \
    else if (sizeof(_T) == 8) Do(geometry, position, ".b64", mode, "{%0}", way "l"(data.pair[0]));        \
    else Do(geometry, position, ".v2.b64", mode, "{%0, %1}", way "l"(data.pair[0]), way "l"(data.pair[1]))
#define SIMTLAB_BY_MODE(...)                                                      \
    static_assert(sizeof(_T) <= 16 && 16 % sizeof(_T) == 0, "a texel has 1, 2, 4, 8 or 16 bytes"); \
    if (mode == cudaBoundaryModeZero) { SIMTLAB_BY_SIZE(__VA_ARGS__, ".zero"); }  \
    else if (mode == cudaBoundaryModeClamp) { SIMTLAB_BY_SIZE(__VA_ARGS__, ".clamp"); } \
    else { SIMTLAB_BY_SIZE(__VA_ARGS__, ".trap"); }

namespace __simtlab
{
union surface_data { unsigned long long pair[2]; unsigned word; unsigned short half; };
} // namespace __simtlab

#define SIMTLAB_MODE cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap
#define SIMTLAB_SURFACE(name, geometry, position, parameters, arguments, place)                                       \
    template <class _T> SIMTLAB_DEVICE _T name##read(cudaSurfaceObject_t object, SIMTLAB_LIST parameters,          \
                                                        SIMTLAB_MODE)                                                 \
    {                                                                                                                 \
        int3 at = {SIMTLAB_LIST place};                                                                               \
        __simtlab::surface_data data;                                                                                 \
        _T texel;                                                                                                     \
        SIMTLAB_BY_MODE(SIMTLAB_SULD, "=", geometry, position)                                                        \
        __builtin_memcpy(&texel, &data, sizeof texel);                                                                \
        return texel;                                                                                                 \
    }                                                                                                                 \
    template <class _T> SIMTLAB_DEVICE void name##read(_T *texel, cudaSurfaceObject_t object,                      \
                                                          SIMTLAB_LIST parameters, SIMTLAB_MODE)                      \
    {                                                                                                                 \
        *texel = name##read<_T>(object, SIMTLAB_LIST arguments, mode);                                                \
    }                                                                                                                 \
    template <class _T> SIMTLAB_DEVICE void name##write(_T texel, cudaSurfaceObject_t object,                      \
                                                           SIMTLAB_LIST parameters, SIMTLAB_MODE)                     \
    {                                                                                                                 \
        int3 at = {SIMTLAB_LIST place};                                                                               \
        __simtlab::surface_data data = {};                                                                            \
        __builtin_memcpy(&data, &texel, sizeof texel);                                                                \
        SIMTLAB_BY_MODE(SIMTLAB_SUST, "", geometry, position)                                                         \
    }

#define SIMTLAB_LAYERED "a2d", "{%[z], %[x], %[y], %[y]}"
#define SIMTLAB_SURFACE_OF(...) SIMTLAB_SURFACE(__VA_ARGS__)
SIMTLAB_SURFACE(surf1D, "1d", "{%[x]}", (int x), (x), (x, 0, 0))
SIMTLAB_SURFACE(surf2D, "2d", "{%[x], %[y]}", (int x, int y), (x, y), (x, y, 0))
SIMTLAB_SURFACE(surf3D, "3d", "{%[x], %[y], %[z], %[z]}", (int x, int y, int z), (x, y, z), (x, y, z))
SIMTLAB_SURFACE(surf1DLayered, "a1d", "{%[z], %[x]}", (int x, int layer), (x, layer), (x, 0, layer))
SIMTLAB_SURFACE_OF(surf2DLayered, SIMTLAB_LAYERED, (int x, int y, int layer), (x, y, layer), (x, y, layer))
SIMTLAB_SURFACE_OF(surfCubemap, SIMTLAB_LAYERED, (int x, int y, int face), (x, y, face), (x, y, face))
SIMTLAB_SURFACE_OF(surfCubemapLayered, SIMTLAB_LAYERED, (int x, int y, int face), (x, y, face), (x, y, face))
// clang-format on
#endif

#endif
