#pragma once

#include "widgets/panel/controls.h"

namespace wa {

class CodeEditor;
struct Diagnostic;

/// The Expression and Kernel editor, with the choice of kernel, launch and build.
class CodePanel : public Card {
    Q_OBJECT

public:
    explicit CodePanel(ViewModel& model);

    CodeEditor& editor() const { return *m_editor; }
    void goTo(const Diagnostic& diagnostic);
    void applyFix(const Diagnostic& diagnostic);
    void switchForm();
    void offerKernels();
    /// Enough to show all the code.
    int wantedHeight() const;

signals:
    void replacementPasted(const QString& text);
    /// The user has moved to another line, or the selection has.
    void lineChanged(int line);

private:
    void fillKernelMenu(QMenu& menu);
    void showInput();
    void showChoices();
    void showBadges();
    void showSelection();
    void selectLine(int line);

    ViewModel& m_model;
    CodeEditor* m_editor;
    QToolButton* m_expression;
    QToolButton* m_kernel;
    QToolButton* m_choice;
    QToolButton* m_build;
    Label* m_hint;
};

} // namespace wa
