#include "gpu/launch/limits.h"
#include "tests/diagram/fixture.h"
#include "widgets/figure/figure.h"

#include <QGuiApplication>
#include <QPainter>
#include <benchmark/benchmark.h>

using namespace wa;

namespace {

constexpr QSize kScreen(1920, 1080);

using Source = std::function<ResultPtr()>;

Source once(Source make) {
    return [make = std::move(make), kept = std::make_shared<ResultPtr>()] {
        return *kept ? *kept : *kept = make();
    };
}

void paintOn(QImage& screen, const Shown& shown) {
    screen.fill(shown.theme.paper);
    QPainter painter(&screen);
    shown.diagram->paint(painter);
}

/// A frame of panning, with the pointer over the picture. The argument is the zoom from the fitted scale.
void frame(benchmark::State& state, View view, const Source& source) {
    Shown shown(view, source(), {}, kScreen);
    const QPointF middle = QRectF({0, 0}, kScreen).center();
    shown.diagram->zoomAbout(middle, double(state.range(0)));
    QImage screen(kScreen, QImage::Format_RGB32);
    int count = 0;
    for ([[maybe_unused]] auto iteration : state) {
        shown.diagram->panBy(QPointF(7, 3) * (++count / 16 % 2 == 0 ? 1 : -1));
        shown.state.hover = shown.diagram->pick(middle).value_or(Selection{});
        shown.diagram->show(shown.result, shown.state, shown.theme, kScreen);
        paintOn(screen, shown);
    }
    state.counters["cell_px"] = shown.diagram->fittedCell() * shown.diagram->viewport().scale() /
                                shown.diagram->viewport().fittedScale();
}

/// A result that the view has not seen before, to its first frame.
void firstFrame(benchmark::State& state, View view, const Source& source) {
    const ResultPtr result = source();
    QImage screen(kScreen, QImage::Format_RGB32);
    for ([[maybe_unused]] auto iteration : state)
        paintOn(screen, Shown(view, result, {}, kScreen));
}

/// From a changed block shape, through the whole launch with every check on, to three drawn views.
void changeToPicture(benchmark::State& state, Results* results) {
    const std::array inputs{expression("y * 1024 + x", "32,128", "32,8"),
                            expression("y * 1024 + x", "64,64", "16,16")};
    results->of(inputs[1]);
    QImage screen(760, 640, QImage::Format_RGB32);
    std::size_t count = 0;
    for ([[maybe_unused]] auto iteration : state) {
        const ResultPtr result = results->of(inputs[count++ % 2]);
        for (const View view : {View::Threads, View::Memory, View::Warp})
            paintOn(screen, Shown(view, result, {}, screen.size()));
    }
}

void exportFigure(benchmark::State& state, FigureFormat format, const Source& source) {
    const Figure figure{.sides = {{source()}}};
    for ([[maybe_unused]] auto iteration : state)
        state.counters["bytes"] = double(figureBytes(figure, format).size());
}

} // namespace

int main(int argc, char** argv) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QGuiApplication application(argc, argv);
    Results results;
    const Source small = once([&] { return results.of(expression("y * 32 + x", "2,2", "17,17")); });
    const Source million = once([&] { return results.of(expression("y * 1024 + x", "32,128", "32,8")); });
    const Source sixteenMillion =
        once([&] { return results.of(expression("y * 4096 + x", "128,512", "32,8")); });
    const Source overlaid = once([&] { return withMadeUpRecording(sixteenMillion(), 132, 8); });
    const Source millionWarps =
        once([] { return withMadeUpRecording(launchAlone({.grid = {131072}, .block = {256}}), 132, 8); });
    const Source largest = once([] { return launchAlone({.grid = kMaxGrid, .block = {32, 32}}); });
    const auto add = [](const char* name, auto function, auto... arguments) {
        return benchmark::RegisterBenchmark(name, function, arguments...)->Unit(benchmark::kMillisecond);
    };
    for (const auto& [name, view, source] : {std::tuple{"frame/threads/16M", View::Threads, sixteenMillion},
                                             {"frame/overlay/16M", View::Threads, overlaid},
                                             {"frame/memory/16M", View::Memory, sixteenMillion},
                                             {"frame/timeline/1M_warps", View::Timeline, millionWarps}})
        add(name, frame, view, source)
            ->Arg(1)
            ->Arg(3)
            ->Arg(12)
            ->Arg(26)
            ->Arg(40)
            ->Arg(95)
            ->Arg(200)
            ->Arg(500);
    add("first_frame/threads/largest_grid", firstFrame, View::Threads, largest);
    add("first_frame/memory/16M", firstFrame, View::Memory, sixteenMillion);
    add("first_frame/timeline/1M_warps", firstFrame, View::Timeline, millionWarps);
    add("change_to_picture/1M", changeToPicture, &results)->MeasureProcessCPUTime()->UseRealTime();
    for (const auto& [name, format] :
         {std::pair{"svg", FigureFormat::Svg}, {"png", FigureFormat::Png}, {"pdf", FigureFormat::Pdf}}) {
        add((std::string("export/17x17/") + name).c_str(), exportFigure, format, small);
        add((std::string("export/1M/") + name).c_str(), exportFigure, format, million);
    }
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
