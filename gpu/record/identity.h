#pragma once

#include "gpu/record/recording.h"

namespace wa {

/// Whether a recording is of this code, launch, arguments and buffer contents. The same source under another
/// NVRTC matches too. It reads the buffers if all else is equal, so keep it off the window's thread.
bool matches(const Recording& recording, const Job& job);

/// Whether the recording numbers its statements as this kernel does.
bool sameInstructions(const Recording& recording, const Kernel& kernel);

/// `extents` are the bytes of each buffer that the launch has.
JobIdentity identify(const Job& job, std::vector<std::uint64_t> extents);

} // namespace wa
