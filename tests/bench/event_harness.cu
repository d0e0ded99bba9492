// Kernel times the way that most people take them, to hold beside bench_gpu's. It shares no code with
// Warp Atlas.
//   nvcc -arch=native -o build/event_harness tests/bench/event_harness.cu && build/event_harness

#include "timed_kernels.cuh"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

int main() {
    constexpr int n = 4096, warmUps = 10, launches = 101;
    std::vector<float> values(n * n);
    std::iota(values.begin(), values.end(), 0.0f);
    float *in, *out;
    cudaMalloc(&in, sizeof(float) * n * n);
    cudaMalloc(&out, sizeof(float) * n * n);
    cudaMemcpy(in, values.data(), sizeof(float) * n * n, cudaMemcpyHostToDevice);
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    const std::pair<const char*, void (*)(const float*, float*, int)> kernels[] = {
        {"copy", copy},
        {"transposeNaive", transposeNaive},
        {"transposeTiled", transposeTiled},
        {"blur", blur},
        {"iterate", iterate}};
    for (const auto& [name, kernel] : kernels) {
        std::vector<float> milliseconds(warmUps + launches);
        for (float& time : milliseconds) {
            cudaEventRecord(start);
            kernel<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(in, out, n);
            cudaEventRecord(end);
            cudaEventSynchronize(end);
            cudaEventElapsedTime(&time, start, end);
        }
        if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
            std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
            return 1;
        }
        std::sort(milliseconds.begin() + warmUps, milliseconds.end());
        std::printf("%-16s %8.1f us\n", name, 1000 * milliseconds[warmUps + launches / 2]);
    }
}
