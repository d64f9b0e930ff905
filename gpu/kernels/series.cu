// Sums a formula's terms with no rounding. The host pastes the formula's
// instructions into this kernel's PTX before it loads it.

typedef unsigned long long u64;

constexpr int mostThreads = 256;

struct Total {
  u64 limbs[68]; // as exactsum.Limbs
  u64 termsFromBad; // from the first term that is not finite to the end; 0 if none
};

#ifdef __CUDACC__
static __device__ double termAt(double i) {
  double term;
  asm("{\n.reg .b64 i, term;\nmov.b64 i, %1;\n// FORMULA\nmov.b64 %0, term;\n}" : "=d"(term) : "d"(i));
  return term;
}
#endif

extern "C" __device__ __noinline__ void deposit(Total *total, double x) {
  u64 bits = __double_as_longlong(x), mantissa = bits & ((1ull << 52) - 1);
  int place = bits >> 52 & 0x7FF;
  if (place > 0) mantissa |= 1ull << 52, place--;
  if (mantissa == 0) return;
  u64 sign = (long long)bits >> 63 | 1, upper = mantissa >> (32 - place % 32), *limb = total->limbs + place / 32;
  atomicAdd(limb, sign * (unsigned)(mantissa << place % 32));
  atomicAdd(limb + 1, sign * (unsigned)upper);
  atomicAdd(limb + 2, sign * (upper >> 32));
}

// Pair is a running sum of about 106 bits.
struct Pair {
  double high, low;

  // tryAdd adds x, unless that would round or overflow or x is not finite.
  __device__ bool tryAdd(double x) {
    double sum = high + x, fromX = sum - high;
    double error = (high - (sum - fromX)) + (x - fromX), rest = low + error;
    bool exact = (rest - low == error) & (rest - error == low);
    if (exact) high = sum, low = rest;
    return exact;
  }

  __device__ void restart(Total *total, double x) {
    deposit(total, high);
    deposit(total, low);
    high = x, low = 0;
  }

  __device__ void add(Total *total, double x) {
    if (!tryAdd(x)) restart(total, x);
  }
};

// sumTerms takes at most 2^29 terms, so that no limb can overflow.
extern "C" __global__ void sumTerms(long long first, u64 count, Total *total) {
  Pair sum = {0, 0};
  unsigned stride = gridDim.x * blockDim.x, k = blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll 1
  for (double i = first + k, step = stride; k < (unsigned)count; k += stride, i += step) {
    double term = termAt(i);
    if (sum.tryAdd(term)) continue;
    if (term - term != 0) {
      atomicMax(&total->termsFromBad, count - k);
      break;
    }
    sum.restart(total, term);
  }

  __shared__ Pair sums[mostThreads];
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) sums[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x < half) {
      sum.add(total, sums[threadIdx.x + half].high);
      sum.add(total, sums[threadIdx.x + half].low);
    }
  }
  if (threadIdx.x == 0) sum.restart(total, 0);
}
