// A stand-in for libcuda.so.1 that runs the kernels' source on the CPU, so that
// a machine with no GPU can test everything but the hardware.
//
// A block has one thread, and a launch runs its blocks on two. A stream puts
// off its work until the host waits for it, which exposes a missing wait.

#include <cuda.h>

#include <cmath>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <utility>

#include "formula.h"
#include "intrinsics.h"

static thread_local const Formula *runningFormula;
static double termAt(double i) { return runningFormula->termAt(i); }

#include "../../internal/gpu/dictionary/kernels/count.cu"
#include "../kernels/series.cu"

struct CUfunc_st {
  int argumentCount;
  std::function<void(const u64 *arguments)> run;
  Formula formula;
};

template <class... Parameters, size_t... k>
static void call(void (*kernel)(Parameters...), const u64 *arguments, std::index_sequence<k...>) {
  kernel((Parameters)arguments[k]...);
}

template <class... Parameters> static CUfunc_st describe(void (*kernel)(Parameters...), Formula formula = {}) {
  auto run = [=](const u64 *arguments) { call(kernel, arguments, std::index_sequence_for<Parameters...>()); };
  return {sizeof...(Parameters), run, formula};
}

#define NAMED(kernel) {#kernel, describe(kernel)}

struct CUmod_st {
  std::map<std::string, CUfunc_st> functions;
};

struct CUstream_st {
  std::deque<std::function<void()>> waiting;
  size_t done = 0;

  CUresult add(std::function<void()> work) {
    waiting.push_back(work);
    return CUDA_SUCCESS;
  }
  size_t end() const { return done + waiting.size(); }
  CUresult runUntil(size_t place) {
    for (; done < place; done++, waiting.pop_front()) waiting.front()();
    return CUDA_SUCCESS;
  }
};

struct CUevent_st {
  CUstream stream;
  size_t place;
};

constexpr int deviceCount = 2;
constexpr size_t deviceBytes = 512 << 20;

template <class T, class V> static CUresult answer(T *to, V value) {
  *to = (T)value;
  return CUDA_SUCCESS;
}

// Fresh memory holds rubbish, as it may on a device.
static void *allocate(size_t bytes) { return memset(aligned_alloc(256, (bytes + 255) / 256 * 256), 0xA5, bytes); }

static thread_local CUcontext currentContext;

CUresult cuInit(unsigned) {
  const char *visible = getenv("CUDA_VISIBLE_DEVICES");
  return visible && !*visible ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult, const char **text) { return answer(text, "emulated failure"); }
CUresult cuDeviceGetCount(int *count) { return answer(count, deviceCount); }
CUresult cuDeviceGet(CUdevice *device, int number) { return answer(device, number); }
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute, CUdevice) { return answer(value, 2); }
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice) { return answer(context, &currentContext); }
CUresult cuCtxSetCurrent(CUcontext context) { return answer(&currentContext, context); }

CUresult cuDeviceGetName(char *name, int size, CUdevice) {
  strncpy(name, "Emulated GPU", size);
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  if (bytes > deviceBytes) return CUDA_ERROR_OUT_OF_MEMORY;
  return currentContext ? answer(address, allocate(bytes)) : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuMemGetInfo(size_t *free, size_t *total) { return answer(free, *total = deviceBytes); }
CUresult cuMemFree(CUdeviceptr address) { return cuMemFreeHost((void *)address); }
CUresult cuMemHostAlloc(void **start, size_t bytes, unsigned) { return answer(start, allocate(bytes)); }
CUresult cuMemFreeHost(void *start) { return free(start), CUDA_SUCCESS; }

CUresult cuStreamCreate(CUstream *stream, unsigned) { return answer(stream, new CUstream_st); }
CUresult cuStreamDestroy(CUstream stream) { return delete stream, CUDA_SUCCESS; }
CUresult cuStreamSynchronize(CUstream stream) { return stream->runUntil(stream->end()); }
CUresult cuEventCreate(CUevent *event, unsigned) { return answer(event, new CUevent_st{}); }
CUresult cuEventElapsedTime(float *milliseconds, CUevent, CUevent) { return answer(milliseconds, 1); }
CUresult cuEventDestroy(CUevent event) { return delete event, CUDA_SUCCESS; }
CUresult cuEventRecord(CUevent event, CUstream stream) { return answer(event, CUevent_st{stream, stream->end()}); }
CUresult cuEventSynchronize(CUevent event) { return event->stream ? event->stream->runUntil(event->place) : CUDA_SUCCESS; }

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  return stream->add([=] { memcpy((void *)to, from, bytes); });
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return stream->add([=] { memcpy(to, (void *)from, bytes); });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return stream->add([=] { memcpy((void *)to, (void *)from, bytes); });
}

CUresult cuMemsetD8Async(CUdeviceptr at, unsigned char value, size_t bytes, CUstream stream) {
  return stream->add([=] { memset((void *)at, value, bytes); });
}

CUresult cuModuleLoadData(CUmodule *module, const void *ptx) {
  return answer(module, new CUmod_st{{
      NAMED(sumBefore), NAMED(countDigits), NAMED(moveByDigit),
      NAMED(measureStretches), NAMED(countTokens), NAMED(moveSlots), NAMED(followSlots),
      NAMED(guessWalks), NAMED(findBlocks), NAMED(unpackBlocks), NAMED(findStrings), NAMED(checkUTF8),
      NAMED(listTokens), NAMED(keysOfSizes), NAMED(keysOfLetters), NAMED(markNewWords), NAMED(rankWords),
      NAMED(findMeanings), NAMED(writeRanks), NAMED(markBorrowed), NAMED(renumber),
      NAMED(writeDocuments),
      NAMED(keysOfPairs), NAMED(measureCells), NAMED(sumCells), NAMED(sumMarginals),
      NAMED(fillSketch), NAMED(markCells), NAMED(choosePlaces), NAMED(keysOfRanks), NAMED(findRecords),
      NAMED(listFrequent), NAMED(measureRecords), NAMED(writeRecords),
      {"sumTerms", describe(sumTerms, Formula::within((const char *)ptx))},
  }});
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  return answer(function, &module->functions.at(name));
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        CUstream stream, void **pointers, void **) {
  if (blocks == 0) return CUDA_ERROR_INVALID_VALUE;
  std::vector<u64> arguments;
  for (int k = 0; k < function->argumentCount; k++) arguments.push_back(*(u64 *)pointers[k]);
  auto runAlternateBlocks = [=](unsigned first) {
    runningFormula = &function->formula;
    gridDim.x = blocks;
    for (blockIdx.x = first; blockIdx.x < blocks; blockIdx.x += 2) function->run(arguments.data());
  };
  return stream->add([=] {
    if (blocks == 1) return runAlternateBlocks(0);
    std::thread odd(runAlternateBlocks, 1);
    runAlternateBlocks(0);
    odd.join();
  });
}
