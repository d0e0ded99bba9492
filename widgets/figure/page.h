#pragma once

#include "widgets/diagram/diagram.h"
#include "widgets/diagram/differences.h"
#include "widgets/figure/figure.h"

namespace wa {

/// A figure's diagrams with their titles, under a heading and over a caption.
class Page {
public:
    /// Replays the blocks that the diagrams need. Throws InputError and Cancelled.
    Page(Figure figure, std::stop_token stop);

    QSize size() const { return m_size; }
    const QString& title() const { return m_title; }
    const QString& caption() const { return m_caption; }
    /// With the traces and selections that were filled in.
    const Figure& figure() const { return m_figure; }
    /// Shows another step in the same layout, so that nothing jumps between frames.
    void showStep(std::size_t side, const Selection& selection, const QString& caption);
    void paint(QPainter& painter) const;

private:
    struct Panel {
        View view;
        std::size_t side = 0;
        std::unique_ptr<Diagram> diagram;
        QRectF box; ///< below its title
    };
    struct Row {
        std::vector<Panel> panels;
        double tallest = 0, titleHeight = 0;
    };

    void showNearestValidLaunch();
    void addRows();
    void show(Panel& panel, QSizeF size);
    void showInBoxes();
    void layOut();
    double shareWidth(Row& row, double width);
    void checkDrawable() const;
    void replayWanted(const std::stop_token& stop);

    QString nameOf(const Panel& panel) const;
    double titleHeight(const Row& row) const;
    QStringList originLines(const Panel& panel) const;
    void paintPanelTitle(Canvas& canvas, const Panel& panel, double height) const;
    void paintDifferences(Canvas& canvas) const;

    Figure m_figure;
    Theme m_theme;
    std::vector<Row> m_rows;
    std::vector<Difference> m_differences;
    QString m_title, m_subtitle, m_refusal, m_caption;
    QStringList m_titleLines, m_subtitleLines, m_refusalLines, m_captionLines;
    QSize m_size;
    double m_sidesTop = 0, m_bodyTop = 0, m_tableTop = 0, m_captionTop = 0;
};

} // namespace wa
