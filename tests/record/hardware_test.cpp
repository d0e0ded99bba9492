#include "gpu/ptx/module.h"
#include "gpu/worker/client.h"
#include "tests/record/jobs.h"
#include "tests/record/random_kernel.h"
#include "tests/record/support.h"

#include <QRegularExpression>

using namespace wa;

/// The simulator, against what a real GPU was seen to do.
class HardwareTest : public QObject {
    Q_OBJECT

    std::shared_ptr<const ptx::Module> m_module;
    std::map<std::string, std::string> m_entries;

private slots:
    void randomKernelGivesTheGpusBytesAndAddresses_data() {
        QTest::addColumn<QString>("path");
        for (std::uint32_t seed = 0; seed < kSeedsPerRound; ++seed)
            for (const char* build : {"compiled", "written"})
                QTest::addRow("%u, %s", seed, build)
                    << QString("data/record/%1-%2.sample").arg(seed).arg(build);
    }
    void randomKernelGivesTheGpusBytesAndAddresses() {
        QFETCH(const QString, path);
        const std::vector<std::string> differences = differencesFrom(loadSample(path.toStdString()));
        QVERIFY2(differences.empty(), differences.empty() ? "" : differences[0].c_str());
    }

    void aRoundOfSeedsUsesEveryOperation() {
        std::string round;
        for (std::uint32_t seed = kSeedsPerRound; seed < 2 * kSeedsPerRound; ++seed)
            round += randomKernel(seed);
        for (const RandomOperation& operation : randomOperations())
            QVERIFY2(round.find("(" + operation.expression + ")") != std::string::npos,
                     operation.expression.c_str());
    }

    void mergedAccessesMatchTheProfiler_data() {
        QFile file("data/record/merging.cu");
        QVERIFY(file.open(QIODevice::ReadOnly));
        const QString text = file.readAll();
        CompileRequest request{"merging.cu", text.toStdString(), {}, {"-arch=compute_90", "-lineinfo"}};
        QTest::addColumn<QStringList>("row");
        const QRegularExpression measured(
            R"(// (\S+) +block (\d+),(\d+) +loads (\S+) (\d+) +stores (\S+) (\d+))");
        for (const QRegularExpressionMatch& match : measured.globalMatch(text)) {
            QTest::newRow(qPrintable(match.captured(1))) << match.capturedTexts();
            request.nameExpressions.push_back(match.captured(1).toStdString());
        }
        const CompileResult compiled = sharedWorker().compile(request, {});
        QVERIFY2(compiled.succeeded, compiled.log.c_str());
        m_module = ptx::parse(compiled.ptx, request.fileName);
        for (std::size_t n = 0; n < compiled.loweredNames.size(); ++n)
            m_entries[request.nameExpressions[n]] = compiled.loweredNames[n];
    }
    void mergedAccessesMatchTheProfiler() {
        QFETCH(const QStringList, row);
        if (sharedWorker().nvrtcVersion() != "13.0")
            QSKIP("The counts were measured with NVRTC 13.0.");
        const Type real = typeOf(Scalar::F32);
        Job job{.kernel = decodeKernel(m_module, m_entries.at(row[1].toStdString())),
                .launch = {.block = {row[2].toUInt(), row[3].toUInt()}, .sharedBytes = 4096},
                .arguments = {{"in", Bytes(8), {{0, 0}}},
                              {"out", Bytes(8), {{0, 1}}},
                              {"n", {std::byte{64}, {}, {}, {}}}},
                .buffers = {{"in", Space::Global, real}, {"out", Space::Global, real}}};
        declareVariables(job);
        const Prediction prediction = predict(job);
        for (const auto& [kind, column] : {std::pair(AccessKind::Load, 4), std::pair(AccessKind::Store, 6)}) {
            const Counts counts = prediction.total(Space::Shared, kind);
            if (row[column] != "-")
                QCOMPARE(counts.requests, row[column].toULongLong());
            QCOMPARE(counts.cost, row[column + 1].toULongLong());
        }
    }
};

WA_SUITE(HardwareTest)
#include "hardware_test.moc"
