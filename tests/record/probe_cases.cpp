#include "tests/record/jobs.h"

namespace wa {

const std::vector<ProbeCase>& probeCases() {
    static const std::vector<ProbeCase> cases{
        {"expression in 3D",
         {.expression = "(z * 9 + y) * 15 + x", .grid = splitDim("3,3,2"), .block = splitDim("5,3,3")}},
        {"gather", inputOf(R"(__global__ void k(const int* at, const double* in, double* out) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            out[i] = in[at[i]];
        })",
                           "3", "50", {"at:150:i * 7 % 150", "in:150:i", "out:150:0"})},
        {"shared arrays and an early return",
         inputOf(R"(__global__ void k(const float4* in, float* out, int n) {
            __shared__ char flags[67];
            __shared__ float4 tile[64];
            extern __shared__ short more[];
            int t = threadIdx.x;
            if (t >= n) return;
            tile[t] = in[blockIdx.x * n + t];
            flags[t] = t;
            more[t] = 2 * t;
            __syncthreads();
            out[blockIdx.x * n + t] = tile[n - 1 - t].y + flags[t / 2] + more[t / 3];
        })",
                 "2", "64", {"n=50", "shared=128", "in:100:i", "out:100:0"})},
        {"variables and printf", inputOf(R"(__constant__ float weights[4] = {1, 2, 3, 4};
        __constant__ int given[4];
        __device__ int table[8] = {7, 6, 5, 4, 3, 2, 1, 0};
        __device__ int* second = table + 1;
        __device__ unsigned calls;
        __global__ void k(float* out) {
            int t = threadIdx.x;
            atomicAdd(&calls, 1);
            if (t == 0) printf("%s %d\n", "text", t);
            out[t] = weights[second[t % 7] % 4] + given[t % 4];
        })",
                                         "1", "40", {"given:4:i + 10", "out:40:0"})},
        {"generic addresses in a function",
         inputOf(
             R"(__device__ __noinline__ int bump(int* p) { return ++*p + __isShared(p) + 2 * __isGlobal(p); }
        __global__ void k(int* data, int* out) {
            __shared__ int near[32];
            int t = threadIdx.x, own[2] = {t, 1};
            near[t] = t;
            out[t] = bump(t % 3 == 0 ? data + t : t % 3 == 1 ? near + t : own + t % 2);
        })",
             "1", "32", {"data:32:i", "out:32:0"})},
        {"a parameter's address", inputOf(R"(struct Matrix { int width; float* at; };
        __device__ __noinline__ float firstOf(const Matrix& m, int row) { return m.at[row * m.width]; }
        __global__ void k(const __grid_constant__ Matrix m, float* out) {
            out[threadIdx.x] = firstOf(m, threadIdx.x);
        })",
                                          "1", "32", {"m.width=3", "m.at:96:i", "out:32:0"})},
        {"row table in a loop", inputOf(R"(__global__ void k(int** rows, int* out, int n) {
            for (int y = 0; y < n; ++y) out[threadIdx.x] += rows[y][threadIdx.x];
        })",
                                        "1", "20", {"n=6", "rows:6x20:i", "out:20:1"})},
        {"asynchronous copy", inputOf(R"(#include <cuda_pipeline_primitives.h>
        __global__ void k(const int* in, int* out) {
            __shared__ int staged[64];
            __pipeline_memcpy_async(staged + threadIdx.x, in + 2 * threadIdx.x, 4);
            __pipeline_commit();
            __pipeline_wait_prior(0);
            __syncthreads();
            out[threadIdx.x] = staged[63 - threadIdx.x];
        })",
                                      "1", "64", {"in:128:i", "out:64:0"})},
        {"shared atomics in a full block", inputOf(R"(__global__ void k(const unsigned char* in, int* bins) {
            __shared__ int own[16];
            if (threadIdx.x < 16) own[threadIdx.x] = 0;
            __syncthreads();
            atomicAdd(&own[in[blockIdx.x * 1024 + threadIdx.x] % 16], 1);
            __syncthreads();
            if (threadIdx.x < 16) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
        })",
                                                   "3", "1024", {"in:3072:i * i", "bins:16:0"})},
        {"no access", inputOf("__global__ void k() {}", "2,2", "17,17")},
        {"overruns in global memory",
         inputOf(R"(__global__ void k(const int* at, int* out) {
            int t = threadIdx.x;
            out[at[t - 2] + t] = at[t * 100000u] + atomicAdd(out + 40 + t, 1) + 5;
        })",
                 "1", "48", {"at:40:0", "out:40:0"}),
         ProbeCase::NeedsGuards},
        {"an overrun into the next shared array",
         inputOf(R"(__global__ void k(int* out) {
            __shared__ int first[32], next[32];
            int t = threadIdx.x;
            next[t] = t;
            __syncthreads();
            first[t + 8] = 31;
            __syncthreads();
            out[next[t]] = first[t + 8];
        })",
                 "1", "32", {"out:32:0"}),
         ProbeCase::NeedsGuards},
        {"an overrun of a row",
         inputOf(R"(__global__ void k(int** rows) { rows[blockIdx.x][threadIdx.x] += 1; })", "3", "32",
                 {"rows:2x20:i"}),
         ProbeCase::NeedsGuards},
        {"misaligned",
         inputOf(R"(__global__ void k(const float* in, float4* out) {
            out[threadIdx.x] = *(const float4*)(in + threadIdx.x);
        })",
                 "1", "32", {"in:64:i", "out:32:0"}),
         ProbeCase::NeedsGuards},
        {"compaction",
         inputOf(R"(__global__ void k(const int* in, int* kept, int* count) {
            int value = in[blockIdx.x * blockDim.x + threadIdx.x];
            if (value % 3 == 0) kept[atomicAdd(count, 1)] = value;
        })",
                 "8", "96", {"in:768:i", "kept:768:0", "count:1:0"}),
         ProbeCase::OrderDependent},
    };
    return cases;
}

} // namespace wa
