"""Arrays, texture and surface objects through libcuda.so.1, and a kernel around one instruction that uses them."""

import ctypes
import functools
import struct
import sys
from ctypes import byref, c_size_t, c_uint64
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

import driver_client as client  # noqa: E402
from driver_client import cuda, must  # noqa: E402

# The driver's number, and bytes.
FORMATS = {"u8": (1, 1), "u16": (2, 2), "u32": (3, 4), "s8": (8, 1), "s16": (9, 2), "s32": (10, 4)}
FORMATS |= {"f16": (16, 2), "f32": (32, 4)}
WRAP, CLAMP, MIRROR, BORDER = range(4)
AS_INTEGER, NORMALIZED, SRGB, EXACT_TRILINEAR, SEAMLESS = 1, 2, 0x10, 0x20, 0x40
ARRAY_FLAGS = {"1d": 0, "2d": 0, "3d": 0, "a1d": 1, "a2d": 1, "cube": 4, "acube": 5}
LANE_WORDS = 16

# A lane's words are its coordinates c, the layer n, gradients or values x and y, the level l, and offsets e.
KERNEL = """.version 8.1
.target sm_75
.address_size 64
.visible .entry k(.param .u64 object, .param .u64 from, .param .u64 to)
{
    .reg .b64 t, a, b, w<2>;
    .reg .b32 i, c<3>, n, x<3>, l, y<4>, e<4>, r<4>;
    .reg .b16 h<4>;
    .reg .pred p;
    ld.param.u64 t, [object];
    ld.param.u64 a, [from];
    ld.param.u64 b, [to];
    mov.u32 i, %tid.x;
    mad.wide.u32 a, i, 64, a;
    mad.wide.u32 b, i, 16, b;
    ld.global.v4.b32 {c0, c1, c2, n}, [a];
    ld.global.v4.b32 {x0, x1, x2, l}, [a + 16];
    ld.global.v4.b32 {y0, y1, y2, y3}, [a + 32];
    ld.global.v4.b32 {e0, e1, e2, e3}, [a + 48];
    mov.b32 r0, 0; mov.b32 r1, 0; mov.b32 r2, 0; mov.b32 r3, 0;
    INSTRUCTION;
    st.global.v4.b32 [b], {r0, r1, r2, r3};
    ret;
}
"""
POSITIONS = {"1d": "{c0}", "2d": "{c0, c1}", "3d": "{c0, c1, c2, c2}", "a1d": "{n, c0}", "a2d": "{n, c0, c1, c1}"}
POSITIONS |= {"cube": POSITIONS["3d"], "acube": "{n, c0, c1, c2}"}


@dataclass
class Image:
    """`kind` is a geometry, or "linear" or "pitched" for plain memory. Layers and faces count as depth."""

    kind: str
    size: tuple
    format: str = "f32"
    channels: int = 1
    levels: int = 1

    @property
    def texel_bytes(self):
        return self.channels * FORMATS[self.format][1]

    def extent(self, level=0):
        """Bytes in a row, rows and slices."""
        width, height, depth = (max(side >> level, 1) for side in self.size)
        return width * self.texel_bytes, height, depth if self.kind == "3d" else self.size[2]

    def create(self, fill, for_surface=False):
        """Returns the resource's description. `fill(level, bytes)` gives the contents."""
        number, self.handle = FORMATS[self.format][0], c_uint64()
        row, height, depth = self.extent()
        if self.kind in ("linear", "pitched"):
            pitch = -(-row // 32) * 32
            self.handle = client.upload_bytes(fill(0, pitch * height))
            sizes = (row, 0, 0) if self.kind == "linear" else (self.size[0], height, pitch)
            return struct.pack(
                "2Q2I3Q96x", 2 + (self.kind == "pitched"), self.handle.value, number, self.channels, *sizes
            )
        sides = self.size[0], 0 if "1d" in self.kind else height, 0 if self.kind in ("1d", "2d") else depth
        shape = struct.pack("3Q4I", *sides, number, self.channels, ARRAY_FLAGS[self.kind] | 2 * for_surface, 0)
        if self.levels > 1:
            must(cuda.cuMipmappedArrayCreate(byref(self.handle), shape, self.levels))
        else:
            must(cuda.cuArray3DCreate_v2(byref(self.handle), shape))
        for level in range(self.levels):
            row, height, depth = self.extent(level)
            self.copy(level, ctypes.create_string_buffer(fill(level, row * height * depth)), to_array=True)
        return struct.pack("2Q128x", self.levels > 1, self.handle.value)

    def copy(self, level, buffer, to_array):
        array, extent = c_uint64(self.handle.value), self.extent(level)
        if self.levels > 1:
            must(cuda.cuMipmappedArrayGetLevel(byref(array), self.handle, level))
        host = struct.pack("32x2Q24x2Q", 1, ctypes.addressof(buffer), *extent[:2])
        device = struct.pack("32xQ16xQ24x", 3, array.value)
        must(cuda.cuMemcpy3D_v2((host + device if to_array else device + host) + struct.pack("3Q", *extent)))

    def read(self):
        row, height, depth = self.extent()
        buffer = ctypes.create_string_buffer(row * height * depth)
        self.copy(0, buffer, to_array=False)
        return buffer.raw

    def destroy(self):
        of_array = cuda.cuMipmappedArrayDestroy if self.levels > 1 else cuda.cuArrayDestroy
        must((of_array if self.kind in ARRAY_FLAGS else cuda.cuMemFree_v2)(self.handle))


def texture(resource, modes=(CLAMP,) * 3, filters=(0, 0), flags=0, detail=(0, 0, 99), border=bytes(16)):
    """`filters` are for texels and for levels; `detail` is the bias, and the lowest and highest level."""
    handle = c_uint64()
    sampler = struct.pack("7I3f16s48x", *modes, filters[0], flags, 0, filters[1], *detail, border)
    must(cuda.cuTexObjectCreate(byref(handle), resource, sampler, None))
    return handle


def surface(resource):
    handle = c_uint64()
    must(cuda.cuSurfObjectCreate(byref(handle), resource))
    return handle


@functools.cache
def kernel_for(instruction):
    return client.function("k", client.load(KERNEL.replace("INSTRUCTION", instruction).encode()))


@functools.cache
def buffers():
    return client.upload_bytes(bytes(1024 * 4 * LANE_WORDS)), client.upload_bytes(bytes(1024 * 16))


def run(instruction, handle, lanes):
    """Takes each lane's words, of which those left out are 0, and returns 16 bytes for each."""
    data = b"".join(lane.ljust(4 * LANE_WORDS, b"\0") for lane in lanes)
    source, target = buffers()
    must(cuda.cuMemcpyHtoD_v2(source, data, c_size_t(len(data))))
    must(client.launch(kernel_for(instruction), handle, source, target, threads=len(lanes)))
    must(cuda.cuCtxSynchronize())
    return client.download_bytes(target, 16 * len(lanes))
