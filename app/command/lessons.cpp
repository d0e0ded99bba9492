#include "app/scene/lessons.h"
#include "app/command/claims.h"
#include "app/command/commands.h"
#include "app/command/scene_options.h"
#include "app/command/terminal.h"
#include "gpu/launch/error.h"
#include "widgets/diagram/wording.h"

#include <fmt/core.h>

namespace wa {
namespace {

std::string lessonText(const Scene& lesson) {
    std::string text = lesson.title + '\n';
    for (std::size_t step = 0; step < lesson.steps.size(); ++step)
        text += fmt::format("\n{}. {}\n", step + 1, readable(lesson.steps[step].text));
    return lesson.tryThis.empty() ? text : fmt::format("{}\nTry this: {}\n", text, readable(lesson.tryThis));
}

bool verify(const std::string& name, const Scene& lesson, Analyser& analyser) {
    const LessonVerdict verdict = verifyLesson(lesson, analyser);
    for (const auto& fault : verdict.faults)
        printText(fmt::format("{}: error: {}.\n", name, fault));
    if (verdict.faults.empty())
        printText(fmt::format("{}: {} checked in {}.\n", name,
                              counted(verdict.claims, "number").toStdString(),
                              counted(lesson.steps.size(), "step").toStdString()));
    return verdict.faults.empty();
}

} // namespace

int runLessons(const CommandLine& line) {
    Analyser analyser(line);
    bool sound = true;
    if (line.hasInput()) {
        const Scene lesson = openInput(line);
        if (lesson.steps.empty())
            throw InputError(fmt::format("{} is not a lesson: it has no steps.", line.path()));
        if (line.has("verify"))
            sound = verify(line.path() + line.text("lesson"), lesson, analyser);
        else
            printText(lessonText(lesson));
    } else if (line.has("verify")) {
        for (const auto& entry : listLessons())
            sound = verify(entry.name, openLesson(entry.name), analyser) && sound;
    } else {
        std::string text;
        for (const auto& entry : listLessons())
            text += fmt::format("{:<19} {}\n", entry.name, entry.title);
        printText(text);
    }
    return sound ? kExitClean : kExitErrors;
}

} // namespace wa
