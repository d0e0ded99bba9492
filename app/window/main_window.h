#pragma once

#include "app/window/exports.h"
#include "app/window/recovery.h"
#include "app/window/run_window.h"
#include "app/window/scene_files.h"
#include "app/window/workbench.h"
#include "app/window/workspace.h"

namespace wa {

class HeaderBar;
class Presentation;

class MainWindow : public QWidget {
public:
    /// With no scene, it shows what was open last time, or else the first lesson.
    MainWindow(std::optional<Scene> scene, const WindowOptions& options, GpuSource gpuSource = {});
    ~MainWindow() override;

    Workbench& workbench() { return m_workbench; }
    Workspace& workspace() { return *m_workspace; }
    SceneFiles& files() { return m_files; }
    Exports& exports() { return *m_exports; }
    /// The one on screen.
    Board& board();

    bool presenting() const;
    void setPresenting(bool presenting);
    void toggleDark();

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void applyTheme(bool presenting);
    void explainNoRun(const QString& reason);

    Workbench m_workbench;
    SceneFiles m_files;
    Recovery m_recovery;
    std::optional<Exports> m_exports;
    HeaderBar* m_header = nullptr;
    Workspace* m_workspace = nullptr;
    Presentation* m_presentation = nullptr; ///< made at first need
    bool m_dark, m_mayClose = false;
};

} // namespace wa
