#pragma once

#include "gpu/analysis/prediction.h"
#include "gpu/source/prepare.h"

namespace wa::test {

/// Where blocks of a kernel race, so do the cores that run them, until that run is found out and thrown away.
#ifdef __SANITIZE_THREAD__
inline constexpr bool kCoresMayRace = false;
#else
inline constexpr bool kCoresMayRace = true;
#endif

/// `settings` is words such as "grid=2,2 block=32 shared=64 kernel=k n=40 in[]=4x10:i out[]=40".
Input inputOf(std::string code, const std::string& settings, std::optional<Build> build = {});

/// Shared by all tests of a program, so that nothing is compiled twice.
Preparer& preparer();

/// Throws InputError with the first error, if the input cannot be analysed.
Job jobOf(const Input& input);

BufferId bufferNamed(const Job& job, const std::string& name);

/// "1 2 3": a buffer's elements after the launch.
std::string valuesOf(const Job& job, const Prediction& prediction, const std::string& name);

/// "out-of-bounds:v:48 unwritten:out:3", with warnings about speed left out.
std::string summaryOf(const Job& job, const Prediction& prediction);

} // namespace wa::test
