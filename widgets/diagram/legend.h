#pragma once

#include "widgets/diagram/canvas.h"

namespace wa {

/// The key under a view. Entries flow into lines, in the order in which they were added.
class Legend {
public:
    static constexpr double kLineHeight = 19;

    explicit Legend(const Theme& theme) : m_theme(theme) {}

    void addFills(const QString& text);
    void addRamp(const QString& text, const QString& low, const QString& high);
    void addSwatch(const QString& text, const QColor& fill, Mark mark = Mark::None,
                   const QColor& markColour = {});
    void addOutline(const QString& text, const QColor& colour, double width = 1.5);
    void addRule(const QString& text, const QColor& colour, double width);
    void addNote(const QString& text);

    double height(double width) const;
    /// Entries that do not fit in `area` are left out.
    void draw(Canvas& canvas, const QRectF& area) const;

private:
    struct Entry {
        QString before, text; ///< on either side of the sample
        double sampleWidth = 0;
        std::function<void(Canvas&, const QRectF&)> drawSample;
    };
    TextStyle style() const { return {11, m_theme.muted}; }
    std::vector<QRectF> flow(double width) const;

    const Theme& m_theme;
    std::vector<Entry> m_entries;
};

} // namespace wa
