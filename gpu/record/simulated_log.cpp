#include "gpu/record/simulated_log.h"

#include "gpu/launch/arithmetic.h"
#include "gpu/record/address_log.h"
#include "gpu/sim/run.h"

#include <algorithm>

namespace wa {
namespace {

class Logger final : public sim::Observer {
public:
    Logger(const Job& job, const Recording& recording)
        : m_job(job), m_recording(recording), m_warpsPerBlock(job.launch.warpsPerBlock()),
          m_groupShift(std::countr_zero(recording.warpsPerChecksum)) {
        log.checksums.resize(recording.checksums.size());
        log.detail.reserve(recording.detail.size());
        for (const Site& site : job.kernel->sites)
            m_compared.push_back(!std::ranges::binary_search(recording.orderDependent, site.statement));
    }

    void beginBlock(std::uint64_t block) override {
        m_detail =
            m_recording.detailOf(block) != nullptr ? &log.detail.emplace_back(RecordedBlock{block}) : nullptr;
        for (std::uint32_t warp = 0; warp < m_warpsPerBlock; ++warp) {
            const std::uint64_t flat = block * m_warpsPerBlock + warp;
            std::uint64_t sum = 0;
            for (const unsigned lane : Lanes{m_job.launch.lanesOf(warp)}) {
                sum += termOf(flat * kWarpSize + lane, kArrivalKey, kNoBuffer, lane);
                if (m_detail != nullptr)
                    m_detail->lanes.push_back(static_cast<std::uint8_t>(lane));
            }
            log.checksums[flat >> m_groupShift].sum += sum;
        }
    }

    void request(const sim::Request& request) override {
        if (!m_compared[request.site])
            return;
        const Site& site = m_job.kernel->sites[request.site];
        const std::uint32_t key = keyOf(site.statement, site.kind);
        const std::uint64_t flat = request.warp.block * m_warpsPerBlock + request.warp.warp;
        for (const sim::Part& part : request.parts) {
            const BufferId buffer = part.buffer;
            if (buffer != kNoBuffer && m_job.buffers[buffer].hidden)
                continue;
            const auto offsetOf = [&](unsigned lane) { return buffer != kNoBuffer ? part.offset(lane) : 0; };
            std::uint64_t sum = 0;
            for (const unsigned lane : Lanes{part.lanes})
                sum += termOf(flat * kWarpSize + lane, key, buffer, offsetOf(lane));
            Checksum& checksum = log.checksums[flat >> m_groupShift];
            checksum.sum += sum;
            checksum.accesses += laneCount(part.lanes);
            for (const unsigned lane : Lanes{m_detail != nullptr ? part.lanes : 0})
                m_detail->accesses.push_back({{request.warp.block, request.warp.warp * kWarpSize + lane},
                                              site.statement,
                                              site.kind,
                                              buffer,
                                              offsetOf(lane),
                                              hasLane(part.performed(), lane)});
        }
    }

    SimulatedLog log;

private:
    const Job& m_job;
    const Recording& m_recording;
    std::uint64_t m_warpsPerBlock;
    int m_groupShift;
    std::vector<bool> m_compared; ///< by site
    RecordedBlock* m_detail = nullptr;
};

} // namespace

SimulatedLog simulateLog(const Job& job, const Recording& recording, const std::stop_token& stop) {
    Logger logger(job, recording);
    sim::run(job, &logger, stop);
    for (RecordedBlock& block : logger.log.detail)
        std::ranges::stable_sort(block.accesses, {},
                                 [](const RecordedAccess& access) { return access.thread.tid; });
    return std::move(logger.log);
}

std::uint64_t logNumberOf(const Launch& launch, ThreadId thread) {
    return thread.block * launch.warpsPerBlock() * kWarpSize + thread.tid;
}

} // namespace wa
