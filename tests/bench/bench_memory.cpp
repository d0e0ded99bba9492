// The peak memory of whole commands, beside the target of 300 MB plus four times the bytes that are touched.
#include <QCoreApplication>
#include <QProcess>
#include <QTemporaryDir>
#include <benchmark/benchmark.h>

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

namespace {

struct Case {
    const char *name, *arguments;
    double touchedMebibytes;
};
constexpr Case kCases[] = {
    {"saxpy/64M", "--kernel saxpy --grid 262144 --block 256 --buffer x=1<<26:i --buffer y=1<<26:1", 512},
    {"transpose/64M", "--kernel transpose --grid 256,1024 --block 32,8 --buffer x=1<<26:i", 512},
    {"grey/64M", "--kernel grey --grid 262144 --block 256 --buffer x=3<<26:i", 256},
    {"stride 2/16M", "--kernel strided --set stride=2 --grid 65536 --block 256 --buffer x=1<<25:i", 128},
    {"stride 32/1M", "--kernel strided --set stride=32 --grid 4096 --block 256 --buffer x=1<<25:i", 8},
    {"stride 32/16M", "--kernel strided --set stride=32 --grid 65536 --block 256 --buffer x=1<<29:i", 128},
    {"stride 4096/1M", "--kernel strided --set stride=4096 --grid 4096 --block 256 --buffer x=1LL<<32:i", 8},
    {"stride 4096/4M", "--kernel strided --set stride=4096 --grid 16384 --block 256 --buffer x=1LL<<34:i",
     32},
    {"sparse scatter/1M", "--kernel scatter --set bits=30 --grid 4096 --block 256 --buffer x=1<<20:i", 8},
    {"dense scatter/16M", "--kernel scatter --set bits=24 --grid 65536 --block 256 --buffer x=1<<24:i", 128},
    {"race/16M", "--kernel shift --grid 65536 --block 256 --buffer x=(1<<24)+1:i", 64},
};

void measure(benchmark::State& state, const QString& action, const Case& which) {
    const QTemporaryDir folder;
    std::vector<QByteArray> words{(QCoreApplication::applicationDirPath() + "/warpatlas").toLocal8Bit()};
    for (const QString& word : QProcess::splitCommand(action + " bench/memory.cu " + which.arguments))
        words.push_back((word.endsWith(".png") ? folder.filePath(word) : word).toLocal8Bit());
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](QByteArray& word) { return word.data(); });
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    rusage usage{};
    for ([[maybe_unused]] auto _ : state) {
        pid_t process = 0;
        int status = 0;
        if (posix_spawn(&process, arguments[0], &quiet, nullptr, arguments.data(), environ) != 0 ||
            wait4(process, &status, 0, &usage) != process || !WIFEXITED(status) || WEXITSTATUS(status) > 1)
            state.SkipWithError("the command failed");
    }
    posix_spawn_file_actions_destroy(&quiet);
    const double peak = static_cast<double>(usage.ru_maxrss) * 1024 / 1e6,
                 target = 300 + 4 * which.touchedMebibytes * 1024 * 1024 / 1e6;
    state.SetLabel(qPrintable(QString("peak %1 MB, target %2 MB").arg(qRound(peak)).arg(qRound(target))));
}

} // namespace

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    const QCoreApplication application(argc, argv);
    for (const Case& which : kCases)
        for (const QString action : {"check", "render -o a.png"})
            benchmark::RegisterBenchmark(qPrintable(action.section(' ', 0, 0) + '/' + which.name), measure,
                                         action, which)
                ->Iterations(1)
                ->UseRealTime()
                ->Unit(benchmark::kMillisecond);
    benchmark::RunSpecifiedBenchmarks();
}
