// Kinds of kernel that played no part in calibration. Their predictions were recorded before they were measured.

// One pass of a radix-2 Fourier transform.
__global__ void butterflies(float2* data, int half_span) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, within = i % half_span, first = (i - within) * 2 + within;
    float angle = -3.14159265f * within / half_span, c = __cosf(angle), s = __sinf(angle);
    float2 a = data[first], b = data[first + half_span];
    float re = b.x * c - b.y * s, im = b.x * s + b.y * c;
    data[first] = make_float2(a.x + re, a.y + im);
    data[first + half_span] = make_float2(a.x - re, a.y - im);
}

// One round of all-pairs shortest paths.
__global__ void relax_through(const int* before, int* after, int n, int via) {
    int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    after[row * n + col] = min(before[row * n + col], before[row * n + via] + before[via * n + col]);
}

// A byte-wise checksum of one message for each thread, with its table in shared memory.
__global__ void table_checksum(const unsigned char* messages, const unsigned* table, unsigned* sums, int length) {
    __shared__ unsigned steps[256];
    steps[threadIdx.x] = table[threadIdx.x];
    __syncthreads();
    int id = blockIdx.x * blockDim.x + threadIdx.x, count = gridDim.x * blockDim.x;
    unsigned sum = ~0u;
    for (int at = 0; at < length; ++at) sum = steps[(sum ^ messages[at * count + id]) & 255] ^ (sum >> 8);
    sums[id] = sum;
}

// Rounds of an add-rotate-xor cipher.
__global__ void encipher(unsigned* words, unsigned key, int rounds) {
    int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
    unsigned left = words[i], right = words[i + 1];
    for (int round = 0; round < rounds; ++round) {
        left = ((left >> 8 | left << 24) + right) ^ (key + round);
        right = (right << 3 | right >> 29) ^ left;
    }
    words[i] = left;
    words[i + 1] = right;
}

// Turns an image, sampling between pixels.
__global__ void rotate_image(const float* in, float* out, int side, float c, float s) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float middle = side / 2, u = c * (x - middle) - s * (y - middle) + middle, v = s * (x - middle) + c * (y - middle) + middle;
    float value = 0.0f;
    if (u >= 0.0f && v >= 0.0f && u < side - 1 && v < side - 1) {
        int at = (int)v * side + (int)u;
        float across = u - (int)u, down = v - (int)v;
        value = (1 - down) * ((1 - across) * in[at] + across * in[at + 1]) + down * ((1 - across) * in[at + side] + across * in[at + side + 1]);
    }
    out[y * side + x] = value;
}

__global__ void max_pool(const float* in, float* out, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const float* window = in + (blockIdx.z * 2 * side + 2 * y) * 2 * side + 2 * x;
    out[(blockIdx.z * side + y) * side + x] = fmaxf(fmaxf(window[0], window[1]), fmaxf(window[2 * side], window[2 * side + 1]));
}

// One level of a breadth-first search on a graph with eight edges for each node.
__global__ void expand_frontier(const int* edges, const int* level, int* reached, int now) {
    int node = blockIdx.x * blockDim.x + threadIdx.x;
    if (level[node] != now) return;
    for (int edge = 0; edge < 8; ++edge) {
        int other = edges[node * 8 + edge];
        if (level[other] > now) reached[other] = 1;
    }
}

// Solves one tridiagonal system for each thread, keeping a factor in local memory.
__global__ void solve_tridiagonal(const float* diagonal, float* x, int n) {
    int id = blockIdx.x * blockDim.x + threadIdx.x, count = gridDim.x * blockDim.x;
    float factor[32], carried = 0.0f, last = 0.0f;
    for (int i = 0; i < n; ++i) {
        last = 1.0f / (3.0f + diagonal[i * count + id] - last);
        carried = (x[i * count + id] - carried) * last;
        factor[i] = last;
        x[i * count + id] = carried;
    }
    for (int i = n - 2; i >= 0; --i) {
        carried = x[i * count + id] - factor[i] * carried;
        x[i * count + id] = carried;
    }
}

// The nearest of a library of bit strings, by the bits that differ.
__global__ void nearest_bits(const unsigned* queries, const unsigned* library, int* least, int entries) {
    int id = blockIdx.x * blockDim.x + threadIdx.x, best = 128;
    unsigned a = queries[4 * id], b = queries[4 * id + 1], c = queries[4 * id + 2], d = queries[4 * id + 3];
    for (int e = 0; e < entries; ++e)
        best = min(best, __popc(a ^ library[4 * e]) + __popc(b ^ library[4 * e + 1]) + __popc(c ^ library[4 * e + 2]) + __popc(d ^ library[4 * e + 3]));
    least[id] = best;
}

// Packs each warp's kept values at the start of its stretch of the output.
__global__ void compact_warps(const float* in, float* out, int* kept, float threshold) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = i % 32;
    float value = in[i];
    unsigned keeping = __ballot_sync(0xffffffff, value > threshold);
    if (value > threshold) out[i - lane + __popc(keeping & ((1u << lane) - 1))] = value;
    if (lane == 0) kept[i / 32] = __popc(keeping);
}

// Fourth-order steps of a damped oscillator, in double precision.
__global__ void oscillate(double* position, double step, int steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double x = position[i], v = 0.0;
    for (int k = 0; k < steps; ++k) {
        double a1 = -x - 0.1 * v, v2 = v + 0.5 * step * a1, a2 = -(x + 0.5 * step * v) - 0.1 * v2;
        double v3 = v + 0.5 * step * a2, a3 = -(x + 0.5 * step * v2) - 0.1 * v3;
        double v4 = v + step * a3, a4 = -(x + step * v3) - 0.1 * v4;
        x += step / 6 * (v + 2 * v2 + 2 * v3 + v4);
        v += step / 6 * (a1 + 2 * a2 + 2 * a3 + a4);
    }
    position[i] = x;
}

// Trial division, which takes each thread a different time.
__global__ void is_prime(int* prime, unsigned first) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, candidate = first + 2 * i, divisor = 3;
    while (divisor * divisor <= candidate && candidate % divisor != 0) divisor += 2;
    prime[i] = divisor * divisor > candidate;
}

// The cheapest way down a strip of costs, a row at a time.
__global__ void cheapest_path(const int* costs, int* totals, int rows) {
    __shared__ int above[258];
    int t = threadIdx.x, id = blockIdx.x * 256 + t, total = 0;
    if (t < 2) above[t * 257] = 1 << 30;
    for (int row = 0; row < rows; ++row) {
        above[t + 1] = total;
        __syncthreads();
        total = costs[row * gridDim.x * 256 + id] + min(above[t + 1], min(above[t], above[t + 2]));
        __syncthreads();
    }
    totals[id] = total;
}

// Rays against a few spheres.
__global__ void trace_spheres(const float4* spheres, float* depth, int side, int count) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float nearest = 2.0f;
    for (int k = 0; k < count; ++k) {
        float4 sphere = spheres[k];
        float dx = (float)x / side - sphere.x, dy = (float)y / side - sphere.y, inside = 0.02f * sphere.w - dx * dx - dy * dy;
        if (inside > 0.0f) nearest = fminf(nearest, sphere.z - sqrtf(inside));
    }
    depth[y * side + x] = nearest;
}
