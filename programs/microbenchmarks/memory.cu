// The interconnect, the L2 and DRAM. Whether a kernel meets the L2 or DRAM depends on how its row in list.def starts.
#include "timed.cuh"

// The thread's own element in each step, so that the launch goes through memory in order.
template <class V> __device__ V *in_order(const arguments &in, int step) {
  return global_at<V>(in.words) + (thread_id() + step * thread_count() & in.word_mask / (sizeof(V) / 4));
}

// Any of `a` words, a power of two.
__device__ unsigned *at_random(const arguments &in, int step) {
  return global_at<unsigned>(in.words) + (scramble(thread_id() + step * thread_count()) & in.a - 1 & in.word_mask);
}

// Each run of 2^b lanes has a line of its own. No line comes twice, and those that follow each other are unrelated.
__device__ unsigned *in_new_line(const arguments &in, int step) {
  unsigned mask = in.word_mask / LINE_WORDS, line = (thread_id() + step * thread_count()) >> in.b;
  line = line * 0x9e3779b1 & mask;
  line = (line ^ line >> 9) * 0x85ebca6b & mask;
  return global_at<unsigned>(in.words) + line * LINE_WORDS + (lane() & (1 << in.b) - 1);
}

// These set the L2's contents before a benchmark. Each goes through `a` words, from word `b`.
template <class Visit> __device__ void visit_words(const arguments &in, unsigned stride, Visit visit) {
#pragma unroll 4
  for (unsigned i = thread_id() * stride; i < in.a; i += thread_count() * stride)
    visit(global_at<unsigned>(in.words) + in.b + i);
}

KERNEL(prepare_by_loads) {
  unsigned seen = 0;
  visit_words(in, 8, [&](unsigned *word) { seen += __ldcg(word); });
  if (seen == 123456789) global_at<timings>(in.timings)->scratch[0] = 0;
}
KERNEL(prepare_by_stores) { visit_words(in, 1, [](unsigned *word) { *word = noise(); }); }
KERNEL(prepare_by_atomics) { visit_words(in, 8, [&](unsigned *word) { atomicAdd(word, in.zero); }); }

TIMED_INDEXING(load_chain, 64, __ldcg(after(in, x, words + i * FAR_WORDS)))
TIMED_INDEXING(line_each_chain, 16, __ldcg(after(in, x, words + lane() * FAR_WORDS + i * 32 * FAR_WORDS)))
TIMED_INDEXING(atomic_chain, 64, atomicAdd(after(in, x, words + i * FAR_WORDS), in.zero))
// Goes round `a` pages of 2 MiB.
TIMED(page_chain, 16, unsigned, 0,
      __ldcg(after(in, x, words + (((i & in.a - 1) << 19) + (i & 127) * FAR_WORDS & in.word_mask))))

TIMED(load_4, 16, float, 0, x + __ldcg(in_order<float>(in, i)))
TIMED(load_16, 4, float, 0, x + sum(__ldcg(in_order<float4>(in, i))))
TIMED(load_through_l1, 4, float, 0, x + sum(__ldca(in_order<float4>(in, i))))
TIMED(load_waiting_4, 4, unsigned, 0, __ldcg(after(in, x, in_order<unsigned>(in, i))))
TIMED(load_waiting_16, 4, float, 0, sum(__ldcg(after(in, __float_as_uint(x), in_order<float4>(in, i)))))
// All blocks read the same lines: `a` of them, a power of two.
TIMED(load_same, 16, float, 0,
      x + __ldcg(global_at<float>(in.words) + (threadIdx.x + i * blockDim.x & in.a * LINE_WORDS - 1)))
TIMED(load_scattered, 4, unsigned, 0, x + __ldcg(at_random(in, i)))
TIMED(load_new_lines, 2, unsigned, 0, x + __ldcg(in_new_line(in, i)))

TIMED(store_4, 16, unsigned, noise(), *in_order<unsigned>(in, i) = x)
TIMED(store_16, 4, unsigned, noise(), *in_order<uint4>(in, i) = make_uint4(x, x ^ x >> 9, x ^ x >> 10, x ^ x >> 11), x)
TIMED(store_scattered, 4, unsigned, noise(), *at_random(in, i) = x)
TIMED(store_new_lines, 2, unsigned, noise(), *in_new_line(in, i) = x)
// A word in each sector.
TIMED(store_partial, 4, unsigned, noise(), words[(thread_id() + i * thread_count()) * 8 & in.word_mask] = x)

// From the first half of the memory to the second, four loads at a time.
KERNEL(copy_16) {
  time_steps<1>(in, 0u, STEP(unsigned) {
    uint4 *from = global_at<uint4>(in.words), values[4];
    unsigned half = in.word_mask / 8 + 1, at = thread_id() + 4 * i * thread_count();
    for (int k = 0; k < 4; k++) values[k] = __ldcg(&from[at + k * thread_count() & half - 1]);
    for (int k = 0; k < 4; k++) from[half + (at + k * thread_count() & half - 1)] = values[k];
    return x;
  });
}

TIMED(atomic, 16, unsigned, 0, atomicAdd(in_order<unsigned>(in, i), x), x)
TIMED(atomic_float, 16, float, 0, atomicAdd(in_order<float>(in, i), x), x)
TIMED(atomic_returning, 16, unsigned, 0, x + atomicAdd(in_order<unsigned>(in, i), in.zero))
TIMED(atomic_scattered, 4, unsigned, 0, atomicAdd(at_random(in, i), x), x)
TIMED(atomic_float_scattered, 4, float, 0, atomicAdd(reinterpret_cast<float *>(at_random(in, i)), x), x)

template <class T> __device__ void add_to_one(const arguments &in) {
  T *word = global_at<T>(in.words) + threadIdx.x * in.zero;
  time_steps<4, true>(in, T(0), STEP(T) { return atomicAdd(word, x), x; });
}

KERNEL(atomic_one_word) { add_to_one<unsigned>(in); }
KERNEL(atomic_one_float) { add_to_one<float>(in); }
