// Layers of a neural network.

__device__ float block_reduce(float x, bool maximum, float* scratch) {
    for (int gap = 16; gap > 0; gap /= 2) {
        float other = __shfl_xor_sync(0xffffffff, x, gap);
        x = maximum ? fmaxf(x, other) : x + other;
    }
    __syncthreads();
    if (threadIdx.x % 32 == 0) scratch[threadIdx.x / 32] = x;
    __syncthreads();
    x = scratch[0];
    for (int warp = 1; warp < blockDim.x / 32; ++warp) x = maximum ? fmaxf(x, scratch[warp]) : x + scratch[warp];
    return x;
}

__global__ void softmax(const float* in, float* out, int cols) {
    __shared__ float scratch[32];
    in += blockIdx.x * cols;
    out += blockIdx.x * cols;
    float top = -1e30f, sum = 0.0f;
    for (int i = threadIdx.x; i < cols; i += blockDim.x) top = fmaxf(top, in[i]);
    top = block_reduce(top, true, scratch);
    for (int i = threadIdx.x; i < cols; i += blockDim.x) sum += expf(in[i] - top);
    sum = block_reduce(sum, false, scratch);
    for (int i = threadIdx.x; i < cols; i += blockDim.x) out[i] = expf(in[i] - top) / sum;
}

__global__ void normalise_rows(const float* in, const float* gain, float* out, int cols) {
    __shared__ float scratch[32];
    float squares = 0.0f;
    for (int i = threadIdx.x; i < cols; i += blockDim.x) squares += in[blockIdx.x * cols + i] * in[blockIdx.x * cols + i];
    float scale = rsqrtf(block_reduce(squares, false, scratch) / cols + 1e-5f);
    for (int i = threadIdx.x; i < cols; i += blockDim.x) out[blockIdx.x * cols + i] = in[blockIdx.x * cols + i] * scale * gain[i];
}

__global__ void gelu(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 0.5f * in[i] * (1.0f + tanhf(0.79788456f * (in[i] + 0.044715f * in[i] * in[i] * in[i])));
}

__global__ void adam(float* weights, const float* gradients, float* mean, float* variance, float rate, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float g = gradients[i], m = 0.9f * mean[i] + 0.1f * g, v = 0.999f * variance[i] + 0.001f * g * g;
    mean[i] = m;
    variance[i] = v;
    weights[i] -= rate * m / (sqrtf(v) + 1e-8f);
}

__global__ void embed(const int* tokens, const float* table, float* out, int width) {
    for (int i = threadIdx.x; i < width; i += blockDim.x) out[blockIdx.x * width + i] = table[tokens[blockIdx.x] * width + i];
}

__global__ void nearest_centre(const float* points, const float* centres, int* labels, int n, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, best = 0;
    float least = 1e30f;
    for (int c = 0; c < count; ++c) {
        float distance = 0.0f;
        for (int d = 0; d < 8; ++d) {
            float gap = points[d * n + i] - centres[c * 8 + d];
            distance += gap * gap;
        }
        if (distance < least) { least = distance; best = c; }
    }
    labels[i] = best;
}
