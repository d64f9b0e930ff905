// The parts of CUDA C that the kernels use, for a block of one thread.

#define __global__
#define __device__
#define __noinline__
#define __launch_bounds__(...)
#define __shared__ static thread_local
#define __align__(bytes) alignas(bytes)
#define __syncthreads()
#define __syncwarp()
#define __threadfence __sync_synchronize
#define __ballot_sync(lanes, vote) ((unsigned)(vote))
#define __shfl_sync(lanes, value, lane) (value)
#define __shfl_up_sync(lanes, value, back) (value)
#define __popc __builtin_popcount
#define THREADS(count) 1
#define __ffs __builtin_ffs
#define __ffsll __builtin_ffsll
#define __double_as_longlong reinterpret<long long>
#define __longlong_as_double reinterpret<double>

struct Dimension {
  unsigned x;
};
constexpr Dimension threadIdx{0}, blockDim{1};
static thread_local Dimension blockIdx, gridDim;

template <class T> T atomicAdd(T *at, T value) { return __sync_fetch_and_add(at, value); }
template <class T> T atomicCAS(T *at, T expected, T value) { return __sync_val_compare_and_swap(at, expected, value); }

template <class T> void atomicMax(T *at, T value) {
  for (T seen = 0; seen < value;) seen = atomicCAS(at, seen, value);
}
