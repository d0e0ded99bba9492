#pragma once

#include "gpu/record/comparison.h"
#include "gpu/worker/client.h"
#include "widgets/diagram/diagram.h"
#include "widgets/diagram/selection.h"

#include <QImage>

namespace wa {

Input expression(const std::string& text, const std::string& grid, const std::string& block);
Input kernel(const std::string& code, const std::string& grid, const std::string& block,
             const std::map<std::string, std::string>& shapes = {});
/// 2 × 2 blocks of 32 × 8 threads that transpose a 64 × 64 matrix through a tile with `padding`.
Input transposeThroughTile(int padding);

/// Compiles and simulates for real.
class Results {
public:
    Results();
    /// With the trace of the block that is selected by default. Throws InputError if it does not compile.
    ResultPtr of(const Input& input);

private:
    std::unique_ptr<WorkerClient> m_worker;
    Preparer m_preparer;
};

ResultPtr launchAlone(const Launch& launch);

/// A made-up recording: blocks go round `sms` SMs, `atOnce` at a time on each, in waves of about 1000 ns.
ResultPtr withMadeUpRecording(const ResultPtr& result, std::uint32_t sms, std::uint32_t atOnce,
                              const std::vector<ThreadId>& different = {});
/// Made-up points for strides 1, 2, 4 and so on, with or without times.
ResultPtr withMadeUpSweep(const ResultPtr& result, std::size_t points, bool timed);

struct DrawnText {
    QString text;
    QRectF box;
};
/// The text that a painting draws, where it draws it.
std::vector<DrawnText> textsOf(const std::function<void(QPainter&)>& paint);
/// The first text that overlaps another or leaves `size`, in words; empty if none does.
QString firstClash(const std::vector<DrawnText>& texts, QSizeF size);

/// A diagram as the window would hold it, with the blocks that it wants replayed.
struct Shown {
    Shown(View view, ResultPtr shownResult, const ViewState& shownState = {}, QSize shownSize = {800, 600},
          const Theme& shownTheme = Theme::of(Palette::Light));

    void select(const Selection& selection);
    void refresh();
    QImage image() const;
    QStringList texts() const;
    /// The commonest colour in the cell of a selection, while it is not selected.
    QColor colourAt(const Selection& selection);

    std::unique_ptr<Diagram> diagram;
    ResultPtr result;
    ViewState state;
    QSize size;
    Theme theme;
};

} // namespace wa
