#include "gpu/analysis/trace.h"
#include "gpu/launch/error.h"
#include "gpu/sim/run.h"
#include "tests/engine/scenario.h"

#include <QTest>
#include <fmt/core.h>

#include <random>
#include <set>

using namespace wa;
using namespace wa::test;

namespace {

std::string everythingIn(const Prediction& prediction) {
    std::string text =
        fmt::format("{} {} {}", prediction.complete, prediction.blocksRun.size(), prediction.output);
    for (const Access& a : prediction.accesses)
        text += fmt::format("{} {} {} {} {} {} {}\n", a.line, a.counts.requests, a.counts.cost,
                            a.counts.lanes, a.worstWarp.block, a.worstWarp.warp, a.worstCost);
    for (const Finding& finding : prediction.findings)
        text += fmt::format("{} {} {}\n", finding.count, finding.message, finding.elements.size());
    for (const LineBranches& line : prediction.branches)
        text += fmt::format("{} {} {}\n", line.line, line.executed, line.divergent);
    for (std::uint64_t element = 0; element < 300000; element += 997)
        text += fmt::format("{}:{} ", prediction.footprint->at(0, element).thread.block,
                            prediction.footprint->at(0, element).count);
    return text;
}

const char* const kCopy = R"(__global__ void k(const int* in, int* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int j = i; j < n; j += gridDim.x * blockDim.x)
        out[j] = in[j / 2];
})";

} // namespace

class PredictionTest : public QObject {
    Q_OBJECT

private slots:
    void isTheSameOnAnyNumberOfCores_data() {
        QTest::addColumn<QString>("body");
        QTest::newRow("clean")
            << "if (i % 3) b[i] = a[i * 7 % 250000]; if (i % 50000 == 0) printf(\"%d \", i);";
        QTest::newRow("overrun") << "b[i] = a[i * 2];";
        QTest::newRow("late shared race") << "__shared__ volatile int s[256]; s[t] = t; if (blockIdx.x < "
                                             "300) __syncthreads(); b[i] = s[t ^ 1];";
        if (kCoresMayRace)
            QTest::newRow("late global race") << "b[i % 200000] = a[i];";
        QTest::newRow("late endless loop")
            << "for (int j = 0; j < 2; j += blockIdx.x % 400 != 399) ((volatile int*)b)[i] = a[i];";
    }
    void isTheSameOnAnyNumberOfCores() {
        QFETCH(QString, body);
        const Job job = jobOf(inputOf(
            "__global__ void k(const int* a, int* b) { int t = threadIdx.x, i = blockIdx.x * 256 + t;\n" +
                body.toStdString() + "}",
            "grid=1024 block=256 a[]=300000 b[]=262144"));
        const std::string alone = everythingIn(predict(job, {.footprint = true, .cores = 1}));
        for (const unsigned cores : {2U, 3U, 7U})
            QCOMPARE(everythingIn(predict(job, {.footprint = true, .cores = cores})).c_str(), alone.c_str());
    }

    /// Threads read and write where a table says, in three phases with barriers between.
    void findsTheRacesThatBruteForceFinds() {
        const char* code = R"(__global__ void k(const int* plan, volatile int* a) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            for (int step = 0; step < 6; ++step) {
                int at = plan[i * 6 + step];
                if (at > 0) a[at] = i; else if (at < 0) (void)(int)a[-at];
                if (step % 2) __syncthreads();
            }
        })";
        constexpr int kBlock = 40, kThreads = 3 * kBlock, kSteps = 6;
        std::mt19937 random(7);
        int clean = 0;
        for (int round = 0; round < 300; ++round) {
            std::vector<int> plan(std::size_t{kThreads} * kSteps);
            const unsigned spread = 2 + random() % 60, rarity = 2U << random() % 8;
            for (int& at : plan)
                at = random() % rarity != 0
                         ? 0
                         : static_cast<int>(1 + random() % spread) * (random() % 3 == 0 ? 1 : -1);
            std::set<int> conflicts, races;
            for (int x = 0; x < kThreads * kSteps; ++x) {
                for (int y = 0; plan[x] > 0 && y < kThreads * kSteps; ++y) {
                    const bool ordered =
                        x / kSteps == y / kSteps ||
                        (x / kSteps / kBlock == y / kSteps / kBlock && x % kSteps / 2 != y % kSteps / 2);
                    if (!ordered && std::abs(plan[y]) == plan[x])
                        (plan[y] > 0 ? conflicts : races).insert(plan[x]);
                }
            }
            Input input = inputOf(code, "grid=3 block=40 plan[]=720:@plan");
            input.files["plan"].assign(reinterpret_cast<const char*>(plan.data()), plan.size() * sizeof(int));
            std::map<FindingKind, std::uint64_t> found;
            for (const Finding& finding : predict(jobOf(input)).findings)
                found[finding.kind] += finding.count;
            QCOMPARE(found[FindingKind::WriteConflict], conflicts.size());
            QCOMPARE(found[FindingKind::GlobalRace], races.size());
            clean += conflicts.empty() && races.empty() ? 1 : 0;
        }
        QVERIFY(clean > 20 && clean < 280);
    }

    void keepsCheckingWhenEpochsRunOut() {
        const char* code = R"(__global__ void k(int* a, int n) {
            for (int j = 0; j < 70000; ++j) { a[blockIdx.x * 2 + (threadIdx.x ^ (j & 1))] += 1; __syncthreads(); }
            if (blockIdx.x == 2 && threadIdx.x == 0) a[n] = 0;
        })";
        for (const auto& [settings, expected] :
             {std::pair("n=4", ""), {"n=0", "write-conflict:a:1 global-race:a:1"}}) {
            const Job job = jobOf(inputOf(code, std::string("grid=3 block=2 ") + settings));
            const Prediction prediction = predict(job, {.cores = 1});
            QCOMPARE(prediction.has(FindingKind::GlobalRace), *expected != 0);
            QCOMPARE(prediction.blocksCommunicate, *expected != 0);
        }
    }

    void meetsAgainAfterAnInnerLoop() {
        const char* code = R"(__global__ void k(int* a, int n) {
            for (int r = 0; r < n; ++r) {
                for (int c = threadIdx.x; c < 40; c += 32)
                    if (c < 3 || a[c] == 0) a[64 + c] = r;
                a[128 + threadIdx.x] = r;
            }
        })";
        QCOMPARE(predict(jobOf(inputOf(code, "n=3", Build::Written))).accesses.back().counts,
                 (Counts{3, 12, 12, 96}));
    }

    void meetsAgainAfterAnEarlyReturn() {
        const char* code = R"(__global__ void k(int* a, int* b) {
            int t = threadIdx.x;
            if (t & 1) { if (a[t] > 29) { b[32] = 1; return; } a[t] = 0; }
            b[t] = t;
        })";
        for (const Build build : {Build::Compiled, Build::Written}) {
            const Prediction prediction = predict(jobOf(inputOf(code, "a[]=32:i", build)));
            QCOMPARE(prediction.accesses.back().line, 4);
            QCOMPARE(prediction.accesses.back().counts, (Counts{1, 4, 4, 31}));
            QCOMPARE(prediction.branches.front().line, 3);
            QCOMPARE(prediction.branches.front().divergent, 2U);
        }
    }

    /// The figures are those of Nsight Compute on an H200.
    void countsAtomicsAsTheHardwareDoes_data() {
        QTest::addColumn<QString>("statement");
        QTest::addColumn<int>("cost");
        QTest::newRow("one integer for the warp") << "atomicAdd(a, t);" << 1;
        QTest::newRow("one float for the warp") << "atomicAdd((float*)a, t);" << 32;
        QTest::newRow("four lanes on each word") << "atomicAdd(a + t / 4, t);" << 4;
        QTest::newRow("shared, four lanes on each word") << "atomicAdd(s + t / 4, t);" << 4;
        QTest::newRow("shared, counting") << "atomicAdd(s + t / 4, 1);" << 1;
        QTest::newRow("shared, swapping") << "atomicCAS(s + t / 4, 0, t);" << 8;
    }
    void countsAtomicsAsTheHardwareDoes() {
        QFETCH(QString, statement);
        QFETCH(int, cost);
        const std::string code = "__global__ void k(int* a) { __shared__ int s[32]; int t = threadIdx.x; "
                                 "s[t] = 0; __syncthreads();" +
                                 statement.toStdString() + "__syncthreads(); a[32 + t] = s[t]; }";
        const Prediction prediction = predict(jobOf(inputOf(code, "")));
        QCOMPARE(int(prediction.total(Space::Global, AccessKind::Atomic).cost +
                     prediction.total(Space::Shared, AccessKind::Atomic).cost),
                 cost);
        QVERIFY(prediction.findings.empty());
    }

    /// Powers of two take a shorter way, unless a lane is negative or has another divisor.
    void dividesAsTheHostDoes() {
        const char* code = R"(__global__ void k(const int* in, int* out) {
            int a = in[threadIdx.x * 2], b = in[threadIdx.x * 2 + 1];
            out += threadIdx.x * 4;
            out[0] = a / b; out[1] = a % b; out[2] = (unsigned)a / b; out[3] = (unsigned)a % b;
        })";
        std::mt19937 random(5);
        for (int round = 0; round < 100; ++round) {
            std::array<int, std::size_t{2} * kWarpSize> in{};
            std::string expected;
            for (std::size_t at = 0; at < in.size(); at += 2) {
                const int a = in[at] =
                    static_cast<int>(random() >> (random() % 90 == 0 ? 0 : 1 + random() % 31));
                const int b = in[at + 1] = random() % 90 != 0
                                               ? 1 << random() % 31
                                               : std::array{3, -4, INT32_MIN, INT32_MAX}[random() % 4];
                expected += fmt::format("{} {} {} {} ", a / b, a % b, int(unsigned(a) / unsigned(b)),
                                        int(unsigned(a) % unsigned(b)));
            }
            Input input = inputOf(code, "block=32 in[]=64:@in out[]=128", Build::Written);
            input.files["in"].assign(reinterpret_cast<const char*>(in.data()), sizeof in);
            const Job job = jobOf(input);
            QCOMPARE((valuesOf(job, predict(job), "out") + ' ').c_str(), expected.c_str());
        }
    }

    void recordsWhoTouchedWhat() {
        const Job job = jobOf(inputOf(kCopy, "grid=2 block=40 n=100"));
        const Prediction prediction = predict(job, {.footprint = true});
        const Touch touch = prediction.footprint->at(bufferNamed(job, "in"), 45);
        QCOMPARE(touch.count, 2U);
        QCOMPARE(touch.thread, (ThreadId{0, 10}));
        QCOMPARE(touch.pass, 1U);
        QVERIFY(touch.read && !touch.written);
        QCOMPARE(prediction.footprint->at(bufferNamed(job, "in"), 50).count, 0U);
        QCOMPARE(prediction.footprint->activeLanes({1, 1}), 0xffU);
        QCOMPARE(prediction.touchedElements[bufferNamed(job, "out")], 100U);

        const Touchers touchers = findTouchers(job, prediction, bufferNamed(job, "in"), 45, 0, 1);
        QCOMPARE(touchers.threads, 2U);
        QCOMPARE(touchers.listed.size(), 1U);
        QCOMPARE(touchers.listed[0].thread, touch.thread);
    }

    void replaysToTheSameTotals() {
        const Job job = jobOf(inputOf(kCopy, "grid=3 block=17,3 n=500"));
        const Prediction prediction = predict(job);
        std::vector<std::uint64_t> costs(prediction.accesses.size());
        for (const BlockTrace& trace : replay(job, prediction, std::vector<std::uint64_t>{2, 0, 1}))
            for (const Step& step : trace.steps)
                costs.at(step.access) += step.cost;
        for (std::size_t access = 0; access < costs.size(); ++access)
            QCOMPARE(costs[access], prediction.accesses[access].counts.cost);
        QVERIFY(replay(job, prediction, std::vector<std::uint64_t>{0}, {.stepsPerWarp = 3})[0].truncated);
    }

    void saysWhenItIsPartial() {
        const Job job = jobOf(inputOf(kCopy, "grid=4 n=128 out[]=128"));
        const Prediction prediction = predict(job, {.footprint = true, .blocks = BlockSet(2)});
        QVERIFY(!prediction.complete && !prediction.has(FindingKind::Unwritten));
        QVERIFY(prediction.footprint->activeLanes({1, 0}) && !prediction.footprint->activeLanes({2, 0}));
    }

    void runsChosenBlocksOfAnyGrid() {
        const Job job = jobOf(
            inputOf("__global__ void k(int* a) { if (threadIdx.x < blockIdx.z % 8) a[blockIdx.z] = 1; }",
                    "grid=2147483647,65535,65535 block=32"));
        const std::uint64_t plane = std::uint64_t{2147483647} * 65535, far = 60001 * plane + 5;
        const Prediction prediction =
            predict(job, {.footprint = true, .blocks = BlockSet(2, {far, 1, UINT64_MAX, far})});
        QVERIFY(prediction.blocksRun == BlockSet(2, {far}) && !prediction.complete);
        QCOMPARE(prediction.footprint->at(0, 60001).thread, (ThreadId{far, 0}));
        QCOMPARE(prediction.footprint->activeLanes({far, 0}), 1U);
        QVERIFY(!prediction.footprint->activeLanes({far - 1, 0}));
        QCOMPARE(findTouchers(job, prediction, 0, 60001, 0, 5).threads, 1U);
    }

    void runsOnlyTheFirstOfBlocksThatCommunicate() {
        const Job job = jobOf(inputOf("__global__ void k(int* next) { if (threadIdx.x == 0) { while "
                                      "(atomicAdd(next, 0) != blockIdx.x) {} atomicAdd(next, 1); } }",
                                      "grid=100"));
        const Prediction prediction = predict(job, {.blocks = BlockSet(3, {50})});
        QVERIFY(prediction.blocksRun == BlockSet(3) && !prediction.hasErrors());
    }

    /// The footprint takes runs of lanes at once where a pattern repeats.
    void recordsRepeatedPatternsAsSingleLanes() {
        const char* code = R"(__global__ void k(const int* plan, const volatile int* a) {
            for (int pass = 0; pass < 4; ++pass)
                if (plan[threadIdx.x] >= 0) (void)(int)a[plan[threadIdx.x] + pass * 2030];
        })";
        std::mt19937 random(3);
        for (int round = 0; round < 200; ++round) {
            std::array<int, kWarpSize> plan{};
            const unsigned width = 1 + random() % 32, repeat = 1 + random() % 3, noise = 2 + random() % 40;
            std::map<std::uint64_t, Touch> expected;
            for (unsigned lane = 0; lane < kWarpSize; ++lane) {
                plan[lane] = random() % noise == 0 ? static_cast<int>(random() % 60) - 20
                                                   : static_cast<int>(lane / repeat % width);
                for (std::uint32_t pass = 0; pass < 4 && plan[lane] >= 0; ++pass)
                    ++expected.try_emplace(plan[lane] + pass * 2030, Touch{0, {0, lane}, pass})
                          .first->second.count;
            }
            Input input = inputOf(code, "block=32 plan[]=32:@plan", Build::Written);
            input.files["plan"].assign(reinterpret_cast<const char*>(plan.data()), sizeof plan);
            const Prediction prediction = predict(jobOf(input), {.footprint = true});
            for (std::uint64_t element = 0; element < 6200; element += element % 2030 < 50 ? 1 : 1980) {
                const Touch touch = prediction.footprint->at(1, element), wanted = expected[element];
                QVERIFY(touch.count == wanted.count && touch.thread == wanted.thread &&
                        touch.pass == wanted.pass);
            }
        }
    }

    /// Far apart, elements lie in thin pages. Each thread has a struct's worth of them.
    void givesTheSameFarApart_data() {
        QTest::addColumn<QString>("type");
        QTest::addColumn<QString>("body");
        QTest::newRow("bytes") << "unsigned char" << "b[at + 1] = a[at + 2] + 1; b[at + 3] += b[at + 1];";
        QTest::newRow("a zero over a fill")
            << "int" << "((volatile int*)b)[at] = 0; b[at + 1] = ((volatile int*)b)[at];";
        QTest::newRow("halves") << "short" << "b[at + 1] = a[at] * 3; b[at] -= a[at + 1];";
        QTest::newRow("vectors")
            << "int" << "b[at + 1] = 7; *(int4*)(b + at) = *(const int4*)(a + at); b[at + 2] += 1;";
        QTest::newRow("wide atomics") << "unsigned long long"
                                      << "((int*)(b + at))[1] = 1; atomicAdd(b + at + 1, a[at] << 30); "
                                         "atomicMax(b + at + 3, a[at + 1]);";
        QTest::newRow("shared counters") << "int" << "atomicAdd(b + i / 3 * stride, a[at]);";
        if (kCoresMayRace)
            QTest::newRow("race") << "int" << "b[i / 2 * stride] = a[at];";
    }
    void givesTheSameFarApart() {
        QFETCH(QString, type);
        QFETCH(QString, body);
        constexpr std::uint64_t kThreads = 1 << 14;
        const auto outcome = [&](std::uint64_t stride) {
            const std::string fill = fmt::format("{}:i/{}+i%{}", kThreads * stride, stride, stride);
            const Job job = jobOf(inputOf(
                fmt::format("__global__ void k(const {0}* a, {0}* b, size_t stride) {{ size_t i = blockIdx.x "
                            "* 64 + threadIdx.x, at = i * stride; {1} }}",
                            type.toStdString(), body.toStdString()),
                fmt::format("grid={} block=64 stride={} a[]={} b[]={}", kThreads / 64, stride, fill, fill)));
            const Prediction prediction = predict(job, {.footprint = true, .cores = 3});
            const std::uint64_t size = job.buffers[1].element.bytes;
            QByteArray seen;
            for (const Finding& finding : prediction.findings)
                if (finding.severity == Severity::Error)
                    seen += QByteArray::number(qulonglong{finding.count}) + ' ';
            for (std::uint64_t thread = 0; thread < kThreads; thread += 7) {
                QByteArray bytes(static_cast<qsizetype>(4 * size), 0);
                sim::read(*prediction.memory, 1, thread * stride * size,
                          std::as_writable_bytes(std::span(bytes)));
                const Touch touch = prediction.footprint->at(1, thread * stride + 1);
                seen += bytes + fmt::format("{} {}", touch.count, touch.thread.block).c_str();
            }
            return std::pair(seen, prediction.memory);
        };
        const auto [far, memory] = outcome(20000);
        QVERIFY(far == outcome(4).first);
        QVERIFY(far == outcome(1024).first);
        QVERIFY(sim::sameResults(*memory, *outcome(20000).second));
        QVERIFY(!sim::sameResults(*memory, *outcome(20004).second));
    }

    void findsEveryRaceAmongPackedPages() {
        constexpr std::uint64_t kThreads = 3 << 19;
        const Job job = jobOf(inputOf(
            "__global__ void k(int* a) { int i = blockIdx.x * 1024 + threadIdx.x; if (i % 3 == 0) a[i] = 1;\n"
            "else if (blockIdx.x == gridDim.x - 1) a[i] = a[threadIdx.x * 3]; }",
            "grid=1536 block=1024"));
        const Prediction prediction = predict(job, {.footprint = true, .cores = 1});
        QCOMPARE(summaryOf(job, prediction).c_str(), "global-race:a:683");
        for (std::uint64_t element = 3072; element < kThreads; element += 3 * std::uint64_t{1001})
            QCOMPARE(prediction.footprint->at(0, element).thread,
                     (ThreadId{element / 1024, std::uint32_t(element % 1024)}));
    }

    void knowsWhichAddressesDependOnOrder() {
        const Job job = jobOf(inputOf("__global__ void k(int* count, const int* in, int* out) {\nint v = "
                                      "in[threadIdx.x];\nout[atomicAdd(count, 1)] = v; }",
                                      "grid=2"));
        const Prediction prediction = predict(job);
        QVERIFY(prediction.blocksCommunicate);
        for (const Access& access : prediction.accesses)
            QCOMPARE(bool(prediction.orderDependent[access.sites[0]]), access.kind == AccessKind::Store);
    }

    void goesOnAfterTheLimitOnOutput() {
        const Job job =
            jobOf(inputOf("__global__ void k(int* a) { int i = blockIdx.x * 256 + threadIdx.x;\n"
                          "a[i % 2] = i % 3 ? printf(\"%100d %d\\n\", i, 1) : printf(\"%d\\n\", i) * 2; }",
                          "grid=256 block=256 a[]=2"));
        const Prediction prediction = predict(job, {.cores = 1});
        QCOMPARE(prediction.output.size(), std::size_t{1} << 20);
        QVERIFY(prediction.complete && !prediction.hasErrors());
        QCOMPARE(valuesOf(job, prediction, "a").c_str(), "2 2");
    }

    void cancels() {
        std::stop_source stop;
        const PredictOptions options{.stop = stop.get_token(),
                                     .progress = [&](double) { stop.request_stop(); }};
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 predict(jobOf(inputOf(kCopy, "grid=2000000 block=1024 n=0")), options));
    }

    void refusesALaunchThatWouldTakeYears() {
        const Job job = jobOf(inputOf(kCopy, "grid=2147483647,65535,65535 block=1024 n=0"));
        QVERIFY_THROWS_EXCEPTION(InputError, predict(job));
        QCOMPARE(predict(job, {.blocks = BlockSet(5)}).blocksRun.size(), 5U);
    }

    void leavesInitialContentsAlone() {
        const Job job =
            jobOf(inputOf("__global__ void k(int* a) { a[threadIdx.x] += 5; }", "block=2 a[]=2:i+1"));
        const Prediction first = predict(job);
        QCOMPARE(valuesOf(job, predict(job), "a").c_str(), "6 7");
        std::int32_t before = 0;
        sim::readInitial(*first.memory, 0, 4, std::as_writable_bytes(std::span(&before, 1)));
        QCOMPARE(before, 2);
    }
};

QTEST_GUILESS_MAIN(PredictionTest)
#include "test_prediction.moc"
