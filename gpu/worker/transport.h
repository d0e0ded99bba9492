#pragma once

#include <chrono>
#include <span>
#include <stop_token>
#include <string>

namespace wa {

/// The standard input and output of a worker process that can be started again.
class Transport {
public:
    using Deadline = std::chrono::steady_clock::time_point;
    enum class Wait : std::uint8_t { Done, Ended, TimedOut, Stopped };

    virtual ~Transport() = default;
    /// Kills any earlier process first. A failure shows as Wait::Ended.
    virtual void start() = 0;
    virtual void kill() = 0;
    /// Does not block.
    virtual void write(std::string bytes) = 0;
    /// Takes exactly `count` bytes, or none.
    virtual Wait read(std::size_t count, std::string& bytes, Deadline deadline, std::stop_token stop) = 0;
    /// Whether the process has gone, or never started.
    virtual bool ended() const = 0;
    /// A sentence on why it did.
    virtual std::string whyEnded() const = 0;
    /// "warpatlas-worker", or "warpatlas-worker on HOST".
    virtual std::string name() const = 0;
};

} // namespace wa
