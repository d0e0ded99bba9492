#pragma once

#include "widgets/diagram/view_state.h"

#include <span>
#include <string_view>

namespace wa {

/// The names that the command line, scene files and menus use, in the order of each enumeration.
inline constexpr std::array<std::string_view, 7> kViewNames{"overview", "threads",  "memory", "warp",
                                                            "banks",    "timeline", "sweep"};
inline constexpr std::array<std::string_view, 10> kThreadColouringNames{
    "warp", "block", "lane", "sector", "bank", "activity", "variable", "duration", "sm", "latency"};
inline constexpr std::array<std::string_view, 3> kMemoryColouringNames{"owner", "count", "pass"};
inline constexpr std::array<std::string_view, 3> kPaletteNames{"light", "dark", "greyscale"};

} // namespace wa
