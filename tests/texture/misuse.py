"""Makes the one mistake that its argument names, or a plain fetch, and prints the driver's verdict on the kernel."""

import random
import struct
import sys
from ctypes import c_size_t, c_uint64

import images
from images import Image, client, cuda, must

FETCH = "tex.2d.v4.f32.f32 {r0, r1, r2, r3}, [t, {c0, c1}]"
STORE = "sust.b.2d.b32.trap [t, {c0, c1}], c0"
ROW = [struct.pack("2f", x + 0.5, 1.5) for x in range(32)]


def zeros(level, count):
    return bytes(count)


def destroyed_object(image):
    handle = images.texture(image.create(zeros))
    must(cuda.cuTexObjectDestroy(handle))
    return FETCH, handle, ROW


def destroyed_array(image):
    handle = images.texture(image.create(zeros))
    image.destroy()
    return FETCH, handle, ROW


def longer_than_buffer(image):
    resource = struct.pack("2Q2IQ112x", 2, client.upload_bytes(bytes(64)).value, 32, 1, 4096)
    return "tex.1d.v4.f32.s32 {r0, r1, r2, r3}, [t, {c0}]", images.texture(resource), [struct.pack("i", 16)]


def store_at(x):
    return lambda image: (STORE, images.surface(image.create(zeros, for_surface=True)), [struct.pack("i", x)])


def scribble():
    """Damages descriptors at random. A kernel may then fault, but the simulator must go on."""
    rng, verdicts = random.Random(1), set()
    for _ in range(150):
        kind = rng.choice(["2d", "cube", "3d"])
        image = Image(kind, (4, 4, 1 if kind == "2d" else 6), levels=rng.choice([1, 2]))
        handle = images.texture(image.create(zeros), filters=(1, 1), flags=images.SEAMLESS * (image.kind == "cube"))
        for offset in rng.sample(range(4, 68), 2):
            must(
                cuda.cuMemcpyHtoD_v2(c_uint64(handle.value + offset), bytes([rng.choice([0, 1, 3, 255])]), c_size_t(1))
            )
        verdicts.add(
            attempt(f"tex.{image.kind}.v4.f32.f32 {{r0, r1, r2, r3}}, [t, {images.POSITIONS[image.kind]}]", handle, ROW)
        )
        must(cuda.cuDevicePrimaryCtxReset_v2(0))
        client.start()
        images.kernel_for.cache_clear()
        images.buffers.cache_clear()
    return " ".join(sorted(verdicts))


def attempt(instruction, handle, lanes):
    try:
        images.run(instruction, handle, lanes)
    except RuntimeError as error:
        return str(error)
    return "CUDA_SUCCESS"


USES = {
    "none": lambda image: (FETCH, images.texture(image.create(zeros)), ROW),
    "null": lambda image: (FETCH, c_uint64(0), ROW),
    "pointer": lambda image: (FETCH, client.upload_bytes(bytes(4096)), ROW),
    "texture-as-surface": lambda image: (STORE, images.texture(image.create(zeros)), [bytes(8)]),
    "destroyed-object": destroyed_object,
    "destroyed-array": destroyed_array,
    "longer-than-buffer": longer_than_buffer,
    "store-outside": store_at(256),
    "store-misaligned": store_at(2),
}

if __name__ == "__main__":
    client.start()
    print(scribble() if sys.argv[1] == "scribble" else attempt(*USES[sys.argv[1]](Image("2d", (64, 4, 1)))))
