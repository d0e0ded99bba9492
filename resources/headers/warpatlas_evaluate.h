// What the generated kernels that work out values, sizes and fills share.
#pragma once

// Writes a value's bits, then 1 if they are those of a double.
template <typename T>
__device__ void warpatlas_put(long long* out, T value) {
    out[0] = static_cast<long long>(value);
}
__device__ inline void warpatlas_put(long long* out, double value) {
    out[0] = __double_as_longlong(value);
    out[1] = 1;
}
__device__ inline void warpatlas_put(long long* out, float value) {
    warpatlas_put(out, static_cast<double>(value));
}
