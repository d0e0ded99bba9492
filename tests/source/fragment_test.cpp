#include "tests/source/support.h"

using namespace wa;
using namespace wa::test;

class FragmentTest : public QObject {
    Q_OBJECT

private slots:
    void namesAreSortedByTheirUse() {
        Input input = code("t = threadIdx.x;\n"
                           "double* line = grid + t * cols;\n"
                           "sum = weights[t][1] + *bias + table[keys[t]];\n"
                           "p = out + t;\n"
                           "p[0] = sum * 0.5f + line[0];\n"
                           "atomicAdd(count, 1);",
                           "1", "2");
        input.values["cols"] = "4";
        input.buffers = {{"weights", {"2x3", "i"}}, {"bias", {"1", "10"}}, {"grid", {"8", "i"}}};
        const Outcome outcome = prepare(input);
        WA_SAME(outcome.after("out", 2), "5.5 11");
        WA_SAME(outcome.after("count", 1), "2");
        WA_SAME(outcome.setting("keys").type + ' ' + outcome.setting("grid").type, "int double");
        QVERIFY(outcome.setting("cols").typeEditable && !outcome.setting("cols").buffer);
        WA_CONTAINS(outcome.setting("t").note, "local");
    }

    void typesCanBeGiven() {
        Input input = code("Real twice = 2 * scale;\nout[0] = twice;", "1", "1");
        input.values["scale"] = "3 / 4.0";
        WA_CONTAINS(prepare(input).errors(), "--type Real=TYPE");
        input.types = {{"Real", "double"}, {"scale", "float"}, {"out", "unsigned short"}};
        WA_SAME(prepare(input).after("out", 1), "1");
        input.types["out"] = "flot";
        WA_CONTAINS(prepare(input).errors(), "flot");
    }

    void aNameThatMustBeConstantBecomesOne() {
        Input input = code(
            "const int padded = SIDE + 1;\n__shared__ int tile[SIDE][padded];\ntile[0][threadIdx.x] = SIDE;",
            "1", "4");
        input.values["SIDE"] = "2 * 4";
        WA_SAME(prepare(input).shape("tile"), "8x9");
    }

    void aKernelMayHaveUndeclaredNamesToo() {
        Input input = code("#define AT(y, x) ((y) * PITCH + (x))\n"
                           "__device__ int twice(int v) { return FACTOR * v + extra[0]; }\n"
                           "__global__ void k(void) { out[AT(1, 0)] = twice(4); }",
                           "1", "1");
        input.values = {{"PITCH", "2"}, {"FACTOR", "3"}};
        input.buffers["extra"] = {"4", "1"};
        WA_SAME(prepare(input).after("out", 3), "0 0 13");
    }

    void functionsMacrosAndHostLinesMayBeMixedIn() {
        const Outcome outcome =
            prepare(code("#include <stdio.h>\n"
                         "#ifndef STEP\n#define STEP 2\n#endif\n"
                         "const int kBase = 10;\n"
                         "int at = threadIdx.x * STEP;\n"
                         "struct Pair { int a, b; };\n"
                         "__device__ int shifted(int v) { return v + kBase; }\n"
                         "#pragma unroll\n"
                         "for (int k = 0; k < STEP; ++k) out[at + k] = shifted(Pair{at, k}.b);\n"
                         "dim3 threads(2);\n"
                         "fill<<<1, threads>>>(out);\n"
                         "cudaDeviceSynchronize();"));
        WA_SAME(outcome.after("out", 5), "10 11 10 11 0");
        QCOMPARE(outcome.ready().kernel->sites.at(0).line, 10);
    }

    void aLaunchAloneIsDrawn() {
        const Outcome invalid = prepare(code("dim3 g(2, 2, 2);\ndim3 b(16, 16, 16);\nstep<<< g, b >>>();"));
        WA_SAME(invalid.dimensions(), "(2, 2, 2) (16, 16, 16)");
        WA_SAME(invalid.findings(), "invalid-launch");
        Input input = code("dim3 threads(4, 4);\ndim3 blocks;\nblocks.x = (cols + threads.x - 1) / "
                           "threads.x;\nblocks.y = 3");
        WA_CONTAINS(prepare(input).errors(), "cols needs a value");
        input.values["cols"] = "17";
        WA_SAME(prepare(input).dimensions(), "(5, 3, 1) (4, 4, 1)");
    }

    void declarationsWithNoValueAreInputs() {
        Input input = code("int** table;\nint n;\nshort* out = ...;\nout[0] = table[1][n];", "1", "1");
        input.values["n"] = "2";
        input.buffers["table"] = {"2x3", "i"};
        WA_SAME(prepare(input).after("out", 1), "5");
    }

    void aBareAccessIsPerformed() {
        Input input = code("*(a + y * width + threadIdx.x)", "1", "32");
        input.values = {{"y", "1"}, {"width", "4"}};
        QCOMPARE(prepare(input).total(AccessKind::Load).cost, 5U);
    }

    void aValueMayDifferByThread() {
        Input input = code("out[i] = i;", "2", "2");
        input.values["i"] = "blockIdx.x * blockDim.x + threadIdx.x";
        WA_SAME(prepare(input).after("out", 4), "0 1 2 3");
    }

    void libraryFunctionsDoNotHideNames() {
        Input input = code("out[threadIdx.x] = y0 + y1;", "1", "1");
        input.values = {{"y0", "2"}, {"y1", "3"}};
        WA_SAME(prepare(input).after("out", 1), "5");
    }

    void threadsThatReturnEarlyDidNothing() {
        const Outcome outcome = prepare(code("int x = threadIdx.x;\nif (x >= 5) return;", "1", "32"));
        QCOMPARE(predict(outcome.ready(), {.footprint = true}).footprint->activeLanes({}),
                 std::optional<LaneMask>(0x1f));
    }

    void ellipsesStandForWhatIsLeftOut_data() {
        QTest::addColumn<QString>("text");
        QTest::newRow("code") << "...\nout[threadIdx.x] = 7;\n.....";
        QTest::newRow("one character") << "\xe2\x80\xa6\nout[threadIdx.x] = 7 + \xe2\x80\xa6;";
        QTest::newRow("a factor") << "out[threadIdx.x] = 7 * ...;";
        QTest::newRow("a condition") << "if (...) out[threadIdx.x] = 7; else ...";
        QTest::newRow("a loop") << "for (...) { out[threadIdx.x] += 7; }";
        QTest::newRow("an index") << "int i = ...;\nout[i] = 7;";
        QTest::newRow("no semicolon") << "float v = ...\nout[threadIdx.x] = 7 + v;";
        QTest::newRow("parameters")
            << "...\n__global__ void k(float* out, ...) {\n...\nout[threadIdx.x] = 7;\n}\n...";
        QTest::newRow("a real pack") << "template <class... T> __device__ int sum(T... v) { return (v + "
                                        "...); }\nout[threadIdx.x] = sum(3, 4);";
    }
    void ellipsesStandForWhatIsLeftOut() {
        QFETCH(QString, text);
        WA_SAME(prepare(code(text.toStdString(), "1", "2")).after("out", 3), "7 7 0");
    }

    void nearMissesGetAFix_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("mended");
        QTest::newRow("barrier") << "a[0] = 1; __syncthread();" << "a[0] = 1; __syncthreads();";
        QTest::newRow("underscores") << "syncThreads();" << "__syncthreads();";
        QTest::newRow("built-in") << "a[blockId.x] = 1;" << "a[blockIdx.x] = 1;";
        QTest::newRow("atomic") << "atomicadd(&a[0], 1);" << "atomicAdd(&a[0], 1);";
        QTest::newRow("type") << "flaot v = a[0];" << "float v = a[0];";
        QTest::newRow("qualifier") << "_shared_ float v[2];" << "__shared__ float v[2];";
        QTest::newRow("kernel") << "_global_ void k(int* a) { *a = 1; }"
                                << "__global__ void k(int* a) { *a = 1; }";
    }
    void nearMissesGetAFix() {
        QFETCH(QString, text);
        QFETCH(QString, mended);
        const Outcome outcome = prepare(code(text.toStdString(), "1", "1"), Missing::Guess);
        WA_CONTAINS(outcome.errors(), "Did you mean");
        const Diagnostic& error = outcome.diagnostics[0];
        QVERIFY(error.fix);
        QCOMPARE(text.replace(error.column - 1, error.length, QString::fromStdString(error.fix->text)),
                 mended);
    }

    void aMissingSemicolonIsShownWhereItBelongs() {
        const Outcome outcome = prepare(code("int i = threadIdx.x\n\nout[i] = 1;", "1", "1"));
        WA_CONTAINS(outcome.errors(), "1:19 expected");
        WA_SAME(outcome.diagnostics[0].fix.value_or(Diagnostic::Replacement{}).text, "x;");
    }

    void buffersTakeTheTypesThatTheCodeNeeds() {
        const Outcome outcome = prepare(code("half2 v = in[0];\nout[0] = __hadd2(v, v);", "1", "1"));
        WA_SAME(outcome.buffer("in").element.name + outcome.buffer("out").element.name, "__half2__half2");
        WA_CONTAINS(prepare(code("pixels[0].red = 1;", "1", "1")).errors(),
                    "pixels is not declared, and float has no such member");
    }

    void aValueMayLookLikeABuiltIn() {
        Input input = code("out[0] = blockId;", "1", "1");
        input.values["blockId"] = "3";
        WA_SAME(prepare(input).after("out", 1), "3");
    }

    void faultsKeepTheUsersLines() {
        WA_CONTAINS(prepare(code("int i = 0;\n\nout[i] = blend(i);", "1", "1")).errors(),
                    "3:10 The function blend is not defined");
        WA_CONTAINS(prepare(code("if (1) {\n  out[0] = 1;\n", "1", "1")).errors(),
                    "1:8 This { is never closed");
        WA_CONTAINS(prepare(code("out[0] = 1;\n}", "1", "1")).errors(), "2:1 This } closes nothing");
        WA_CONTAINS(prepare(code("void k(int* a) { a[threadIdx.x] = 1; }", "1", "1")).errors(),
                    "no __global__ function");
        Input flat = code("m[1][2] = 0;", "1", "1");
        flat.buffers["m"].shape = "64";
        WA_CONTAINS(prepare(flat).errors(), "m takes 2 subscripts");
    }
};

WA_SUITE(FragmentTest)
#include "fragment_test.moc"
