#include "gpu/source/prepare.h"
#include "tests/record/jobs.h"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <QCoreApplication>

namespace wa {
namespace {

// EDIT marks where each iteration types another number.
const std::string kKernel = "__global__ void scale(float* a, int n) {\n"
                            "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                            "    if (i < n) a[i] *= EDIT;\n"
                            "}\n";
const std::string kFragment = "__shared__ float tile[TILE];\ntile[threadIdx.x] = in[threadIdx.x + EDIT];\n";
const std::string kGroups =
    "#include <cooperative_groups.h>\n"
    "__global__ void shift(float* a) {\n"
    "    auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());\n"
    "    a[threadIdx.x] = tile.shfl_xor(a[threadIdx.x], 1) + EDIT;\n"
    "}\n";

std::string program(int hostFunctions) {
    std::string text = "#include <iostream>\n#define THREADS 256\n" + kKernel;
    for (int function = 0; function < hostFunctions; ++function)
        text += fmt::format(
            "void report{}(int n) {{\n    for (int i = 0; i < n; ++i)\n        std::cout << i;\n}}\n",
            function);
    return text +
           "int main() {\n    int n = 1 << 20;\n    float* a;\n    cudaMalloc(&a, n * sizeof(float));\n"
           "    scale<<<(n + THREADS - 1) / THREADS, THREADS>>>(a, n);\n}\n";
}

Input inputFor(std::string text, int edit) {
    text.replace(text.find("EDIT"), 4, std::to_string(edit));
    const bool expression = text.find(';') == std::string::npos;
    return {.form = expression ? Input::Form::Expression : Input::Form::Code,
            .expression = text,
            .code = text,
            .block = {"256"}};
}

void measure(benchmark::State& state, const std::string& text, bool editsCode) {
    static int edit = 2;
    Input input = inputFor(text, edit++);
    sharedPreparer().prepare(input, Missing::Guess);
    for ([[maybe_unused]] const auto iteration : state) {
        if (editsCode)
            input = inputFor(text, edit++);
        else
            input.grid = {std::to_string(edit++)};
        if (!sharedPreparer().prepare(input, Missing::Guess).job)
            state.SkipWithError("there is no job");
    }
}

void edit(benchmark::State& state, const std::string& text) {
    measure(state, text, true);
}

void changeGrid(benchmark::State& state, const std::string& text) {
    measure(state, text, false);
}

#define WA_TIMED(function, name, text)                                                                       \
    BENCHMARK_CAPTURE(function, name, text)->UseRealTime()->Unit(benchmark::kMillisecond)
WA_TIMED(edit, expression, "y * W + x + EDIT");
WA_TIMED(edit, kernel, kKernel);
WA_TIMED(edit, fragment, kFragment);
WA_TIMED(edit, cooperative_groups, kGroups);
WA_TIMED(edit, program_200_lines, program(50));
WA_TIMED(edit, program_10000_lines, program(2500));
WA_TIMED(changeGrid, kernel, kKernel);
WA_TIMED(changeGrid, program_10000_lines, program(2500));

} // namespace
} // namespace wa

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
    wa::stopSharedWorker();
}
