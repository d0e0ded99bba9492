#include "tests/record/random_kernel.h"

#include <fmt/core.h>
#include <numeric>
#include <random>

namespace wa {
namespace {

constexpr std::string_view kTypeLetters = "iuLlfdhb";
constexpr const char* kTypeNames[] = {"int",   "unsigned", "long long", "unsigned long long",
                                      "float", "double",   "__half",    "__nv_bfloat16"};

constexpr const char* kPrelude = R"(#include <cuda_bf16.h>
#include <cuda_fp16.h>
using Word = unsigned long long;
#define PTX1(op, a) [&] { unsigned r; asm(op " %0, %1;" : "=r"(r) : "r"(a)); return r; }()
#define PTX2(op, a, b) [&] { unsigned r; asm(op " %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)); return r; }()
#define PTX3(op, a, b, c) [&] { unsigned r; asm(op " %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); return r; }()
template <int Bytes> struct Bits;
template <> struct Bits<2> { using Type = unsigned short; };
template <> struct Bits<4> { using Type = unsigned; };
template <> struct Bits<8> { using Type = Word; };
template <class T> __device__ auto bitsOf(T value) { return reinterpret_cast<typename Bits<sizeof(T)>::Type&>(value); }
template <class T> __device__ T as(Word word) { typename Bits<sizeof(T)>::Type bits = word; return reinterpret_cast<T&>(bits); }
// PTX does not say which NaN an instruction gives.
template <class T> __device__ T tidy(T value) { return value == value ? value : as<T>(~0ull >> (65 - 8 * sizeof(T))); }
template <class T> __device__ T bounded(T value) { return fabs(value) < 1e6f ? value : 1.25f; }
template <class T> __device__ T taken(T* from) { T value = *from; *from = as<T>(0); return value; }
__constant__ unsigned kTable[8] = {3, 1, 4, 1, 5, 9, 2, 6};
struct Mixed { unsigned a; short b; double c; };
__device__ __noinline__ Mixed mixed(unsigned x, Mixed m) { m.a += x * m.b + (unsigned)(m.c * 2); return m; }
// When lanes recurse to different depths, optimised code from ptxas 13.0 can go on as if they had met again
// when they have not, and then disagrees with the same GPU's unoptimised build.
#ifdef __CUDACC_DEBUG__
#define DEPTH(x) (x % 5)
#else
#define DEPTH(x) blockDim.y
#endif
__device__ __noinline__ unsigned depth(unsigned n, unsigned x) { return n == 0 ? x : depth(n - 1, x * 3) ^ depth(n / 2, x + n); }
__device__ __noinline__ unsigned twice(unsigned x) { return 2 * x; }
__device__ __noinline__ unsigned inverted(unsigned x) { return ~x; }
__device__ unsigned chosen(unsigned which, unsigned x, unsigned y) {
    switch (which) { case 0: return x + y; case 1: x *= 3; case 2: return x ^ y; case 3: return y >> 3; case 5: return 9; default: return x; }
}
__device__ unsigned allEqual(unsigned x) { int same; return __match_all_sync(~0u, x, &same) + 2 * same; }
__device__ unsigned amongPeers(unsigned x, unsigned y) {
    unsigned peers = __ballot_sync(~0u, x & 4);
    return x & 4 ? __shfl_sync(peers, y, __ffs(peers) - 1) + __reduce_or_sync(peers, x & y) : y;
}
__device__ unsigned exchanged(unsigned x, unsigned y) {
    __shared__ unsigned board[64];
    __syncthreads();
    board[threadIdx.y * 16 + threadIdx.x] = x;
    __syncthreads();
    return board[y % 64];
}
extern "C" __global__ void random(const Word* in, Word* exact, double2* near, unsigned* totals) {
    __shared__ unsigned nearWords[64];
    const unsigned t = threadIdx.y * 16 + threadIdx.x;
    unsigned own[5] = {t, 1, 2, 3, 4}, *mine = totals + 16 + 2 * t, &nearMine = nearWords[t];
    nearMine = t;
)";

class Generator {
public:
    explicit Generator(std::uint32_t seed) : m_random(seed / kSeedsPerRound) {
        std::vector<std::size_t> order(randomOperations().size());
        std::iota(order.begin(), order.end(), 0);
        // std::shuffle differs between standard libraries.
        for (std::size_t i = order.size(); i > 1; --i)
            std::swap(order[i - 1], order[below(i)]);
        for (std::size_t i = seed % kSeedsPerRound; i < order.size(); i += kSeedsPerRound)
            m_waiting.push_back(&randomOperations()[order[i]]);
        m_random.seed(seed);
    }

    std::string kernel() {
        for (std::size_t type = 0; type < kTypeLetters.size(); ++type)
            for (int n = 0; n < 2; ++n)
                m_text +=
                    fmt::format("    {} {}{} = {};\n", kTypeNames[type], kTypeLetters[type], n, fresh(type));
        while (!m_waiting.empty())
            statement(0, true);
        return kPrelude + m_text + "}\n";
    }

private:
    std::size_t below(std::size_t bound) { return m_random() % bound; }

    /// `in` has 256 integers, then as many floats, doubles, halves and bfloat16s.
    std::string fresh(std::size_t type) {
        const std::size_t stride = 2 * below(128) + 1, start = below(256);
        return fmt::format("as<{}>(in[{} + (t * {} + {}) % 256])", kTypeNames[type],
                           type < 4 ? 0 : 256 * (type - 3), stride, start);
    }

    void statement(int depth, bool uniform) {
        const std::string indent(4 * static_cast<std::size_t>(depth + 1), ' ');
        const std::size_t form = depth < 3 ? below(16) : 16, variable = below(2),
                          mask = std::size_t{1} << below(3);
        const auto body = [&](bool stillUniform) {
            for (std::size_t n = 1 + below(3); n > 0; --n)
                statement(depth + 1, stillUniform);
        };
        if (form == 0) {
            m_text += fmt::format("{}if (u{} & {}) {{\n", indent, variable, mask);
            body(false);
            m_text += indent + "} else {\n";
            body(false);
        } else if (form == 1) {
            m_text += fmt::format("{0}for (int n{1} = (t ^ i{2}) & 3; n{1} >= 0; --n{1}) {{\n", indent, depth,
                                  variable);
            body(false);
            m_text += fmt::format("{}    if ((u{} + t) % 5 == 0) {};\n", indent, variable,
                                  mask == 1 ? "break" : "continue");
            body(false);
        } else if (form == 2) {
            m_text += fmt::format("{0}for (int n{1} = 0; n{1} < blockDim.y / 2; ++n{1}) {{\n", indent, depth);
            body(uniform);
        } else {
            return step(indent, uniform);
        }
        m_text += indent + "}\n";
    }

    void step(const std::string& indent, bool uniform) {
        if (m_waiting.empty() || (m_waiting.back()->collective && !uniform))
            return;
        const RandomOperation& operation = *m_waiting.back();
        m_waiting.pop_back();
        m_text += fmt::format("{}/* step {} */ {{ ", indent, m_steps);
        for (std::size_t n = 1; n < operation.types.size(); ++n) {
            const std::size_t type = kTypeLetters.find(operation.types[n]), choice = below(5);
            m_text += fmt::format("{} {} = {}; ", kTypeNames[type], "xyz"[n - 1],
                                  choice < 2 ? fmt::format("{}{}", operation.types[n], choice) : fresh(type));
        }
        const char result = operation.types[0];
        const char* type = kTypeNames[kTypeLetters.find(result)];
        const std::uint32_t at = m_steps++ * kRandomThreads;
        // An approximate result feeds nothing, so that its error does not spread.
        if (operation.error != nullptr)
            m_text +=
                fmt::format("double r = ({})({}); near[{} + t] = {{r, {}}}; }}\n",
                            result == 'd' ? "double" : "float", operation.expression, at, operation.error);
        else
            m_text += fmt::format("exact[{} + t] = bitsOf({}{} = tidy(({})({}))); }}\n", at, result, below(2),
                                  type, operation.expression);
    }

    std::mt19937 m_random;
    std::vector<const RandomOperation*> m_waiting;
    std::string m_text;
    std::uint32_t m_steps = 0;
};

} // namespace

std::string randomKernel(std::uint32_t seed) {
    return Generator(seed).kernel();
}

} // namespace wa
