// Timed both by bench_gpu and by event_harness.cu, in blocks of 32 x 8 with a thread for each element.

__global__ void copy(const float* in, float* out, int n) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    out[y * n + x] = in[y * n + x];
}

__global__ void transposeNaive(const float* in, float* out, int n) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    out[x * n + y] = in[y * n + x];
}

__global__ void transposeTiled(const float* in, float* out, int n) {
    __shared__ float tile[8][33];
    int x = blockIdx.x * 32, y = blockIdx.y * 8, t = threadIdx.y * 32 + threadIdx.x;
    tile[threadIdx.y][threadIdx.x] = in[(y + threadIdx.y) * n + x + threadIdx.x];
    __syncthreads();
    out[(x + t / 8) * n + y + t % 8] = tile[t % 8][t / 8];
}

__global__ void blur(const float* in, float* out, int n) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, i = y * n + x;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1)
        return;
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

__global__ void iterate(const float* in, float* out, int n) {
    int i = (blockIdx.y * 8 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x;
    float value = in[i];
    for (int pass = 0; pass < n / 32; ++pass)
        value = value * 0.5f + 1;
    out[i] = value;
}
