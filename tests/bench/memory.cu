// Access patterns that are hard on memory.
__global__ void saxpy(const float* x, float* y) {
    size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    y[i] += 2 * x[i];
}

__global__ void transpose(const float* x, float* y) {
    size_t column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    size_t side = gridDim.x * blockDim.x;
    y[column * side + row] = x[row * side + column];
}

__global__ void grey(const unsigned char* x, unsigned char* y) {
    size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    y[i] = (x[3 * i] + x[3 * i + 1] + x[3 * i + 2]) / 3;
}

__global__ void strided(const float* x, float* y, int stride) {
    size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    y[i * stride] = x[i * stride];
}

// The hash is one to one, so no two threads meet.
__global__ void scatter(const float* x, float* y, int bits) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, mask = ~0u >> (32 - bits), hash = i * 2654435761u & mask;
    y[(hash ^ hash >> 13) * 2246822519u & mask] = x[i];
}

// Each thread races with the next.
__global__ void shift(float* x) {
    size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    x[i] = x[i + 1];
}
