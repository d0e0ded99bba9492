#pragma once

#include "widgets/panel/drawer_page.h"

class QPlainTextEdit;

namespace wa {

class LineEdit;

/// What the kernel printed.
class OutputPage : public DrawerPage {
public:
    explicit OutputPage(ViewModel& model);

private:
    void refresh() override;

    QPlainTextEdit* m_text;
};

/// The instructions that came from one line of the code.
class PtxPage : public DrawerPage {
public:
    explicit PtxPage(ViewModel& model);
    void setLine(int line);

private:
    void refresh() override;

    QPlainTextEdit* m_text;
    int m_line = 1;
};

/// A scene's title and notes.
class NotesPage : public QWidget {
    Q_OBJECT

public:
    NotesPage();
    void display(const QString& title, const QString& notes);

signals:
    void edited(const QString& title, const QString& notes);

private:
    LineEdit* m_title;
    QPlainTextEdit* m_notes;
};

} // namespace wa
