#include "gpu/record/timing.h"

#include "gpu/analysis/cost.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <fmt/core.h>

namespace wa {
namespace {

/// Under this many floors, the launch is most of the time. At kEnoughFloors it is a tenth.
constexpr double kTooFewFloors = 2, kEnoughFloors = 10;

/// How many times the launch would have to grow. Until the SMs are full, more blocks take no more time.
std::uint64_t growthFor(const Recording& recording) {
    const double floor = recording.baseline.launchMicroseconds;
    const double working = std::max(
        {recording.time->median - floor, 1e-3 * static_cast<double>(recording.timeline.nanoseconds), 0.1});
    const double room =
        static_cast<double>(recording.device.sms) * recording.device.architecture.threadsPerSm;
    const double toFill = std::max(room / static_cast<double>(recording.launch.threads()), 1.0);
    return std::bit_ceil(static_cast<std::uint64_t>(
        std::clamp(std::ceil(toFill * kEnoughFloors * floor / working), 2.0, 1e12)));
}

} // namespace

std::string formatMicroseconds(double microseconds) {
    if (microseconds >= 999'500)
        return fmt::format("{:.2f} s", microseconds / 1e6);
    if (microseconds >= 999.5)
        return fmt::format("{:.{}f} ms", microseconds / 1e3,
                           microseconds < 1e4   ? 2
                           : microseconds < 1e5 ? 1
                                                : 0);
    return fmt::format("{:.{}f} µs", microseconds, microseconds < 100 ? 1 : 0);
}

std::optional<TimingReport> reportTiming(const Recording& recording, const Prediction& prediction) {
    if (!recording.time || recording.time->median <= 0)
        return std::nullopt;
    const KernelTime& time = *recording.time;
    std::uint64_t sectors = 0;
    for (const Access& access : prediction.accesses)
        sectors += access.space == Space::Global ? access.counts.ideal : 0;
    TimingReport report{time, recording.baseline.launchMicroseconds,
                        static_cast<double>(sectors * kSectorBytes) * 1e6 / time.median,
                        recording.baseline.copyBytesPerSecond};
    report.tooShort = time.median < kTooFewFloors * report.floorMicroseconds;

    std::vector<std::string>& sentences = report.sentences;
    sentences.push_back(fmt::format("The kernel took {} with {} caches: the median of {} launches, spread "
                                    "from {} to {}. An empty kernel takes {}.",
                                    formatMicroseconds(time.median), time.coldCaches ? "cold" : "warm",
                                    time.launches, formatMicroseconds(time.low),
                                    formatMicroseconds(time.high),
                                    formatMicroseconds(report.floorMicroseconds)));
    if (sectors != 0) {
        const auto rate = [](double bytesPerSecond) {
            return fmt::format("{:.{}f} GB/s", bytesPerSecond / 1e9, bytesPerSecond < 1e10 ? 2 : 0);
        };
        std::string text = "It read and wrote global memory at " + rate(report.bytesPerSecond);
        if (report.copyBytesPerSecond > 0)
            text += "; a copy on this GPU reaches " + rate(report.copyBytesPerSecond);
        if (report.copyBytesPerSecond > 0 && report.bytesPerSecond > report.copyBytesPerSecond)
            text += ", so caches served part of it";
        sentences.push_back(text + ".");
    }
    if (report.tooShort) {
        report.growth = growthFor(recording);
        sentences.push_back(fmt::format("That is too near the empty kernel for a difference to mean "
                                        "anything. Try about {} threads, {} times as many.",
                                        recording.launch.threads() * report.growth, report.growth));
    }
    if (recording.build == Build::Written)
        sentences.emplace_back("This is the unoptimised build, which is slower than what really runs.");
    return report;
}

} // namespace wa
