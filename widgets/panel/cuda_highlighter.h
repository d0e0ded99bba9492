#pragma once

#include "widgets/diagram/theme.h"

#include <QSyntaxHighlighter>

namespace wa {

/// Colours CUDA C++ and PTX. A line is coloured only once it has been on screen, so that a long file opens at
/// once.
class CudaHighlighter : public QSyntaxHighlighter {
public:
    explicit CudaHighlighter(QTextDocument* document);
    void setTheme(const Theme& theme);
    void colour(QTextBlock block);

protected:
    void highlightBlock(const QString& text) override;

private:
    QColor m_keyword, m_builtIn, m_number, m_string, m_comment;
};

} // namespace wa
