#include "gpu/ptx/debug_info.h"
#include "tests/source/support.h"

using namespace wa;
using namespace wa::test;

namespace {

/// As CuPy and nvcc give it.
std::string ptxOf(const std::string& source, std::vector<std::string> options = {}) {
    return CountingCompiler().compile({"kernel.cu", source, {}, std::move(options)}, {}).ptx;
}

const std::string kGather =
    "struct View { short* cells; long long count; };\n"
    "__global__ void gather(double** rows, View view, size_t skip, float* out, int unused) {\n"
    "    int x = threadIdx.x;\n"
    "    if (x < view.count)\n"
    "        *(float*)((char*)(out + x) + skip) = rows[1][view.cells[x]] * 2;\n"
    "}";

} // namespace

class PtxTest : public QObject {
    Q_OBJECT

private slots:
    void pointersAndTypesAreInferred() {
        Input input = code(ptxOf(kGather), "1", "4");
        input.values = {{"param_1.at8", "2"}, {"param_2", "4"}};
        input.buffers = {{"param_0", {"2x3", "i"}}, {"param_1.at0", {"2", "i + 1"}}};
        const Outcome outcome = prepare(input);
        WA_SAME(outcome.after("param_3", 4), "0 8 10 0");
        WA_SAME(outcome.kernel + ' ' + outcome.setting("param_0").type + ' ' +
                    outcome.setting("param_4").note,
                "gather double not used");
    }

    void debugInformationGivesNames() {
        Input input = code(ptxOf(kGather, {"-G"}), "1", "4");
        input.values = {{"view.count", "1"}, {"skip", "0"}, {"unused", "0"}};
        input.buffers["rows"] = {"2x3", "i"};
        WA_SAME(prepare(input).after("out", 1), "6");
    }

    void linesAreTheSourcesOrThePtxs() {
        Input input =
            code(ptxOf("__global__ void k(int* a) {\n\n  a[threadIdx.x] = 1; }", {"-lineinfo"}), "1", "32");
        WA_CONTAINS(prepare(input).sourceFile, "kernel.cu");
        QCOMPARE(prepare(input).ready().kernel->sites.at(0).line, 3);
        input.sourceLines = false;
        const int line = prepare(input).ready().kernel->sites.at(0).line;
        QVERIFY(QString::fromStdString(input.code).split('\n').at(line - 1).contains("st.global"));
    }

    void aCopiedTypeCanBeGiven() {
        Input input = code(ptxOf("extern \"C\" __global__ void copy(int* a, int* b) { *b = *a; }"), "1", "1");
        input.types = {{"param_0", "float"}, {"param_1", "float"}};
        input.buffers["param_0"].fill = "1.5";
        WA_SAME(prepare(input).after("param_1", 1), "1.5");
    }

    /// out[y * a.shape[1] + x] = a[y, x] * f, compiled by Numba.
    void numbaArraysAreBuffers() {
        Input input = code(sample("ptx/numba.ptx"), "1", "4,4");
        input.values["param_16"] = "2";
        input.buffers = {{"array_0", {"2x3", "i"}}, {"array_1", {"6"}}};
        const Outcome outcome = prepare(input);
        WA_SAME(outcome.kernel + ' ' + outcome.after("array_1", 6), "scale 0 2 4 6 8 10");
        WA_SAME(outcome.findings(), "");
    }

    /// A masked sum of two vectors, 256 elements to a block, compiled by Triton.
    void tritonSaysItsBlock() {
        Input input = code(sample("ptx/triton.ptx"), "2");
        input.values["param_3"] = "300";
        input.buffers = {{"param_0", {"300", "i"}}, {"param_1", {"300", "0.5"}}, {"param_2", {"300"}}};
        const Outcome outcome = prepare(input);
        WA_SAME(outcome.dimensions() + ' ' + outcome.after("param_2", 2), "(2, 1, 1) (128, 1, 1) 0.5 1.5");
        QCOMPARE(outcome.total(AccessKind::Store).lanes, 300U);
    }

    void damageIsAnError() {
        WA_CONTAINS(prepare(code(".version 8.0\n.target sm_80\n", "1", "1")).errors(), "no kernel");
        WA_CONTAINS(prepare(code(".version 8.0\n.target sm_80\n.entry k( {", "1", "1")).errors(), "3:0");
        std::string damaged = ptxOf(kGather, {"-G"});
        damaged.insert(damaged.find('{', damaged.rfind(".debug_info")) + 1,
                       "\n.b8 1,1,1,1,1,1,1,1,1,1,1,127\n");
        WA_CONTAINS(prepare(code(damaged, "1", "1")).errors(), "debug information");
    }

    void typesThatContainThemselvesEnd() {
        using Kind = ptx::DebugType::Kind;
        ptx::DebugInfo info;
        info.types = {{1, {.kind = Kind::Struct, .bytes = 8, .members = {{"a", 0, 1}, {"b", 0, 1}}}},
                      {2, {.kind = Kind::Alias, .target = 2}},
                      {3, {.kind = Kind::Array, .target = 3, .lengths = {UINT64_MAX}}}};
        for (const ptx::TypeId type : {1U, 2U, 3U})
            QVERIFY(info.leaves(type).empty());
    }
};

WA_SUITE(PtxTest)
#include "ptx_test.moc"
