/*
 * Tuning a kernel in three steps, which docs/causes.md walks through.
 *
 *     roof run -- build/examples/transpose
 */
#include <stdio.h>
#include <vector>

#include "check.h"

const int size = 8192, tile = 32, rows_of_block = 8;

/* A warp reads a row and writes a column. */
__global__ void naive(const float *in, float *out)
{
    int x = blockIdx.x * tile + threadIdx.x, y = blockIdx.y * tile + threadIdx.y;
    for (int row = 0; row < tile; row += rows_of_block)
        out[x * size + y + row] = in[(y + row) * size + x];
}

/* The block turns its tile in shared memory, so that it writes rows too. */
template <int WIDTH> __device__ void turn_tile(const float *in, float *out)
{
    __shared__ float turned[tile][WIDTH];
    int left = blockIdx.x * tile, top = blockIdx.y * tile;
    for (int row = 0; row < tile; row += rows_of_block)
        turned[threadIdx.y + row][threadIdx.x] =
            in[(top + threadIdx.y + row) * size + left + threadIdx.x];
    __syncthreads();
    for (int row = 0; row < tile; row += rows_of_block)
        out[(left + threadIdx.y + row) * size + top + threadIdx.x] =
            turned[threadIdx.x][threadIdx.y + row];
}

__global__ void tiled(const float *in, float *out)
{
    turn_tile<tile>(in, out);
}

/* With one more word in each row, a column's words lie in different banks. */
__global__ void padded(const float *in, float *out)
{
    turn_tile<tile + 1>(in, out);
}

int main()
{
    const size_t count = (size_t)size * size, bytes = count * sizeof(float);
    std::vector<float> matrix(count), transposed(count);
    for (size_t i = 0; i < count; i++)
        matrix[i] = i % 1000003;
    float *in, *out;
    CHECK(cudaMalloc(&in, bytes));
    CHECK(cudaMalloc(&out, bytes));
    CHECK(cudaMemcpy(in, matrix.data(), bytes, cudaMemcpyHostToDevice));

    for (auto transpose : {naive, tiled, padded}) {
        CHECK(cudaMemset(out, 0, bytes));
        for (int launch = 0; launch < 20; launch++)
            transpose<<<dim3(size / tile, size / tile), dim3(tile, rows_of_block)>>>(in, out);
        CHECK(cudaMemcpy(transposed.data(), out, bytes, cudaMemcpyDeviceToHost));
        for (size_t i = 0; i < count; i += 101) {
            if (transposed[i] != matrix[i % size * size + i / size])
                errx(1, "element %zu is wrong", i);
        }
    }
    printf("three transposes of %d x %d are right\n", size, size);
    return 0;
}
