#include "tests/record/random_kernel.h"

#include <fmt/core.h>

namespace wa {
namespace {

using Operations = std::vector<RandomOperation>;

void add(Operations& to, const char* types, std::initializer_list<const char*> expressions,
         const char* error = nullptr) {
    for (const char* expression : expressions)
        to.push_back({types, expression, error});
}

void addRounded(Operations& to, const char* types, std::initializer_list<const char*> patterns) {
    for (const char* pattern : patterns)
        for (const char* rounding : {"rn", "rz", "ru", "rd"})
            to.push_back({types, fmt::format(fmt::runtime(pattern), rounding)});
}

void addIntegers(Operations& to) {
    for (const char* types : {"uuuu", "llll"})
        add(to, types,
            {"x + y - z", "x * y + z", "x / (y | 1)", "x % (y | 1)", "x / 7 + y % 1000", "x << (y & 31)",
             "x >> (y & 31)", "(x & y) | (~x ^ z)", "min(x, max(y, z))", "x < y ? x : z"});
    for (const char* types : {"iiii", "LLLL"})
        add(to, types,
            {"x / (y == 0 || y == -1 ? 3 : y)", "x % (y == 0 || y == -1 ? 3 : y)", "x / 16 + y % 8",
             "x / -13", "x >> (y & 31)", "max(x, min(y, z))", "x < 0 ? -x : x", "(x <= y) + 2 * (y > z)"});
    add(to, "uuuu",
        {"__umulhi(x, y)",
         "__umul24(x, y)",
         "__popc(x)",
         "__clz(x)",
         "__ffs(x)",
         "__brev(x)",
         "__byte_perm(x, y, z)",
         "__funnelshift_l(x, y, z)",
         "__funnelshift_rc(x, y, z)",
         "__usad(x, y, z)",
         "__uhadd(x, y)",
         "__dp4a(x, y, z)",
         "(unsigned short)x * (unsigned char)y",
         "(x >> 5) & 0x3ff",
         "x << 7 | x >> 25",
         "__vadd4(x, y)",
         "__vabsdiffu2(x, y)",
         "(unsigned short)((unsigned short)x / (unsigned short)(y | 1))",
         "PTX3(\"bfe.u32\", x, y & 63, z & 63)",
         "PTX3(\"bfe.s32\", x, y & 63, z & 63)",
         "PTX2(\"shl.b32\", x, y & 63)",
         "PTX2(\"shr.s32\", x, y & 63)",
         "PTX3(\"mad.hi.s32\", x, y, z)",
         "PTX2(\"add.sat.s32\", x, y)",
         "PTX3(\"prmt.b32\", x, y, z)",
         "PTX1(\"bfind.s32\", x)",
         "PTX1(\"cvt.sat.u8.s32\", x)",
         "PTX1(\"cvt.sat.s16.s32\", x)"});
    add(to, "iiii",
        {"__mulhi(x, y)", "__mul24(x, y)", "__sad(x, y, z)", "__rhadd(x, y)", "__dp4a(x, y, z)",
         "(signed char)x + (short)y", "(short)((short)x >> (y & 15))"});
    add(to, "llll",
        {"__umul64hi(x, y)", "__mul64hi(x, y)", "__popcll(x)", "__clzll(x)", "__ffsll(x)", "__brevll(x)",
         "x << (y & 63)", "(long long)x >> (y & 63)",
         "(((unsigned __int128)x << 64 | y) + z * (unsigned __int128)y) >> 40"});
    add(to, "LiiL", {"(long long)x * y + z"});
    add(to, "luul", {"(unsigned long long)x * y + z"});
}

void addReals(Operations& to) {
    for (const char* types : {"ffff", "dddd"})
        add(to, types,
            {"x + y",
             "x - y",
             "x * y",
             "x / y",
             "x * y + z",
             "x * y - z * x",
             "sqrt(x)",
             "fabs(x) - -y",
             "fmin(x, y)",
             "fmax(x, y)",
             "floor(x)",
             "ceil(x)",
             "trunc(x)",
             "rint(x)",
             "round(x)",
             "copysign(x, y)",
             "x < y ? x : z",
             "!(x >= y) ? y : z",
             "fdim(x, y)",
             "nextafter(x, y)",
             "ldexp(x, (int)(t * 5) - 160)",
             "fmod(bounded(x), y == y && fabs(y) > 0.01f ? y : 3)"});
    add(to, "ff", {"__saturatef(x)"});
    addRounded(to, "ffff",
               {"__fadd_{}(x, y)", "__fmul_{}(x, y)", "__fmaf_{}(x, y, z)", "__fdiv_{}(x, y)", "__frcp_{}(x)",
                "__fsqrt_{}(x)"});
    addRounded(to, "dddd",
               {"__dadd_{}(x, y)", "__dmul_{}(x, y)", "__fma_{}(x, y, z)", "__ddiv_{}(x, y)", "__drcp_{}(x)",
                "__dsqrt_{}(x)"});
    add(to, "uff",
        {"isnan(x) + 2 * isinf(y) + 4 * (x == y) + 8 * (x != y)",
         "PTX2(\"add.rn.ftz.f32\", bitsOf(bounded(x)), bitsOf(bounded(y)))"});
    add(to, "udd", {"isfinite(x) + 2 * signbit(y) + 4 * (x > y)"});
    for (const char* types : {"hhhh", "bbbb"})
        add(to, types,
            {"__hadd_rn(x, y)", "x - y", "__hmul_rn(x, y)", "__hfma(x, y, z)", "__hmax(x, y)",
             "__hmin_nan(x, y)", "__habs(x)", "-x", "x < y ? x : z", "__hadd_sat(x, y)",
             "__hfma_relu(x, y, z)", "hrint(x)", "hfloor(y)"});
    add(to, "hhhh",
        {"__high2half(__hfma2(__half2(x, y), __half2(y, z), __half2(z, x)))",
         "__low2half(__hlt2(__half2(x, y), __half2(z, x)))"});
}

void addConversions(Operations& to) {
    for (const char* types :
         {"fi", "fu", "fL", "fl", "fd", "di", "dL", "dl", "df", "fh", "fb", "hf", "bf", "hd", "bd"})
        add(to, types, {"x"});
    addRounded(to, "if", {"__float2int_{}(x)", "__float2uint_{}(x)"});
    addRounded(to, "Lf", {"__float2ll_{}(x)", "__float2ull_{}(x)"});
    addRounded(to, "id", {"__double2int_{}(x)", "__double2uint_{}(x)"});
    addRounded(to, "Ld", {"__double2ll_{}(x)", "__double2ull_{}(x)"});
    addRounded(to, "fi", {"__int2float_{}(x)", "__uint2float_{}(x)"});
    addRounded(to, "fL", {"__ll2float_{}(x)", "__ull2float_{}(x)"});
    addRounded(to, "dL", {"__ll2double_{}(x)", "__ull2double_{}(x)"});
    addRounded(to, "fd", {"__double2float_{}(x)"});
    addRounded(to, "hf", {"__float2half_{}(x)"});
    addRounded(to, "bf", {"__float2bfloat16_{}(x)"});
    addRounded(to, "ih", {"__half2int_{}(x)", "__half2short_{}(x)"});
    addRounded(to, "hi", {"__int2half_{}(x >> 14)"});
}

/// Each side may be off by the documented error, so they may differ by twice that.
void addApproximations(Operations& to) {
    add(to, "fff",
        {"sinf(x)", "cosf(x)", "tanf(x)", "expf(x)", "exp2f(x)", "logf(x)", "log2f(x)", "powf(x, y)",
         "tanhf(x)", "atan2f(x, y)", "asinf(x)", "erff(x)", "cbrtf(x)", "rsqrtf(x)", "hypotf(x, y)",
         "log1pf(x)", "expm1f(x)", "__fdividef(bounded(x), bounded(y))"},
        "fabs(r) * 0x1p-20 + 0x1p-147");
    add(to, "ddd",
        {"sin(x)", "cos(x)", "exp(x)", "log(x)", "pow(x, y)", "tanh(x)", "atan(x)", "rsqrt(x)", "erf(x)",
         "cbrt(x)"},
        "fabs(r) * 0x1p-50 + 0x1p-1072");
    add(to, "ff",
        {"__sinf(fmodf(bounded(x), 3.14f))", "__cosf(fmodf(bounded(x), 3.14f))", "__logf(x)",
         "__expf(fmodf(bounded(x), 4))"},
        "fabs(r) * 0x1p-19 + 0x1p-20");
    add(to, "hhh", {"hexp(x)", "hsqrt(x)", "x / y"}, "fabs(r) * 0x1p-10 + 0x1p-24");
}

void addMemoryAndCalls(Operations& to) {
    add(to, "uuuu",
        {"in[x % 1024]",
         "((const unsigned char*)in)[x % 8192]",
         "((const short*)in)[x % 4096]",
         "__ldg((const uint4*)in + x % 512).z",
         "kTable[x % 8]",
         "own[x % 5] += y",
         "mixed(x, {y, (short)z, 1.5}).a",
         "depth(DEPTH(x), y)",
         "(x & 1 ? twice : inverted)(y)",
         "chosen(x % 7, y, z)",
         "atomicExch(mine, x)",
         "atomicCAS(mine, x & 1 ? *mine : y, z)",
         "atomicInc(mine, x % 9)",
         "atomicDec(mine, x % 9)",
         "atomicSub(mine, x)",
         "atomicMin((int*)mine, (int)x)",
         "atomicAdd(&nearMine, x)",
         "atomicMax(&nearMine, x)",
         "(atomicAdd(totals + x % 4, y), x)",
         "(atomicMax(totals + 4 + x % 4, y), x)",
         "(atomicXor(totals + 8 + x % 4, y), x)",
         "(atomicOr(totals + 12, x & y & z), x)"});
    add(to, "fff",
        {"(*(float*)mine = x, atomicAdd((float*)mine, y), taken((float*)mine))",
         "(*(float*)&nearMine = x, atomicAdd((float*)&nearMine, y), taken((float*)&nearMine))"});
    add(to, "ddd", {"(*(double*)mine = x, atomicAdd((double*)mine, y), taken((double*)mine))"});
    add(to, "hhh", {"(*(__half*)mine = x, atomicAdd((__half*)mine, y), taken((__half*)mine))"});
}

void addCollectives(Operations& to) {
    const std::size_t first = to.size();
    add(to, "uuu",
        {"__shfl_sync(~0u, x, y)", "__shfl_sync(~0u, x, y, 8)", "__shfl_up_sync(~0u, x, 3, 16)",
         "__shfl_down_sync(~0u, x, y & 7)", "__shfl_xor_sync(~0u, x, 21, 4)", "__ballot_sync(~0u, x & 1)",
         "__any_sync(~0u, x % 32 == 1) + 2 * __all_sync(~0u, y % 32)", "__uni_sync(~0u, x % 64)",
         "__match_any_sync(~0u, x & 3)", "allEqual(x % 64 == 0)", "__reduce_add_sync(~0u, x)",
         "__reduce_min_sync(~0u, (int)x)", "__reduce_max_sync(~0u, x)", "__reduce_xor_sync(~0u, x)",
         "amongPeers(x, y)", "__syncthreads_count(x & 1)",
         "__syncthreads_or(x % 64 == 1) + 2 * __syncthreads_and(y % 64)", "exchanged(x, y)"});
    add(to, "dd", {"__shfl_xor_sync(~0u, x, 9)"});
    add(to, "ul", {"__match_any_sync(~0u, x & 0x100000001)"});
    for (std::size_t i = first; i < to.size(); ++i)
        to[i].collective = true;
}

} // namespace

const std::vector<RandomOperation>& randomOperations() {
    static const Operations all = [] {
        Operations operations;
        for (const auto addSome :
             {addIntegers, addReals, addConversions, addApproximations, addMemoryAndCalls, addCollectives})
            addSome(operations);
        return operations;
    }();
    return all;
}

} // namespace wa
