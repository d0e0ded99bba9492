// Stands in for helper_math.h of NVIDIA's samples where that cannot be found: arithmetic on vectors.
#pragma once

template <typename A, typename B>
constexpr bool warpatlas_same = false;
template <typename A>
constexpr bool warpatlas_same<A, A> = true;
template <typename V, typename... Types>
constexpr bool warpatlas_among = (warpatlas_same<V, Types> || ...);
template <typename V>
concept warpatlas_vector = warpatlas_among<V, float2, float3, float4, int2, int3, int4, uint2, uint3, uint4>;

// Applies a statement to each part of the vector a.
#define WARPATLAS_EACH(c, statement)                                                                         \
    statement(x, c);                                                                                         \
    statement(y, c);                                                                                         \
    if constexpr (sizeof a >= 3 * sizeof a.x)                                                                \
        statement(z, c);                                                                                     \
    if constexpr (sizeof a >= 4 * sizeof a.x)                                                                \
    statement(w, c)
#define WARPATLAS_BY_VECTOR(part, op) a.part op b.part
#define WARPATLAS_BY_SCALAR(part, op) a.part op b
#define WARPATLAS_UNARY(part, function) a.part = function(a.part)
#define WARPATLAS_BINARY(part, function) a.part = function(a.part, b.part)
#define WARPATLAS_FUNCTION                                                                                   \
    template <warpatlas_vector V>                                                                            \
    __device__ inline

#define WARPATLAS_OPERATOR(op, assign)                                                                       \
    WARPATLAS_FUNCTION void operator assign(V& a, V b) {                                                     \
        WARPATLAS_EACH(assign, WARPATLAS_BY_VECTOR);                                                         \
    }                                                                                                        \
    WARPATLAS_FUNCTION void operator assign(V& a, decltype(V::x) b) {                                        \
        WARPATLAS_EACH(assign, WARPATLAS_BY_SCALAR);                                                         \
    }                                                                                                        \
    WARPATLAS_FUNCTION V operator op(V a, V b) {                                                             \
        a assign b;                                                                                          \
        return a;                                                                                            \
    }                                                                                                        \
    WARPATLAS_FUNCTION V operator op(V a, decltype(V::x) b) {                                                \
        a assign b;                                                                                          \
        return a;                                                                                            \
    }                                                                                                        \
    WARPATLAS_FUNCTION V operator op(decltype(V::x) a, V b) {                                                \
        return (V{} + a) op b;                                                                               \
    }
WARPATLAS_OPERATOR(+, +=)
WARPATLAS_OPERATOR(-, -=)
WARPATLAS_OPERATOR(*, *=)
WARPATLAS_OPERATOR(/, /=)

WARPATLAS_FUNCTION V operator-(V a) {
    WARPATLAS_EACH(-, WARPATLAS_UNARY);
    return a;
}
WARPATLAS_FUNCTION V floorf(V a) {
    WARPATLAS_EACH(floorf, WARPATLAS_UNARY);
    return a;
}
WARPATLAS_FUNCTION V fabs(V a) {
    WARPATLAS_EACH(fabsf, WARPATLAS_UNARY);
    return a;
}
WARPATLAS_FUNCTION V fminf(V a, V b) {
    WARPATLAS_EACH(fminf, WARPATLAS_BINARY);
    return a;
}
WARPATLAS_FUNCTION V fmaxf(V a, V b) {
    WARPATLAS_EACH(fmaxf, WARPATLAS_BINARY);
    return a;
}
WARPATLAS_FUNCTION V min(V a, V b) {
    WARPATLAS_EACH(min, WARPATLAS_BINARY);
    return a;
}
WARPATLAS_FUNCTION V max(V a, V b) {
    WARPATLAS_EACH(max, WARPATLAS_BINARY);
    return a;
}

#define WARPATLAS_ADD_PRODUCT(part, sum) sum += a.part * b.part
WARPATLAS_FUNCTION auto dot(V a, V b) {
    decltype(V::x) sum = 0;
    WARPATLAS_EACH(sum, WARPATLAS_ADD_PRODUCT);
    return sum;
}
WARPATLAS_FUNCTION float length(V a) {
    return sqrtf(dot(a, a));
}
WARPATLAS_FUNCTION V normalize(V a) {
    return a * rsqrtf(dot(a, a));
}
WARPATLAS_FUNCTION V lerp(V a, V b, float t) {
    return a + t * (b - a);
}
WARPATLAS_FUNCTION V clamp(V a, V low, V high) {
    return max(low, min(a, high));
}
WARPATLAS_FUNCTION V clamp(V a, decltype(V::x) low, decltype(V::x) high) {
    return clamp(a, V{} + low, V{} + high);
}

__device__ inline float lerp(float a, float b, float t) {
    return a + t * (b - a);
}
__device__ inline float clamp(float a, float low, float high) {
    return fmaxf(low, fminf(a, high));
}
__device__ inline int clamp(int a, int low, int high) {
    return max(low, min(a, high));
}
__device__ inline uint clamp(uint a, uint low, uint high) {
    return max(low, min(a, high));
}
__device__ inline float3 cross(float3 a, float3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

__device__ inline float2 make_float2(float a) {
    return {a, a};
}
__device__ inline float3 make_float3(float a) {
    return {a, a, a};
}
__device__ inline float3 make_float3(float4 a) {
    return {a.x, a.y, a.z};
}
__device__ inline float4 make_float4(float a) {
    return {a, a, a, a};
}
__device__ inline float4 make_float4(float3 a, float w = 0) {
    return {a.x, a.y, a.z, w};
}
