// Scans, sorts, searches and simulations.

__global__ void scan_block(const int* in, int* out) {
    __shared__ int sums[512];
    int t = threadIdx.x;
    sums[t] = in[blockIdx.x * blockDim.x + t];
    for (int gap = 1; gap < blockDim.x; gap *= 2) {
        __syncthreads();
        int before = t >= gap ? sums[t - gap] : 0;
        __syncthreads();
        sums[t] += before;
    }
    out[blockIdx.x * blockDim.x + t] = sums[t];
}

__global__ void bitonic_block(unsigned* keys) {
    __shared__ unsigned held[512];
    unsigned t = threadIdx.x;
    held[t] = keys[blockIdx.x * blockDim.x + t];
    __syncthreads();
    for (unsigned size = 2; size <= blockDim.x; size *= 2)
        for (unsigned gap = size / 2; gap > 0; gap /= 2) {
            unsigned other = t ^ gap;
            if (other > t && (held[t] > held[other]) == ((t & size) == 0)) {
                unsigned kept = held[t];
                held[t] = held[other];
                held[other] = kept;
            }
            __syncthreads();
        }
    keys[blockIdx.x * blockDim.x + t] = held[t];
}

__global__ void binary_search(const int* sorted, const int* wanted, int* found, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, low = 0, high = n, key = wanted[i];
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key) low = middle + 1;
        else high = middle;
    }
    found[i] = low;
}

__global__ void mark_places(const int* places, int* marks) { marks[places[blockIdx.x * blockDim.x + threadIdx.x]] = 1; }

__global__ void count_above(const float* in, int* count, float threshold) {
    if (in[blockIdx.x * blockDim.x + threadIdx.x] > threshold) atomicAdd(count, 1);
}

__global__ void gravity(const float4* bodies, float4* pulls, int n) {
    __shared__ float4 tile[128];
    float4 me = bodies[blockIdx.x * blockDim.x + threadIdx.x];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int base = 0; base < n; base += 128) {
        tile[threadIdx.x] = bodies[base + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 128; ++j) {
            float dx = tile[j].x - me.x, dy = tile[j].y - me.y, dz = tile[j].z - me.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f), pull = tile[j].w * inverse * inverse * inverse;
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        __syncthreads();
    }
    pulls[blockIdx.x * blockDim.x + threadIdx.x] = make_float4(ax, ay, az, 0.0f);
}

__global__ void darts(int* hits, int throws) {
    int id = blockIdx.x * blockDim.x + threadIdx.x, inside = 0;
    unsigned long long state = id * 0x9E3779B97F4A7C15ull + 1;
    for (int k = 0; k < throws; ++k) {
        state = state * 6364136223846793005ull + 1442695040888963407ull;
        float x = (state >> 52) / 4096.0f, y = (state >> 40 & 4095) / 4096.0f;
        inside += x * x + y * y < 1.0f;
    }
    hits[id] = inside;
}

__global__ void option_price(const float* spot, const float* years, float* price) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float s = 50.0f + 100.0f * spot[i], t = 0.1f + years[i], spread = 0.3f * sqrtf(t);
    float d = (logf(s / 100.0f) + 0.065f * t) / spread;
    price[i] = 0.5f * (s * (1.0f + erff(d * 0.70710678f)) - 100.0f * expf(-0.02f * t) * (1.0f + erff((d - spread) * 0.70710678f)));
}

__global__ void integrate(double* out, int steps) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    double sum = 0.0, width = 1.0 / ((double)gridDim.x * blockDim.x * steps);
    for (int k = 0; k < steps; ++k) {
        double x = ((double)id * steps + k + 0.5) * width;
        sum += 4.0 / (1.0 + x * x);
    }
    out[id] = sum * width;
}

__global__ void waves(float* out, int terms) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.0f;
    for (int k = 1; k <= terms; ++k) sum += sinf(k * i * 1e-4f) / k;
    out[i] = sum;
}
