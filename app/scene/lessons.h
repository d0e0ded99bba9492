#pragma once

#include "app/scene/scene.h"

namespace wa {

struct LessonEntry {
    std::string name;    ///< for --lesson: "warps-17x17"
    std::string chapter; ///< "Threads and warps"
    std::string title;
};

/// The built-in lessons in teaching order, each chapter's together. The first start shows the first.
std::vector<LessonEntry> listLessons();

/// Throws InputError if there is no such lesson.
Scene openLesson(const std::string& name);

} // namespace wa
