#include "app/scene/lessons.h"

#include "app/scene/read_text.h"
#include "app/scene/scene_file.h"
#include "gpu/launch/error.h"

#include <QFile>
#include <fmt/core.h>
#include <toml++/toml.h>

namespace wa {
namespace {

std::string resourcePath(const std::string& name, std::string_view suffix) {
    return fmt::format(":/lessons/{}{}", name, suffix);
}

bool exists(const std::string& path) {
    return QFile::exists(QString::fromStdString(path));
}

} // namespace

std::vector<LessonEntry> listLessons() {
    std::vector<LessonEntry> lessons;
    const toml::table contents = toml::parse(readText(resourcePath("contents", ".toml")));
    for (const auto& node : *contents["chapters"].as_array()) {
        const toml::node_view chapter(node);
        for (const auto& lesson : *chapter["lessons"].as_array()) {
            const std::string& name = lesson.ref<std::string>();
            lessons.push_back({name, chapter["title"].ref<std::string>(),
                               parseScene(readText(resourcePath(name, kSceneSuffix)), "").title});
        }
    }
    return lessons;
}

Scene openLesson(const std::string& name) {
    const std::string path = resourcePath(name, kSceneSuffix);
    if (!exists(path))
        throw InputError(fmt::format("There is no lesson named '{}'. 'warpatlas lessons' lists them.", name));
    // A lesson's recordings lie apart, so that making them again leaves the text that people edit alone.
    const std::string recordings = resourcePath("recordings/" + name, ".toml");
    return parseScene(readText(path) + (exists(recordings) ? readText(recordings) : ""), "");
}

} // namespace wa
