#include "app/scene/scene_file.h"
#include "gpu/launch/error.h"
#include "gpu/ptx/module.h"
#include "gpu/record/comparison.h"
#include "gpu/record/identity.h"
#include "gpu/record/recording_file.h"
#include "gpu/record/timing.h"
#include "tests/record/jobs.h"
#include "tests/record/support.h"

#include <random>

using namespace wa;

namespace {

/// A scene that was saved on a real GPU.
struct Saved {
    Input input;
    Recording recording;
    Simulated simulated;

    explicit Saved(const std::string& name) : Saved(openScene("data/recordings/" + name + ".warpatlas")) {}
    explicit Saved(const Scene& scene)
        : input(scene.input), recording(*scene.recordings.at(0)), simulated(simulate(input)) {}

    GpuComparison compared() const { return compare(simulated.job, std::make_shared<Recording>(recording)); }
};

} // namespace

class RecordingTest : public QObject {
    Q_OBJECT

private slots:
    void realRecordingMatches_data() {
        QTest::addColumn<int>("accesses");
        QTest::newRow("block-17x17") << 2 * 32 * 32;
        QTest::newRow("tiled") << 4 * 64 * 64;
        QTest::newRow("out-of-bounds") << 2 * 128;
        QTest::newRow("million") << 2 * 1024 * 1024;
    }
    void realRecordingMatches() {
        QFETCH(const int, accesses);
        const Saved saved(QTest::currentDataTag());
        QVERIFY(matches(saved.recording, saved.simulated.job));
        const GpuComparison comparison = saved.compared();
        QCOMPARE(comparison.mismatches, 0U);
        QCOMPARE(comparison.accessesCompared, static_cast<std::uint64_t>(accesses));
        QCOMPARE(saved.recording.time.has_value(), !saved.simulated.prediction.has(FindingKind::OutOfBounds));
        QVERIFY(loadRecording(saveRecording(saved.recording)) == saved.recording);
    }

    void oneCorruptAccessIsOneMismatch() {
        Saved saved("tiled");
        const Recording original = saved.recording;
        std::mt19937 random(6);
        for (int trial = 0; trial < 40; ++trial) {
            saved.recording = original;
            std::vector<RecordedAccess>& accesses =
                saved.recording.detail[random() % original.detail.size()].accesses;
            const auto access = accesses.begin() + static_cast<std::ptrdiff_t>(random() % accesses.size());
            const ThreadId thread = access->thread;
            switch (trial % 4) {
            case 0: access->offset += 4; break;
            case 1: access->buffer ^= 1; break;
            case 2: accesses.erase(access); break;
            default: accesses.insert(access, RecordedAccess(*access));
            }
            const GpuComparison comparison = saved.compared();
            QCOMPARE(comparison.mismatches, 1U);
            QCOMPARE(comparison.differentThreads, std::vector{thread});
            QCOMPARE(comparison.match(thread.warp()), Match::Different);
            QCOMPARE(comparison.match(ThreadId{thread.block, thread.tid ^ 1}), Match::Same);
            WA_CONTAINS(comparison.listed.at(0).message, original.launch.describe(thread));
        }
    }

    void wrongLaneIsAMismatch() {
        Saved saved("block-17x17");
        saved.recording.detail[1].lanes[288] = 5;
        WA_CONTAINS(saved.compared().listed.at(0).message, "ran in lane 5, not 0");
    }

    void checksumCoversBlocksWithoutDetail() {
        Saved saved("million");
        WA_CONTAINS(saved.compared().summary(), "and the rest by a checksum for each 256 warps");
        ++saved.recording.checksums.back().sum;
        const GpuComparison comparison = saved.compared();
        QCOMPARE(comparison.match(ThreadId{saved.recording.launch.blocks() - 1, 0}), Match::Suspect);
        QCOMPARE(comparison.match(ThreadId{0, 0}), Match::Same);
        WA_CONTAINS(comparison.summary(), "At least 1 mismatch");
    }

    void anyChangeDropsTheRecording() {
        const Saved saved("block-17x17");
        const auto stillMatches = [&](const std::function<void(Input&)>& change) {
            Input input = saved.input;
            change(input);
            return matches(saved.recording, simulate(input).job);
        };
        QVERIFY(!stillMatches([](Input& input) { input.block[0] = "16"; }));
        QVERIFY(!stillMatches([](Input& input) { input.values["W"] = "31"; }));
        QVERIFY(!stillMatches([](Input& input) { input.buffers["in"].fill = "i + (i == 1023)"; }));
        QVERIFY(!stillMatches([](Input& input) { input.buffers["out"].shape = "1000"; }));
        QVERIFY(!stillMatches([](Input& input) { input.build = Build::Written; }));
        QVERIFY(!stillMatches([](Input& input) { input.code.replace(input.code.find("2 * v"), 1, "3"); }));
        if (sameInstructions(saved.recording, *saved.simulated.job.kernel))
            QVERIFY(stillMatches([](Input& input) { input.code.insert(0, "// A comment.\n"); }));
    }

    /// The same source, as another compiler might have made it: with every access renumbered.
    void recordingOutlivesItsNvrtc() {
        Saved saved("block-17x17");
        Job& job = saved.simulated.job;
        std::string ptx = "// Another NVRTC\n" + job.kernel->module->text;
        ptx.insert(ptx.find("ld.param"), "membar.cta;\n");
        const auto& files = job.kernel->module->files;
        job.kernel =
            decodeKernel(ptx::parse(ptx, files.at(job.kernel->module->functions[0].body[0].location.file)),
                         job.kernel->entry);
        saved.recording.identity.source = identify(job, saved.recording.identity.extents).source;
        QVERIFY(matches(saved.recording, job));
        const GpuComparison comparison = saved.compared();
        QCOMPARE(comparison.mismatches, 0U);
        QCOMPARE(comparison.cycles({0, 0}, SiteId{0}), saved.recording.latencies.cycles[0]);
        ++saved.recording.identity.source;
        QVERIFY(!matches(saved.recording, job));
    }

    void abridgedRecordingStillChecksEverything() {
        Saved saved("tiled");
        const Recording whole = saved.recording;
        saved.recording = loadRecording(saveRecording(abridge(whole, 24)));
        const GpuComparison comparison = saved.compared();
        QCOMPARE(comparison.mismatches, 0U);
        QCOMPARE(comparison.accessesCompared, 4U * 64 * 64);
        QCOMPARE(saved.recording.timeline.blocks.size(), 24 / whole.launch.warpsPerBlock());
        QCOMPARE(saved.recording.timeline.blocks.front(), 0U);
        for (const std::uint64_t block : saved.recording.timeline.blocks)
            QCOMPARE(*saved.recording.spanOf({block, 1}), *whole.spanOf({block, 1}));
    }

    void abridgedTimelineKeepsWholeSms() {
        Recording recording{.launch = {.grid = {100}, .block = {32}},
                            .checksums = std::vector<Checksum>(100)};
        for (std::uint32_t block = 0; block < 100; ++block) {
            recording.timeline.blocks.push_back(block);
            recording.timeline.warps.push_back({.sm = 9 - block % 10});
        }
        const Recording small = abridge(recording, 25);
        for (std::uint32_t block = 0; block < 100; ++block)
            QCOMPARE(small.spanOf({block, 0}) != nullptr, block % 10 < 2);
        QCOMPARE(abridge(recording, 3).timeline.blocks, std::vector<std::uint64_t>({0, 10, 20}));
    }

    void bankConflictsShowInMeasuredCycles() {
        const Saved saved("tiled");
        const Prediction& prediction = saved.simulated.prediction;
        const auto conflicted = std::ranges::find_if(prediction.accesses, [](const Access& access) {
            return access.space == Space::Shared && access.kind == AccessKind::Load;
        });
        QVERIFY(saved.compared().cycles({0, 0}, conflicted->sites).value_or(0) > conflicted->worstCost);
    }

    void damagedRecordingIsRefused() {
        const std::string bytes = saveRecording(Saved("out-of-bounds").recording);
        for (std::size_t size = 0; size < bytes.size(); size += 97)
            QVERIFY_THROWS_EXCEPTION(InputError, loadRecording(bytes.substr(0, size)));
        std::string newer = bytes;
        newer[newer.find("recording") + sizeof "recording" - 1] = 2;
        WA_CONTAINS(failureOf([&] { loadRecording(newer); }), "from a newer Warp Atlas");
        for (const char nesting : {'\x81', '\x7f', '\x5f', '\xc6'})
            WA_CONTAINS(failureOf([&] {
                            loadRecording(std::string("\0\0\x10\0", 4) + std::string(1 << 20, nesting));
                        }),
                        "damaged");
    }

    void timingIsPutInProportion() {
        Saved saved("block-17x17");
        const TimingReport tiny = *reportTiming(saved.recording, saved.simulated.prediction);
        QVERIFY(tiny.tooShort && tiny.growth >= 256);
        WA_CONTAINS(tiny.sentences.front(), "warm caches");
        saved.recording.time = KernelTime{100, 99, 104, 41, true};
        const TimingReport longer = *reportTiming(saved.recording, saved.simulated.prediction);
        QVERIFY(!longer.tooShort);
        WA_CONTAINS(longer.sentences.front(),
                    "100 µs with cold caches: the median of 41 launches, spread from 99.0 µs to 104 µs");
        QVERIFY(longer.bytesPerSecond >= 2 * 32 * 32 * 4 / 100e-6);
        saved.recording.time.reset();
        QVERIFY(!reportTiming(saved.recording, saved.simulated.prediction));
    }
};

WA_SUITE(RecordingTest)
#include "recording_test.moc"
