#include "app/command/picture.h"

#include "app/command/scene_options.h"
#include "app/command/terminal.h"
#include "gpu/sweep/sweep.h"

namespace wa {

Picture makePicture(const CommandLine& line, Analyser& analyser, const Scene& scene, const Stage& chosen) {
    const Stage stage = withOptions(line, chosen);
    std::optional<Result> result;
    if (line.command() == Command::Render && (stage.view == View::Overview || stage.view == View::Threads))
        result = analyser.layoutWithoutNvrtc(stage.input);
    if (!result) {
        result = analyser.prepare(stage.input);
        analyser.predict(*result, {.footprint = true});
    }
    const ViewState state = resolveSelection(line, *result, stage.state);
    if (stage.view == View::Sweep)
        result->sweep = makeSweep(line, analyser, result->input);
    else if (result->job())
        analyser.record(*result, state, scene.recordings);
    return {{std::make_shared<const Result>(std::move(*result)), state}, stage.view};
}

Sweep makeSweep(const CommandLine& line, Analyser& analyser, const Input& input) {
    SweepAxis axis;
    if (line.has("vary"))
        CommandLine::blame("vary", [&] { axis = parseSweepAxis(line.text("vary")); });
    Progress progress("Sweeping");
    SweepOptions options{.gpu = analyser.gpu(), .record = analyser.recordOptions()};
    options.progress = [&](std::span<const SweepPoint> done, std::size_t all) {
        progress(static_cast<double>(done.size()) / static_cast<double>(all));
    };
    return {axis.name, std::make_shared<const std::vector<SweepPoint>>(
                           sweep(analyser.forDevice(input), axis, analyser.preparer(), options))};
}

} // namespace wa
