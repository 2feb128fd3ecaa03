/* One kernel, launched from two functions. A comment names each launch's line. */
#include <cuda_runtime.h>

namespace solver
{
template <typename T> __global__ void scale(T *values, T factor)
{
    values[threadIdx.x] *= factor;
}

cudaError_t relax(float *values)
{
    scale<<<1, 32>>>(values, 2.0f); /* relax */
    return cudaGetLastError();
}
} // namespace solver

int main()
{
    float *values;
    if (cudaMalloc(&values, 32 * sizeof *values) != cudaSuccess)
        return 1;
    for (int i = 0; i < 3000; i++) {
        solver::relax(values);
        solver::relax(values);
        solver::scale<<<1, 32>>>(values, 2.0f); /* main */
    }
    return cudaDeviceSynchronize() != cudaSuccess;
}
