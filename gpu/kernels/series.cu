// Sums a formula's terms with no rounding. The host pastes the formula's
// instructions into this kernel's PTX before it loads it.

typedef unsigned long long u64;

constexpr int mostThreads = 256;
constexpr int runTerms = 32;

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

  // add starts afresh from x when the sum would round or overflow.
  __device__ void add(Total *total, double x) {
    double sum = high + x, fromX = sum - high;
    double error = (high - (sum - fromX)) + (x - fromX), rest = low + error;
    if (rest - low == error && rest - error == low) {
      high = sum, low = rest;
    } else {
      restart(total, x);
    }
  }

  __device__ void restart(Total *total, double x) {
    deposit(total, high);
    deposit(total, low);
    high = x, low = 0;
  }
};

// addAlike adds a run of terms as integers, if they all have one sign and
// exponent. That is nearly always so, and it leaves the floating-point units to
// the formula.
static __device__ bool addAlike(Pair &sum, Total *total, double i, double step) {
  u64 bitSum = 0;
  unsigned inAll = ~0u, inAny = 0;
#pragma unroll 4
  for (int k = 0; k < runTerms; k++, i += step) {
    u64 bits = __double_as_longlong(termAt(i));
    bitSum += bits, inAll &= bits >> 32, inAny |= bits >> 32;
  }
  u64 head = inAny >> 20, exponent = head & 0x7FF;
  if (head != inAll >> 20 || exponent == 0 || exponent > 0x7F0) return false;
  u64 mantissas = bitSum - runTerms * ((head - 1) << 52);
  double scale = __longlong_as_double(head << 52);
  sum.add(total, (unsigned)(mantissas >> 32) * 0x1p-20 * scale);
  sum.add(total, (unsigned)mantissas * 0x1p-52 * scale);
  return true;
}

// sumTerms takes at most 2^29 terms, so that no limb can overflow.
extern "C" __global__ void sumTerms(long long first, u64 count, Total *total) {
  Pair sum = {0, 0};
  const unsigned span = runTerms * blockDim.x;
  for (unsigned start = blockIdx.x * span + threadIdx.x; start < count; start += gridDim.x * span) {
    if (start + span <= count && addAlike(sum, total, first + start, blockDim.x)) continue;
#pragma unroll 1
    for (unsigned k = start; k < start + span && k < count; k += blockDim.x) {
      double term = termAt(first + k);
      if (term - term != 0) {
        atomicMax(&total->termsFromBad, count - k);
        break;
      }
      sum.add(total, term);
    }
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
