#include "gpu/ptx/module.h"
#include "tests/source/support.h"

using namespace wa;
using namespace wa::test;

class KernelTest : public QObject {
    Q_OBJECT

private slots:
    void anExpressionIsOneLoadOnLineOne() {
        for (const Build build : {Build::Compiled, Build::Written}) {
            Input input = expression("y * W + x", "2,2", "17,17");
            input.values["W"] = "34";
            input.build = build;
            const Prediction prediction = predict(prepare(input).ready());
            QCOMPARE(prediction.accesses.size(), 1U);
            QCOMPARE(prediction.accesses[0].line, 1);
            QCOMPARE(prediction.accesses[0].counts.requests, 40U);
            QCOMPARE(prediction.accesses[0].counts.cost, 235U);
        }
    }

    void anExpressionTakesTypesAndTables() {
        Input input = expression("data[tid];");
        for (const auto& [type, sectors] :
             {std::pair("float4", 16U), {"double", 8U}, {"uint8_t", 1U}, {"half", 2U}, {"int64_t", 8U}}) {
            input.types["data"] = type;
            QCOMPARE(prepare(input).total(AccessKind::Load).cost, sectors);
        }
        input = expression("order[x]");
        input.buffers["order"] = {"32", "i * 8"};
        QCOMPARE(prepare(input).total(AccessKind::Load).cost, 4U + 32U);
    }

    void anExpressionsFaultsArePlaced() {
        WA_CONTAINS(prepare(expression("y * pitch + x")).errors(), "pitch needs a value");
        WA_CONTAINS(prepare(expression("x + threadidx.x")).errors(),
                    "1:5 threadidx is not declared. Did you mean threadIdx?");
        WA_CONTAINS(prepare(expression("x * (y + 1")).errors(), "1:5 This ( is never closed.");
        WA_CONTAINS(prepare(expression("0]; data[1")).errors(), "1:2 This ] closes nothing.");
        WA_CONTAINS(prepare(expression("x, y")).errors(), "1:2 An index is one expression");
        WA_CONTAINS(prepare(expression("x * * / 2")).errors(), "1:7 expected an expression");
        WA_CONTAINS(prepare(expression("x +")).errors(), "1:3 expected an expression");
        WA_CONTAINS(prepare(expression(" ")).errors(), "Type an index expression");
    }

    void aChangedValueOrDimensionDoesNotRecompile() {
        CountingCompiler compiler;
        Preparer preparer(compiler);
        Input input = code("__global__ void k(float* a, int w) { a[threadIdx.x * w] += 1; }", "w * 2", "32");
        input.values = {{"w", "3"}, {"h", "w + 1"}};
        input.buffers["a"] = {"h x w * 32", "i % 7"};
        const Prepared first = preparer.prepare(input, Missing::Refuse);
        const int compilations = compiler.compilations;
        input.block = {"16"};
        QCOMPARE(preparer.prepare(input, Missing::Refuse).job->buffers[0].contents,
                 first.job->buffers[0].contents);
        input.values["w"] = "5";
        input.code += " // a comment";
        const Prepared second = preparer.prepare(input, Missing::Refuse);
        QCOMPARE(second.job->launch.grid.x, 10U);
        QCOMPARE(second.job->kernel, first.job->kernel);
        QCOMPARE(compiler.compilations.load(), compilations);
    }

    void aSecondCompilerTakesTheOptimisedBuild() {
        CountingCompiler first, second;
        Preparer preparer(first, &second);
        Input input = code("__global__ void k(float* a) { a[threadIdx.x] += 1; }", "1", "32");
        const Prepared prepared = preparer.prepare(input, Missing::Refuse);
        QVERIFY(first.compilations == 1 && second.compilations == 1);
        QCOMPARE(prepared.job->kernel->module->text, prepare(input).ready().kernel->module->text);

        // Its free names take an expression several rounds, and none is begun again for a new value.
        input = expression("x * stride");
        QVERIFY(preparer.prepare(input, Missing::Guess).job);
        const int begun = first.compilations + second.compilations;
        input.values["stride"] = "3";
        QCOMPARE(preparer.prepare(input, Missing::Guess).job->kernel->build, Build::Compiled);
        QCOMPARE(first.compilations + second.compilations, begun);
        QVERIFY(!preparer.prepare(expression("x +"), Missing::Guess).job);
    }

    void parametersHaveNamesAndTypes() {
        Input input =
            code("struct Matrix { int width; double* cells; bool unused; };\n"
                 "struct Body { float3 at; short kind[2]; };\n"
                 "__global__ void k(Matrix m, Body* bodies, half* h, float scale, unsigned char c, int) {\n"
                 "    m.cells[0] = m.width * scale + c + bodies[1].kind[1];\n"
                 "    h[0] = scale;\n"
                 "}",
                 "1", "1");
        input.values = {{"m.width", "3"}, {"scale", "0.5"}, {"c", "200"}};
        input.buffers["bodies"] = {"2", "i + 1"};
        const Outcome outcome = prepare(input);
        WA_SAME(outcome.after("m.cells", 1), "203.5");
        WA_SAME(outcome.after("h", 1), "0.5");
        WA_SAME(outcome.after("bodies", 1), "{at.x: 1, at.y: 1, at.z: 1, kind[0]: 1, kind[1]: 1}");
        WA_SAME(outcome.setting("m.unused").note, "not used");
    }

    void arraysOfArraysAndOfPointers() {
        Input input = code("__global__ void k(int** rows, int (*fixed)[4], int*** cube, int* out) {\n"
                           "    out[0] = rows[2][1]; out[1] = fixed[1][2]; out[2] = cube[1][2][3];\n"
                           "}",
                           "1", "1");
        WA_CONTAINS(prepare(input).errors(), "--buffer rows=ROWSxCOLUMNS");
        input.buffers = {{"rows", {"3x5", "i"}}, {"fixed", {"8", "i"}}, {"cube", {"2x3x4", "i"}}};
        const Outcome outcome = prepare(input);
        WA_SAME(outcome.after("out", 3), "11 6 23");
        WA_SAME(outcome.shape("fixed"), "2x4");
        WA_SAME(outcome.shape("rows.rows"), "3");
        QCOMPARE(outcome.total(AccessKind::Load).requests, 6U);
    }

    void variablesHaveTheirNamesAndShapes() {
        Input input = code("namespace filter { __constant__ float taps[2][3]; }\n"
                           "__constant__ int radius;\n"
                           "__device__ int hits = 5;\n"
                           "const float kHalf = 0.5f;\n"
                           "__device__ float stage(float v) { __shared__ double tile[3]; tile[threadIdx.x] = "
                           "v; return tile[0]; }\n"
                           "__global__ void k(float* out) {\n"
                           "    __shared__ float2 cells[4][5]; extern __shared__ short spare[];\n"
                           "    cells[radius][threadIdx.x].x = spare[0] = ++hits;\n"
                           "    out[0] = stage(filter::taps[1][radius]) * kHalf + cells[1][0].x;\n"
                           "}",
                           "1", "1");
        WA_CONTAINS(prepare(input).errors(), "radius needs a value");
        input.values["radius"] = "1";
        WA_CONTAINS(prepare(input).errors(), "--shared BYTES");
        input.sharedBytes = "blockDim.x * 64";
        input.buffers["taps"].fill = "i";
        for (const Build build : {Build::Compiled, Build::Written}) {
            input.build = build;
            const Outcome outcome = prepare(input);
            WA_SAME(outcome.after("out", 1), "8");
            WA_SAME(outcome.buffer("cells").element.name + outcome.shape("cells"), "float24x5");
            WA_SAME(outcome.buffer("tile").element.name + outcome.shape("tile"), "double3");
            WA_SAME(outcome.shape("spare") + ' ' + outcome.shape("taps"), "32 2x3");
            QCOMPARE(outcome.total(AccessKind::Load).requests, 1U);
        }
    }

    void tablesOfFunctionsAreKept() {
        WA_SAME(prepare(code("__device__ int up(int v) { return v + 1; }\n__device__ int down(int v) { "
                             "return v - 1; }\n"
                             "__device__ int (*steps[2])(int) = {up, down};\n__global__ void k(int* a) { "
                             "a[threadIdx.x] = steps[threadIdx.x](5); }",
                             "1", "2"))
                    .after("a", 2),
                "6 4");
    }

    void theDefaultBuildShowsSomething() {
        const Outcome kept = prepare(code("__global__ void k(int* a) { a[threadIdx.x] = 1; }", "1", "32"));
        QCOMPARE(kept.ready().kernel->build, Build::Compiled);
        QCOMPARE(kept.ready().written->build, Build::Written);
        const Outcome removed =
            prepare(code("__global__ void k(int* a) { int v = a[threadIdx.x]; }", "1", "32"));
        QCOMPARE(removed.ready().kernel->build, Build::Written);
        QVERIFY(!removed.ready().written);
        QCOMPARE(prepare(code("a[threadIdx.x] = 1;", "1", "32")).ready().kernel->build, Build::Written);
    }

    void integerVariablesAreListed() {
        const Outcome outcome =
            prepare(code("__global__ void k(float* a) { int row = threadIdx.y; float v = row;\n"
                         "for (long j = 0; j < 2; ++j) a[j] = v; }",
                         "1", "1"));
        QCOMPARE(outcome.variables.size(), 2U);
        WA_SAME(outcome.variables[0].name + ' ' + outcome.variables[1].name, "row j");
        QCOMPARE(outcome.variables[1].scalar, Scalar::S64);
        QVERIFY(outcome.variables[1].registers.at(0).starts_with("%rd"));
    }

    void errorsAreUnderlinedInCharacters() {
        const Outcome outcome =
            prepare(code("__global__ void k(int* a) {\n"
                         "\t__shared__ int s[2]; /* \xc3\xa9 */ printf(\"\xc3\xa9\"); a[0] = s.size;\n}",
                         "1", "1"));
        QCOMPARE(outcome.diagnostics.at(0).line, 2);
        QCOMPARE(outcome.diagnostics[0].column, 51);
        QCOMPARE(outcome.diagnostics[0].length, 1);
        QVERIFY(outcome.launch && !outcome.job);
        WA_CONTAINS(prepare(code("__global__ void k(int* a) {\n  a[0] = 1;\n", "1", "1")).errors(),
                    "2:11 expected a \"}\"");
    }

    void kernelsAreChosenByName() {
        Input input = code("namespace n { static __global__ void one(int* a) { *a = 1; } }\n"
                           "__global__ void broken(int* a) { a = = 2; }\n"
                           "template <class T, int N = 3> __global__ void many(T* a) { *a = N; }\n"
                           "__global__ void broken(float* a) { *a = 4; }",
                           "1", "1");
        WA_SAME(prepare(input).after("a", 1), "1");
        QCOMPARE(prepare(input).kernels, (std::vector<std::string>{"n::one", "broken", "many", "broken@4"}));
        for (const auto& [name, result] :
             {std::pair("one", "1"), {"many<double, 7>", "7"}, {"many<short>", "3"}, {"broken@4", "4"}}) {
            input.kernel = name;
            WA_SAME(prepare(input).after("a", 1), result);
        }
        input.kernel = "many";
        WA_CONTAINS(prepare(input).errors(), "The template argument T of many is needed");
        input.kernel = "none";
        WA_CONTAINS(prepare(input).errors(), "There is no kernel named none");
        WA_SAME(prepare(input, Missing::Guess).kernel, "n::one");
    }

    void aMacroMayDefineTheKernel() {
        Input input = code("#define SETTER(name, v) __global__ void name(int* a) { *a = v; }\nSETTER(two, "
                           "2)\nSETTER(three, 3)\n",
                           "1", "1");
        input.kernel = "three";
        WA_SAME(prepare(input).after("a", 1), "3");
        input.code += "__global__ void plain() {}";
        WA_SAME(prepare(input).after("a", 1), "3");
        QCOMPARE(prepare(input).kernels, (std::vector<std::string>{"plain", "two", "three"}));
    }

    void anInvalidLaunchStillGivesAJob() {
        WA_SAME(prepare(expression("x", "1", "64,64")).findings(), "invalid-launch");
        WA_SAME(prepare(expression("y * W + x", "0", "32"), Missing::Guess).findings(), "invalid-launch");
    }

    void guessesGiveNoErrors_data() {
        QTest::addColumn<QString>("text");
        QTest::newRow("loose names") << "out[idx] = in[idx] * alpha;";
        QTest::newRow("rows and columns")
            << "if (row < height && col < width) out[row * width + col] = in[col][row];";
        QTest::newRow("a stride")
            << "for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) a[i] = i;";
        QTest::newRow("a fixed tile")
            << "__shared__ float t[32][33]; t[threadIdx.y][threadIdx.x] = 1; __syncthreads();"
               "out[threadIdx.y * 32 + threadIdx.x] = t[threadIdx.x][31 - threadIdx.y];";
        QTest::newRow("dynamic shared") << "extern __shared__ int s[]; s[2 * threadIdx.x + 1] = 1;";
        QTest::newRow("a loop with no start")
            << "while (i < n) { y[i] += x[i]; i += blockDim.x * gridDim.x; }";
        QTest::newRow("a product")
            << "for (int k = 0; k < K; ++k) sum += A[row * K + k] * B[k * N + col]; C[row * N + col] = sum;";
        QTest::newRow("an unknown type") << "T** a; a[y][x] = x;";
        QTest::newRow("a row table")
            << "__global__ void k(int** a) { a[threadIdx.x][threadIdx.y] = threadIdx.x; }";
    }
    void guessesGiveNoErrors() {
        QFETCH(QString, text);
        const Outcome outcome = prepare(code(text.toStdString()), Missing::Guess);
        WA_SAME(outcome.findings(), "");
        QCOMPARE(outcome.launchOrigin, Origin::Guess);
    }

    void guessesFollowTheLaunchAndAreMarked() {
        const Outcome outcome = prepare(expression("y * W + x", "3,2", "16,8"), Missing::Guess);
        WA_SAME(outcome.setting("W").value, "48");
        QCOMPARE(outcome.setting("W").origin, Origin::Guess);
        WA_CONTAINS(outcome.assumed(), "W = 48 is a guess");
        QVERIFY(!outcome.buffer("data").sized());
    }
};

WA_SUITE(KernelTest)
#include "kernel_test.moc"
