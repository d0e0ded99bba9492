#pragma once

#include "widgets/diagram/result.h"
#include "widgets/diagram/theme.h"
#include "widgets/diagram/viewport.h"

#include <QString>

class QPainter;

namespace wa {

class Canvas;
class Legend;

/// A short remark to stand beside a title, such as "GPU recorded the same 32 addresses".
struct Status {
    QString text;
    Tone tone = Tone::Plain;
};

/// A move of the selection by the keyboard. Arrows go by a cell; Previous and Next by a warp or a sector.
enum class Move : std::uint8_t { Left, Right, Up, Down, Previous, Next, First, Last };

/// One view: a function of a result, a view state, a theme and a viewport. Keep one for each widget, and call
/// show() whenever an argument changes. Positions are in the widget's pixels. All text is plain, never
/// markup.
class Diagram {
public:
    /// Any view but the overview, which is a page of several.
    static std::unique_ptr<Diagram> make(View view);
    virtual ~Diagram() = default;

    /// Cheap enough for every move of the mouse. Zoom and pan are kept.
    void show(ResultPtr result, const ViewState& state, const Theme& theme, QSizeF size);
    /// Draws content, rulers and legend, or the reason why there is nothing to draw. It leaves the background
    /// (Theme::paper), the title and the status to the caller.
    void paint(QPainter& painter) const;

    QString title() const;
    /// Says so if the picture is stale, partial or measured.
    Status status() const;
    /// One sentence on what the picture shows: a figure's caption, or an accessible description.
    QString caption() const;
    /// Why nothing can be drawn; empty if something can.
    const QString& obstacle() const { return m_obstacle; }
    /// Blocks to replay with withDetail(). It changes with show(), zoom and pan.
    Wanted wanted() const;

    /// The selection that a click there makes, which also serves as ViewState::hover.
    std::optional<Selection> pick(QPointF pixel) const;
    /// A few lines on what a selection points at in this view: the hover text. The first is a heading.
    QString describe(const Selection& selection) const;
    Selection moved(Move move) const;
    /// Where the selection is drawn, which may be outside the widget.
    std::optional<QRectF> selectionPixels() const;

    void fit();
    void zoomAbout(QPointF pixel, double factor);
    void panBy(QPointF pixels);
    void revealSelection();
    /// Zooms until the selection's cells can be read.
    void zoomToSelection();
    /// Takes the scale and the place of another diagram of the same view, for a comparison.
    void follow(const Diagram& leader);
    /// Fits two diagrams at one scale.
    static void fitTogether(Diagram& a, Diagram& b);
    /// In pixels divided by Theme::scale.
    const Viewport& viewport() const { return m_viewport; }
    /// The pixels that a thread, an element or a sector takes when fitted.
    double fittedCell() const;
    /// The smallest size in which the fitted picture is as large as it is now, for a page with tight margins.
    QSizeF snugSize() const;

protected:
    /// How a view uses the room above its legend.
    struct Arrangement {
        QSizeF content;
        QMarginsF margins; ///< pixels, for rulers and labels
        Viewport::Limits limits;
        double cell = 1; ///< content units in the view's smallest part: a thread, an element, a sector
    };

    /// `name` is the title while there is nothing to draw.
    explicit Diagram(QString name) : m_name(std::move(name)) {}

    // From here on, pixels are divided by Theme::scale, and there is a result with a valid launch.
    /// Called first in show(). Gives the reason if there is nothing to draw.
    virtual QString prepare() = 0;
    /// When fitted, a cell may be no more than `largestCell` pixels wide.
    virtual Arrangement arrange(QSizeF room, double largestCell) = 0;
    /// With no obstacle.
    virtual QString ownTitle() const = 0;
    virtual QString ownCaption() const = 0;
    virtual void fillLegend(Legend& legend) const = 0;
    virtual void draw(Canvas& canvas) const = 0;
    virtual Status ownStatus() const { return {}; }
    virtual Wanted ownWants() const { return {}; }
    virtual std::optional<Selection> pickAt(QPointF content) const = 0;
    virtual QString describeOwn(const Selection& selection) const = 0;
    virtual Selection movedOwn(Move move) const = 0;
    /// In content coordinates.
    virtual std::optional<QRectF> selectionBounds() const { return std::nullopt; }

    const Result& result() const { return *m_result; }
    const Launch& launch() const { return *m_result->launch(); }
    const ViewState& state() const { return m_state; }
    const Theme& theme() const { return m_theme; }

private:
    void layOut();
    Legend legend() const;

    QString m_name;
    ResultPtr m_result;
    ViewState m_state;
    Theme m_theme;
    QSizeF m_size;
    Viewport m_viewport;
    Arrangement m_arrangement;
    double m_legendHeight = 0;
    std::optional<double> m_largestCell; ///< shared with the other side of a comparison
    QString m_obstacle = QStringLiteral("Nothing to draw yet.");
};

} // namespace wa
