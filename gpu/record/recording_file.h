#pragma once

#include "gpu/record/recording.h"

namespace wa {

/// A versioned form that opens on any machine, and compresses well.
std::string saveRecording(const Recording& recording);
/// Throws InputError if the bytes are damaged or from a newer version.
Recording loadRecording(std::string_view bytes);

/// A recording of about `warps` warps' worth of data: some 20 kB compressed by default. It still checks the
/// whole launch, with checksums of groups of warps, but keeps the timeline of only some SMs, and the
/// latencies of the first blocks.
Recording abridge(const Recording& recording, std::uint64_t warps = 4096);

} // namespace wa
