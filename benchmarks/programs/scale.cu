extern "C" __global__ void scale_values(const float *from, float *to, int count)
{
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        to[i] = 0.5F * from[i];
}
