#pragma once

#include "app/window/main_window.h"

#include <QTemporaryDir>

class QDialog;
class QTableWidget;

namespace wa {

class CodeEditor;
class DiagramView;

/// Keeps settings and recovered work in a folder of its own, for as long as it lives.
class PrivateSettings {
public:
    PrivateSettings();
    QString path(const QString& name) const { return m_folder.filePath(name); }
    /// Gives the file's path.
    QString write(const QString& name, const QByteArray& bytes) const;
    QByteArray read(const QString& name) const;

private:
    QTemporaryDir m_folder;
};

Scene expressionScene(const std::string& expression, const char* grid, const char* block);
Scene codeScene(const std::string& code, const char* grid, const char* block);

/// Uses a real window as a person would: by keys, clicks and what is on screen. A widget is named by its
/// accessible name, and a button also by the start of its text. Whatever cannot be found throws.
class Driver {
public:
    /// With no `gpus`, the machine has none.
    explicit Driver(std::optional<Scene> scene = {}, const WindowOptions& options = {}, GpuSource gpus = {});

    MainWindow& window() { return m_window; }
    Workbench& workbench() { return m_window.workbench(); }
    Document& document() { return workbench().document(); }
    ViewModel& model() { return workbench().model(); }
    const Result& result() { return *model().result(); }
    const Selection& selection() { return model().selection(); }
    CodeEditor& editor();
    DiagramView& view(View view, const char* board = "current");
    QTableWidget& table(const QString& name);
    QWidget& widget(const QString& name);

    /// Runs the event loop until `done`.
    static void await(const std::function<bool()>& done);
    /// Until no background work is left.
    void settle();

    void press(const QString& keys);
    /// Types over what a field holds.
    void type(const QString& field, const QString& text);
    void typeInCell(const QString& row, int column, const QString& text);
    void click(const QString& button);
    void paste(const QString& text);
    /// Has the next modal dialogs dealt with, one for each function, as they appear.
    void answer(std::vector<std::function<void(QDialog&)>> answers);
    static std::function<void(QDialog&)> withButton(const QString& text);
    static std::function<void(QDialog&)> withFile(const QString& path);

    /// The text of every label and button on screen, a line each.
    QString words();
    bool shows(const QString& text) { return words().contains(text); }
    /// A pixel at which a click selects something that `wanted` accepts.
    static QPoint pixelOf(const DiagramView& view, const std::function<bool(const Selection&)>& wanted);
    static void pointAt(DiagramView& view, QPoint pixel);

private:
    MainWindow m_window;
};

} // namespace wa
