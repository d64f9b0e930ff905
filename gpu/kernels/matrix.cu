// Sums the rows of a sparse matrix of counts.

struct __align__(8) Cell {
  unsigned row, count;
};

extern "C" __global__ void sumRows(const Cell *cells, unsigned long long cellCount, unsigned long long *sums) {
  for (unsigned k = blockIdx.x * blockDim.x + threadIdx.x; k < cellCount; k += gridDim.x * blockDim.x) {
    Cell cell = cells[k];
    atomicAdd(&sums[cell.row], (unsigned long long)cell.count);
  }
}
