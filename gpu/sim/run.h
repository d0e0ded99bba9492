#pragma once

#include "gpu/sim/observer.h"

#include <stop_token>

namespace wa::sim {

/// The bytes of a job's buffers: copy on write over their initial contents.
class Memory;

/// Reads bytes at an offset of a buffer, gaps between separate rows included.
void read(const Memory& memory, BufferId buffer, std::uint64_t offset, std::span<std::byte> to);

/// The same, as it was before the launch.
void readInitial(const Memory& memory, BufferId buffer, std::uint64_t offset, std::span<std::byte> to);

/// Whether two launches with the same buffers left the same bytes in all but the hidden ones.
bool sameResults(const Memory& a, const Memory& b);

/// Runs every block in order on the calling thread, with no race checks, and gives the memory afterwards.
/// It is cheap to start. Throws InputError if the launch is invalid or does not end, and Cancelled.
std::shared_ptr<const Memory> run(const Job& job, Observer* observer = nullptr, std::stop_token stop = {});

} // namespace wa::sim
