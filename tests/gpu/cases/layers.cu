/* First attempts at a network's layers. All but the last have one common fault. */

const int count = 1 << 26, threads = 256, channels = 64, width = 512;

__global__ void channels_last(const float *in, float *out)
{
    const unsigned pixels = count / channels;
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i % pixels * channels + i / pixels] = in[i];
}

__global__ void softmax_by_threads(const float *in, float *out)
{
    unsigned first = (blockIdx.x * blockDim.x + threadIdx.x) * channels;
    float sum = 0;
    for (int i = 0; i < channels; i++)
        sum += __expf(in[first + i]);
    for (int i = 0; i < channels; i++)
        out[first + i] = __expf(in[first + i]) / sum;
}

__global__ void squared_error(const float *in, float *loss)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float error = in[i] - in[i + count / 2] + 1;
    atomicAdd(loss, error * error);
}

__global__ void norm_of_eight_rows(const float *in, float *out)
{
    const int length = count / 64;
    float sum = 0;
    for (int i = threadIdx.x; i < length; i += blockDim.x)
        sum += in[blockIdx.x * length + i] * in[blockIdx.x * length + i];
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

/* Gaussian noise by the Box-Muller transform, whose constants make it all double. */
__global__ void noise_with_doubles(const float *in, float *out)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, bits = i * 2654435761U;
    double radius = sqrt(-2.0 * log((bits + 1.0) / 4294967297.0));
    out[i] = in[i] + radius * cospi((bits >> 8) / 8388608.0);
}

/* It takes each index apart with 64-bit divisions, as for a tensor of any strides. */
__global__ void copy_by_divisions(const float *in, float *out, long long extent, int axes)
{
    long long i = blockIdx.x * blockDim.x + threadIdx.x, rest = i, offset = 0, stride = 1;
    for (int axis = 0; axis < axes; axis++, stride *= extent) {
        offset += rest % extent * stride;
        rest /= extent;
    }
    out[i] = in[offset];
}

/* A block for each sequence, of which the last is by far the longest. */
__global__ void pool_ragged_sequences(const float *in, float *out)
{
    int length = blockIdx.x == gridDim.x - 1 ? count / 16 : 4096;
    float sum = 0;
    for (int i = threadIdx.x; i < length; i += blockDim.x)
        sum += in[blockIdx.x * 4096 + i];
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

/* Its shared memory leaves room for only a few blocks, and each has one warp. */
__global__ void add_by_single_warps(const float *in, float *out)
{
    __shared__ float bias[10240];
    bias[threadIdx.x] = in[threadIdx.x];
    __syncwarp();
    for (unsigned i = blockIdx.x * 32 + threadIdx.x; i < count; i += gridDim.x * 32)
        out[i] = in[i] + bias[(i + 1) % 32];
}

/* Each thread walks along a row of its own in a tile of keys. */
__global__ void scores_from_columns(const float *in, float *out)
{
    __shared__ float keys[threads][32];
    for (int i = threadIdx.x; i < threads * 32; i += threads)
        keys[i / 32][i % 32] = in[blockIdx.x * threads * 32 + i];
    __syncthreads();
    float score = 0;
#pragma unroll 1
    for (int i = 0; i < width; i++)
        score = score * 0.5f + keys[threadIdx.x][i % 32];
    out[blockIdx.x * threads + threadIdx.x] = score;
}

__global__ void adam_step(const float *gradients, float *state)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float *weights = state, *means = state + count / 4, *squares = state + count / 2;
    float gradient = gradients[i] + 1, weight = weights[i];
    float mean = 0.9f * means[i] + 0.1f * gradient;
    float square = 0.99f * fabsf(squares[i]) + 0.01f * gradient * gradient;
    weights[i] = weight - 1e-3f * mean * rsqrtf(square);
    means[i] = mean;
    squares[i] = square;
}

int main()
{
    float *in, *out;
    if (cudaMalloc(&in, count * sizeof *in) || cudaMalloc(&out, count * sizeof *out) ||
        cudaMemset(in, 0, count * sizeof *in))
        return 1;
    for (int round = 0; round < 30; round++) {
        channels_last<<<count / threads, threads>>>(in, out);
        softmax_by_threads<<<count / channels / threads, threads>>>(in, out);
        squared_error<<<count / 16 / threads, threads>>>(in, out);
        norm_of_eight_rows<<<8, threads>>>(in, out);
        noise_with_doubles<<<count / threads, threads>>>(in, out);
        copy_by_divisions<<<count / threads, threads>>>(in, out, 24, 6);
        pool_ragged_sequences<<<8192, threads>>>(in, out);
        add_by_single_warps<<<16384, 32>>>(in, out);
        scores_from_columns<<<count / 32 / threads, threads>>>(in, out);
        adam_step<<<count / 4 / threads, threads>>>(in, out);
    }
    return cudaDeviceSynchronize() != cudaSuccess;
}
