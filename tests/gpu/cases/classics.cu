/* The textbook's steps for a matrix product and for a sum, and some everyday kernels. */
#include <initializer_list>

const int size = 2048, count = 1 << 26, threads = 256;

__device__ float dot(const float *a, const float *b, int row, int column)
{
    float sum = 0;
    for (int k = 0; k < size; k++)
        sum += a[row * size + k] * b[k * size + column];
    return sum;
}

__global__ void product_by_rows(const float *a, const float *b, float *c)
{
    int row = blockIdx.x * 32 + threadIdx.x, column = blockIdx.y * 32 + threadIdx.y;
    c[row * size + column] = dot(a, b, row, column);
}

__global__ void product_by_columns(const float *a, const float *b, float *c)
{
    int column = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 32 + threadIdx.y;
    c[row * size + column] = dot(a, b, row, column);
}

__global__ void product_in_tiles(const float *a, const float *b, float *c)
{
    __shared__ float left[32][32], right[32][32];
    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 32 + x, row = blockIdx.y * 32 + y;
    float sum = 0;
    for (int first = 0; first < size; first += 32) {
        left[y][x] = a[row * size + first + x];
        right[y][x] = b[(first + y) * size + column];
        __syncthreads();
        for (int k = 0; k < 32; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * size + column] = sum;
}

/* Each of 16 x 16 threads makes 8 x 8 results. */
__global__ void product_in_registers(const float *a, const float *b, float *c)
{
    __shared__ float left[128][16], right[16][128];
    int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * 128, side = blockIdx.x * 128;
    float sums[8][8] = {};
    for (int first = 0; first < size; first += 16) {
        for (int i = 0; i < 128; i += 16) {
            left[y + i][x] = a[(top + y + i) * size + first + x];
            right[y][x + i] = b[(first + y) * size + side + x + i];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++) {
            for (int i = 0; i < 64; i++)
                sums[i / 8][i % 8] += left[y + i / 8 * 16][k] * right[k][x + i % 8 * 16];
        }
        __syncthreads();
    }
    for (int i = 0; i < 64; i++)
        c[(top + y + i / 8 * 16) * size + side + x + i % 8 * 16] = sums[i / 8][i % 8];
}

__global__ void sum_by_atomics(const float *in, float *out)
{
    atomicAdd(out, in[blockIdx.x * blockDim.x + threadIdx.x]);
}

template <typename Tree> __device__ void sum_block(const float *in, float *out, Tree add_up)
{
    __shared__ float part[threads];
    part[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    add_up(part, threadIdx.x);
    if (threadIdx.x == 0)
        out[blockIdx.x] = part[0];
}

__global__ void sum_by_remainders(const float *in, float *out)
{
    sum_block(in, out, [](float *part, unsigned own) {
        for (unsigned step = 1; step < blockDim.x; step *= 2) {
            if (own % (2 * step) == 0)
                part[own] += part[own + step];
            __syncthreads();
        }
    });
}

__global__ void sum_by_strides(const float *in, float *out)
{
    sum_block(in, out, [](float *part, unsigned own) {
        for (unsigned step = 1; step < blockDim.x; step *= 2) {
            if (2 * step * own < blockDim.x)
                part[2 * step * own] += part[2 * step * own + step];
            __syncthreads();
        }
    });
}

__global__ void sum_by_halves(const float *in, float *out)
{
    sum_block(in, out, [](float *part, unsigned own) {
        for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
            if (own < step)
                part[own] += part[own + step];
            __syncthreads();
        }
    });
}

__global__ void sum_by_shuffles(const float *in, float *out)
{
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        sum += in[i];
    for (int step = 16; step > 0; step /= 2)
        sum += __shfl_down_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0)
        out[blockIdx.x * 8 + threadIdx.x / 32] = sum;
}

/* Two fields of a structure of eight. */
__global__ void move_particles(const float *, float *particles)
{
    float *own = particles + 8 * (blockIdx.x * blockDim.x + threadIdx.x);
    own[0] += 0.1f * own[3];
}

__global__ void row_sums_by_threads(const float *in, float *out)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int column = 0; column < 256; column++)
        sum += in[row * 256 + column];
    out[row] = sum;
}

__global__ void sum_by_one_block(const float *in, float *out)
{
    float sum = 0;
    for (int i = threadIdx.x; i < count / 16; i += blockDim.x)
        sum += in[i];
    out[threadIdx.x] = sum;
}

__global__ void histogram_in_global(const float *in, float *bins)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd((unsigned *)bins + (i * 2654435761u >> 28) + (unsigned)in[i], 1);
}

__global__ void gather(const float *in, float *out)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i * 2654435761u % count];
}

/* Each thread keeps the 16 largest of its values in order. */
__global__ void keep_largest(const float *in, float *out)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x;
    float best[17] = {};
    for (unsigned at = i, taken = 1; at < count; at += stride, taken++) {
        float x = in[at] + taken * 7 % 64;
        int place = 16;
#pragma unroll 1
        for (; place > 0 && best[place - 1] < x; place--)
            best[place] = best[place - 1];
        best[place] = x;
    }
    out[i] = best[15];
}

/* Each thread takes between 1 and 2,048 turns, and one in a warp takes them all. */
__global__ void iterate_until_done(const float *in, float *out)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = in[i];
    for (int turns = 2048 >> threadIdx.x % 32 % 12; turns > 0; turns--)
        x = x * x + 0.25f;
    out[i] = x;
}

__global__ void gelu_with_doubles(const float *in, float *out)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = in[i] + 1;
    out[i] = 0.5 * x * (1 + tanh(0.79788456 * (x + 0.044715 * x * x * x)));
}

/* A rotary embedding whose angles are worked out in double precision. */
__global__ void rotate_with_doubles(const float *in, float *out)
{
    const int channels = 64;
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    double angle = i / channels % 4096 * pow(10000.0, -(double)(i % channels) / channels);
    out[i] = in[i] * cos(angle) + in[i ^ 1] * sin(angle);
}

__global__ void add_in_fours(const float *in, float *out)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 x = ((const float4 *)in)[i];
    ((float4 *)out)[i] = {x.x + 1, x.y + 1, x.z + 1, x.w + 1};
}

int main()
{
    float *in, *out;
    if (cudaMalloc(&in, count * sizeof *in) || cudaMalloc(&out, count * sizeof *out) ||
        cudaMemset(in, 0, count * sizeof *in))
        return 1;
    const dim3 tiles(size / 32, size / 32), tile(32, 32);
    for (int round = 0; round < 30; round++) {
        for (auto product : {product_by_rows, product_by_columns, product_in_tiles})
            product<<<tiles, tile>>>(in, in + size * size, out);
        product_in_registers<<<dim3(size / 128, size / 128), dim3(16, 16)>>>(in, in + size * size,
                                                                             out);
        sum_by_atomics<<<count / 16 / threads, threads>>>(in, out);
        for (auto sum : {sum_by_remainders, sum_by_strides, sum_by_halves})
            sum<<<count / threads, threads>>>(in, out);
        sum_by_shuffles<<<4096, threads>>>(in, out);
        move_particles<<<count / 8 / threads, threads>>>(in, out);
        row_sums_by_threads<<<count / 256 / threads, threads>>>(in, out);
        sum_by_one_block<<<1, 1024>>>(in, out);
        for (auto kernel : {histogram_in_global, gather, iterate_until_done})
            kernel<<<count / 16 / threads, threads>>>(in, out);
        keep_largest<<<4096, threads>>>(in, out);
        for (auto kernel : {gelu_with_doubles, rotate_with_doubles})
            kernel<<<count / threads, threads>>>(in, out);
        add_in_fours<<<count / 4 / threads, threads>>>(in, out);
    }
    return cudaDeviceSynchronize() != cudaSuccess;
}
