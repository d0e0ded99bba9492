#pragma once

#include "app/command/analyser.h"

namespace wa {

struct LessonVerdict {
    std::size_t claims = 0;
    Words faults; ///< "step 2: ..."
};

/// Runs every step, and checks its claims and that what it selects is there. A number in a step's text that
/// is neither a claim nor code is a fault too. Throws as Analyser does.
LessonVerdict verifyLesson(const Scene& lesson, Analyser& analyser);

} // namespace wa
