// Kernels that do next to nothing, timed between events: what a launch costs, and each of its blocks.
#include "timed.cuh"

// Lasts `turns` cycles. It gives the clock's rate, and holds a stream while work is put in it.
KERNEL(spin) {
  for (unsigned start = clock(); unsigned(clock()) - start < unsigned(in.turns);) continue;
}

extern "C" __global__ void nothing() {}

KERNEL(idle_block) {
  if (thread_id() == ~in.zero) *global_at<unsigned>(in.words) = 0;
}

KERNEL(storing_block) { global_at<unsigned>(in.words)[thread_id() % (1 << 18)] = noise(); }

KERNEL(loading_block) {
  if (__ldcg(&global_at<unsigned>(in.words)[thread_id() % (1 << 18)]) == in.zero) *global_at<unsigned>(in.words) = 0;
}

// The simplest kernel that streams: a word for each thread, from the first half of the memory to the second.
KERNEL(copying_block) {
  unsigned *words = global_at<unsigned>(in.words), half = in.word_mask / 2 + 1;
  unsigned at = thread_id() + in.first_turn * blockDim.x & half - 1;
  words[half + at] = words[at];
}
