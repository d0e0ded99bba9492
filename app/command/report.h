#pragma once

#include "gpu/record/occupancy.h"
#include "gpu/source/fixes.h"
#include "widgets/diagram/result.h"

namespace wa {

/// All that `check` says.
struct Report {
    /// A GPU was asked for, and the kernel was kept from it.
    struct NotLaunched {
        std::string device, reason;
    };

    std::string source; ///< what to call the code
    Result result;      ///< with a job and a prediction
    std::vector<Fix> fixes;
    std::optional<Occupancy> occupancy;
    std::optional<NotLaunched> notLaunched;

    std::vector<std::string> assumptions() const;
    /// Empty for an address that is near no buffer.
    std::string bufferName(BufferId id) const;
};

/// A kind of access that has a total.
struct AccessClass {
    Space space;
    AccessKind kind;
};
inline constexpr std::array<AccessClass, 7> kAccessClasses{{{Space::Global, AccessKind::Load},
                                                            {Space::Global, AccessKind::Store},
                                                            {Space::Global, AccessKind::Atomic},
                                                            {Space::Shared, AccessKind::Load},
                                                            {Space::Shared, AccessKind::Store},
                                                            {Space::Shared, AccessKind::Atomic},
                                                            {Space::Constant, AccessKind::Load}}};

/// The short report for people, with findings as "file:line: error: ...".
std::string textReport(const Report& report);

} // namespace wa
