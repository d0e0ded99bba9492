#include "tests/diagram/fixture.h"

#include "app/worker/worker_process.h"
#include "gpu/launch/error.h"
#include "gpu/sweep/sweep.h"

#include <QPaintEngine>
#include <QPainter>
#include <QTextItem>

namespace wa {
namespace {

class TextRecorder final : public QPaintDevice, public QPaintEngine {
public:
    TextRecorder() : QPaintEngine(AllFeatures) {}

    std::vector<DrawnText> texts;

private:
    QPaintEngine* paintEngine() const override { return const_cast<TextRecorder*>(this); }
    int metric(PaintDeviceMetric metric) const override {
        return metric == PdmDevicePixelRatio         ? 1
               : metric == PdmDevicePixelRatioScaled ? int(devicePixelRatioFScale())
               : metric <= PdmHeight                 ? 8192
                                                     : 96;
    }
    bool begin(QPaintDevice*) override { return true; }
    bool end() override { return true; }
    Type type() const override { return User; }
    void updateState(const QPaintEngineState&) override {}
    void drawPixmap(const QRectF&, const QPixmap&, const QRectF&) override {}
    void drawImage(const QRectF&, const QImage&, const QRectF&, Qt::ImageConversionFlags) override {}
    void drawPath(const QPainterPath&) override {}
    void drawPolygon(const QPointF*, int, PolygonDrawMode) override {}
    void drawTextItem(const QPointF& at, const QTextItem& item) override {
        const double capitals = item.font().pixelSize() * 0.73;
        texts.push_back({item.text(), painter()->transform().mapRect(
                                          QRectF(at.x(), at.y() - capitals, item.width(), capitals))});
    }
};

} // namespace

Input expression(const std::string& text, const std::string& grid, const std::string& block) {
    return {.expression = text, .grid = splitDim(grid), .block = splitDim(block)};
}

Input kernel(const std::string& code, const std::string& grid, const std::string& block,
             const std::map<std::string, std::string>& shapes) {
    Input input{.form = Input::Form::Code, .code = code, .grid = splitDim(grid), .block = splitDim(block)};
    for (const auto& [name, shape] : shapes)
        input.buffers[name].shape = shape;
    return input;
}

Input transposeThroughTile(int padding) {
    return kernel("__global__ void transpose(const float* in, float* out) {\n"
                  "  __shared__ float tile[32][32 + " +
                      std::to_string(padding) + R"(];
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * 64 + x];
  __syncthreads();
  int u = blockIdx.y * 32 + threadIdx.x, v = blockIdx.x * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) out[(v + j) * 64 + u] = tile[threadIdx.x][threadIdx.y + j];
})",
                  "2,2", "32,8", {{"in", "4096"}, {"out", "4096"}});
}

Results::Results() : m_worker(makeWorker()), m_preparer(*m_worker) {}

ResultPtr Results::of(const Input& input) {
    auto result = std::make_shared<Result>(
        Result{.input = input, .prepared = m_preparer.prepare(input, Missing::Refuse)});
    if (!result->job())
        throw InputError(result->prepared.diagnostics.at(0).message);
    result->prediction = std::make_shared<const Prediction>(predict(*result->job(), {.footprint = true}));
    return withDetail(result, {.traces = {defaultSelection(*result).warp->block}});
}

ResultPtr launchAlone(const Launch& launch) {
    return std::make_shared<const Result>(Result{.prepared = {.launch = launch}});
}

ResultPtr withMadeUpRecording(const ResultPtr& result, std::uint32_t sms, std::uint32_t atOnce,
                              const std::vector<ThreadId>& different) {
    auto recording = std::make_shared<Recording>(
        Recording{.device = {.name = "Made-up GPU", .driver = "CUDA 13.0", .sms = sms},
                  .date = "2027-01-01",
                  .launch = *result->launch()});
    Timeline& timeline = recording->timeline;
    for (std::uint64_t block = 0; block < recording->launch.blocks(); ++block) {
        timeline.blocks.push_back(block);
        const std::uint64_t start = block / sms / atOnce * 1000 + block % 7 * 10;
        for (std::uint64_t warp = 0; warp < recording->launch.warpsPerBlock(); ++warp) {
            timeline.warps.push_back(
                {start + warp * 4, start + 600 + (block * 37 + warp * 53) % 300, std::uint32_t(block % sms)});
            timeline.nanoseconds = std::max(timeline.nanoseconds, timeline.warps.back().end);
        }
    }
    auto more = std::make_shared<Result>(*result);
    more->comparison =
        std::make_shared<const GpuComparison>(GpuComparison{.recording = recording,
                                                            .accessesCompared = recording->launch.threads(),
                                                            .mismatches = different.size(),
                                                            .differentThreads = different});
    return more;
}

ResultPtr withMadeUpSweep(const ResultPtr& result, std::size_t count, bool timed) {
    std::vector<SweepPoint> points;
    for (std::size_t i = 0; i < count; ++i) {
        const std::uint64_t stride = std::uint64_t{1} << i;
        SweepPoint& point =
            points.emplace_back(SweepPoint{.label = std::to_string(stride),
                                           .launch = *result->launch(),
                                           .predicted = true,
                                           .sectors = 4096 * std::min<std::uint64_t>(stride, 8),
                                           .idealSectors = 4096});
        if (timed)
            point.time = {.median = 10 + 6 * double(i), .low = 9 + 6 * double(i), .high = 12 + 7 * double(i)};
    }
    auto more = std::make_shared<Result>(*result);
    more->sweep = {"stride", std::make_shared<const std::vector<SweepPoint>>(std::move(points))};
    return more;
}

std::vector<DrawnText> textsOf(const std::function<void(QPainter&)>& paint) {
    TextRecorder recorder;
    QPainter painter(&recorder);
    paint(painter);
    painter.end();
    return recorder.texts;
}

QString firstClash(const std::vector<DrawnText>& texts, QSizeF size) {
    for (auto a = texts.begin(); a != texts.end(); ++a) {
        if (!QRectF({-1, -1}, size + QSizeF(2, 2)).contains(a->box))
            return "'" + a->text + "' is cut off";
        const QRectF inner = a->box.adjusted(0.3, 0.3, -0.3, -0.3);
        for (auto b = texts.begin(); b != a; ++b)
            if (inner.intersects(b->box))
                return "'" + a->text + "' overlaps '" + b->text + "'";
    }
    return {};
}

Shown::Shown(View view, ResultPtr shownResult, const ViewState& shownState, QSize shownSize,
             const Theme& shownTheme)
    : diagram(Diagram::make(view)), result(std::move(shownResult)), state(shownState), size(shownSize),
      theme(shownTheme) {
    select(validSelection(*result, state.selection));
}

void Shown::select(const Selection& selection) {
    state.selection = selection;
    refresh();
}

void Shown::refresh() {
    diagram->show(result, state, theme, size);
    result = withDetail(result, diagram->wanted());
    diagram->show(result, state, theme, size);
}

QImage Shown::image() const {
    QImage picture(size, QImage::Format_RGB32);
    picture.fill(theme.paper);
    QPainter painter(&picture);
    diagram->paint(painter);
    return picture;
}

QStringList Shown::texts() const {
    QStringList all;
    for (const DrawnText& drawn : textsOf([&](QPainter& painter) { diagram->paint(painter); }))
        all << drawn.text;
    return all;
}

QColor Shown::colourAt(const Selection& selection) {
    const Selection before = state.selection;
    select(selection);
    const QRectF cell = diagram->selectionPixels().value();
    select(before);
    const QImage picture = image();
    std::map<QRgb, int> counts;
    for (int y = int(cell.top()) + 1; y < int(cell.bottom()); ++y)
        for (int x = int(cell.left()) + 1; x < int(cell.right()); ++x)
            ++counts[picture.pixel(x, y)];
    return counts.empty() ? QColor() : QColor(std::ranges::max_element(counts, {}, [](const auto& entry) {
                                                  return entry.second;
                                              })->first);
}

} // namespace wa
