// The kernels that count words, n-grams and pairs. They are one module, as one queue runs them all.

typedef unsigned long long u64;
typedef unsigned int u32;

// The emulator has one thread where a device has many.
#ifndef THREADS
#define THREADS(count) count
#endif

#define KERNEL extern "C" __global__ void

// EACH shares the numbers below count among the threads of a launch.
#define EACH(k, count) \
  for (u64 k = blockIdx.x * (u64)blockDim.x + threadIdx.x; k < (count); k += gridDim.x * (u64)blockDim.x)

// Status is what the host reads back.
struct Status {
  u64 usedSlots, longWords; // of the dictionary
  u64 plainTokens, otherTokens;
  u64 markedCells;
};

#include "strips.cuh"
#include "sort.cuh"
#include "tokens.cuh"
#include "pages.cuh"
#include "words.cuh"
#include "documents.cuh"
#include "sketch.cuh"
#include "grams.cuh"
#include "pairs.cuh"
#include "records.cuh"
