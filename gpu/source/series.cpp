#include "gpu/source/series.h"

#include "gpu/launch/error.h"
#include "gpu/launch/limits.h"
#include "gpu/sim/core.h"
#include "gpu/sim/run.h"

#include <fmt/core.h>

namespace wa::source {

/// Works out `width` values at a time. It is kept, as making one takes as long as many runs.
class Series::Runner {
public:
    Runner(Job job, std::uint64_t width)
        : m_job(launched(std::move(job), width)), m_memory(m_job), m_core(m_job, m_memory, m_nobody, {}) {}

    void run(std::uint64_t first, std::span<std::uint64_t> values) {
        if (const auto halt = m_core.run(first / values.size()))
            throw InputError(fmt::format("A fill does not end where i is {}.", first + halt->thread.tid));
        sim::read(m_memory, 0, 0, std::as_writable_bytes(values));
    }

private:
    static Job launched(Job job, std::uint64_t width) {
        job.launch = {{kMaxGrid.x, kMaxGrid.y}, {width}};
        return job;
    }

    Job m_job;
    sim::Memory m_memory;
    sim::Observer m_nobody;
    sim::Core m_core;
};

/// Pairs that no thread is using: one for many values, and one for single ones.
struct Series::Runners {
    static constexpr std::uint64_t kWide = 256;
    struct Pair {
        explicit Pair(const Job& job) : wide(job, kWide), single(job, 1) {}
        Runner wide, single;
    };

    std::mutex mutex;
    std::vector<std::unique_ptr<Pair>> pairs;
};

Series::Series(Job job) : m_job(std::move(job)), m_idle(std::make_unique<Runners>()) {}

Series::~Series() = default;

std::vector<std::uint64_t> Series::run(std::uint64_t first, std::uint64_t count) const {
    std::unique_ptr<Runners::Pair> pair;
    if (const std::scoped_lock lock(m_idle->mutex); !m_idle->pairs.empty()) {
        pair = std::move(m_idle->pairs.back());
        m_idle->pairs.pop_back();
    }
    if (!pair)
        pair = std::make_unique<Runners::Pair>(m_job);
    std::vector<std::uint64_t> values(count);
    for (std::span rest(values); !rest.empty();) {
        const bool wide = first % Runners::kWide == 0 && rest.size() >= Runners::kWide;
        const std::size_t width = wide ? Runners::kWide : 1;
        (wide ? pair->wide : pair->single).run(first, rest.first(width));
        first += width;
        rest = rest.subspan(width);
    }
    const std::scoped_lock lock(m_idle->mutex);
    m_idle->pairs.push_back(std::move(pair));
    return values;
}

} // namespace wa::source
