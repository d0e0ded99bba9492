#include "app/window/menus.h"

#include "app/window/dialogs.h"
#include "app/window/main_window.h"
#include "widgets/panel/board.h"
#include "widgets/panel/code_editor.h"
#include "widgets/panel/code_panel.h"
#include "widgets/panel/colouring_menus.h"
#include "widgets/panel/diagram_view.h"
#include "widgets/panel/findings_panel.h"
#include "widgets/panel/launch_panel.h"
#include "widgets/panel/playback_bar.h"
#include "widgets/panel/sweep_bar.h"
#include "widgets/panel/values_panel.h"

#include <QApplication>
#include <QClipboard>
#include <QMenuBar>

namespace wa {

namespace {

class MenuMaker {
public:
    MenuMaker(QMenuBar& bar, MainWindow& window)
        : m_bar(bar), m_window(window), m_workbench(window.workbench()), m_model(m_workbench.model()),
          m_workspace(window.workspace()) {}

    MainActions make(QAction* coldCaches) {
        addFile();
        addEdit();
        addLaunch();
        addView();
        addPlayback();
        addLessons();
        addGpu(coldCaches);
        m_menu = m_bar.addMenu("&Help");
        add("&Mouse and keys", "F1", [&window = m_window] { showKeys(window); });
        add("&About Warp Atlas", "Ctrl+F1", [&window = m_window] { showAbout(window); });
        return m_main;
    }

private:
    QAction* add(QAction* action, const QString& shortcut) {
        action->setShortcuts(QKeySequence::listFromString(shortcut));
        m_menu->addAction(action);
        m_window.addAction(action);
        return action;
    }

    QAction* add(const QString& text, const QString& shortcut, const std::function<void()>& run) {
        auto* action = new QAction(text, &m_window);
        QObject::connect(action, &QAction::triggered, &m_window, run);
        return add(action, shortcut);
    }

    template <typename Owner, typename Method>
    QAction* add(const QString& text, const QString& shortcut, Owner& owner, Method method) {
        return add(text, shortcut, [&owner, method] { (owner.*method)(); });
    }

    /// A tick that follows `isOn` whenever `signal` is emitted.
    template <typename Sender, typename Signal>
    static QAction* ticked(QAction* action, const Sender& sender, Signal signal,
                           const std::function<bool()>& isOn) {
        action->setCheckable(true);
        action->setChecked(isOn());
        QObject::connect(&sender, signal, action, [action, isOn] { action->setChecked(isOn()); });
        return action;
    }

    void addList(const QString& title, const std::function<void(QMenu&)>& fill) {
        refillOnShow(*m_menu->addMenu(title), fill);
    }

    void addFile() {
        SceneFiles& files = m_window.files();
        Exports& exports = m_window.exports();
        QMenu* file = m_menu = m_bar.addMenu("&File");
        add("&New", "Ctrl+N", files, &SceneFiles::startNew);
        add("&Open…", "Ctrl+O", files, &SceneFiles::chooseAndOpen);
        addList("Open &recent", [&files](QMenu& menu) { files.fillRecent(menu); });
        add("&Save", "Ctrl+S", [&files] { files.save(); });
        add("Save &as…", "Ctrl+Shift+S", [&files] { files.chooseAndSave(); });
        file->addSeparator();
        m_main.exports = m_menu = file->addMenu("&Export");
        add("&Figure as SVG, PNG or PDF…", "Ctrl+Shift+E", exports, &Exports::exportFigure);
        add("&Playback as GIF, PDF or frames…", "Ctrl+K, P", exports, &Exports::exportPlayback);
        add("&Accesses as CSV…", "Ctrl+K, A", exports, &Exports::exportAccesses);
        add("Thread's t&race as CSV…", "Ctrl+K, R", exports, &Exports::exportThreadTrace);
        add("&Timeline for Perfetto…", "Ctrl+K, T", exports, &Exports::exportTimeline);
        m_menu->addSeparator();
        add("&Copy the figure", "Ctrl+Shift+C", exports, &Exports::copyFigure);
        add("Copy the render c&ommand", "Ctrl+K, C", exports, &Exports::copyCommand);
        add("Copy the finding as &Markdown", "Ctrl+K, M", m_workspace.findings(),
            &FindingsPanel::copyFinding);
        m_menu = file;
        file->addSeparator();
        add("&Quit", "Ctrl+Q", m_window, &QWidget::close);
    }

    void addEdit() {
        m_menu = m_bar.addMenu("&Edit");
        add(m_workbench.document().history().createUndoAction(&m_window, "&Undo"), "Ctrl+Z");
        add(m_workbench.document().history().createRedoAction(&m_window, "&Redo"), "Ctrl+Shift+Z; Ctrl+Y");
        m_menu->addSeparator();
        // An editor that has the keyboard takes Ctrl+V for itself.
        add("&Paste as the code", "Ctrl+Shift+V; Ctrl+V", [&workbench = m_workbench] {
            if (const QString text = QApplication::clipboard()->text(); !text.trimmed().isEmpty())
                workbench.replaceCode(text);
        });
        add("&Switch between expression and kernel", "Ctrl+T", m_workspace.code(), &CodePanel::switchForm);
        m_menu->addSeparator();
        add("Go to the &launch", "Ctrl+L", m_workspace.launch(), &LaunchPanel::focusGrid);
        add("Go to the &code", "Ctrl+I", [&code = m_workspace.code()] { code.editor().setFocus(); });
        add("Go to the &values", "Ctrl+J", m_workspace.values(), &ValuesPanel::focusTable);
        add("Go to the next &diagram", "F6", m_workspace.board(), &Board::focusNextView);
        m_menu->addSeparator();
        FindingsPanel& findings = m_workspace.findings();
        add("&Next finding", "F8", [&findings] { findings.selectNext(1); });
        add("Previous &finding", "Shift+F8", [&findings] { findings.selectNext(-1); });
        add("&Apply the fix", "Ctrl+Return", findings, &FindingsPanel::applyFirstFix);
    }

    void addLaunch() {
        m_menu = m_bar.addMenu("L&aunch");
        add("Choose the &kernel or launch…", "Ctrl+K, K", m_workspace.code(), &CodePanel::offerKernels);
        ticked(add("&Cover a size", "Ctrl+Shift+L", m_workspace.launch(), &LaunchPanel::toggleCover), m_model,
               &ViewModel::inputChanged, [&model = m_model] { return model.input().cover != DimText{}; });
        add("Dynamic &shared memory", "Ctrl+K, S", m_workspace.launch(), &LaunchPanel::offerSharedBytes);
        const auto isWritten = [&model = m_model] {
            return model.prepared().job && model.prepared().job->kernel->build == Build::Written;
        };
        ticked(add("As &written, with no optimiser", "Ctrl+B",
                   [&model = m_model, isWritten] {
                       model.apply("change of build", [&](Input& input) {
                           input.build = isWritten() ? Build::Compiled : Build::Written;
                       });
                   }),
               m_model, &ViewModel::preparedChanged, isWritten);
        add("Compiler &options and step limit…", "Ctrl+K, O",
            [&window = m_window] { askForOptions(window); });
        m_menu->addSeparator();
        add("Check &again", "Ctrl+R", m_workbench, &Workbench::checkAgain);
        m_main.cancel =
            add("Ca&ncel the work in progress", "Ctrl+.", m_workbench.activity(), &Activity::cancelAll);
    }

    void addView() {
        MainWindow& window = m_window;
        Workbench& workbench = m_workbench;
        ViewModel& model = m_model;
        QMenu* viewMenu = m_menu = m_bar.addMenu("&View");
        int number = 0;
        for (const char* name :
             {"&Overview", "&Threads", "&Memory", "&Warp", "&Banks", "Time&line", "&Sweep"}) {
            const auto view = static_cast<View>(number++);
            ticked(add(name, QString("Ctrl+%1").arg(number), [&workbench, view] { workbench.setView(view); }),
                   workbench, &Workbench::viewChanged,
                   [&workbench, view] { return workbench.view() == view; });
        }
        m_menu->addSeparator();
        m_menu = viewMenu->addMenu("&Details");
        number = 0;
        for (const char* name :
             {"&Accesses", "&Element", "&GPU", "&Output", "&PTX of the line", "&Notes", "&Differences"}) {
            const auto detail = static_cast<Workspace::Detail>(number++);
            add(name, QString("Alt+%1").arg(number),
                [&window, detail] { window.workspace().toggleDetail(detail); });
        }
        m_menu = viewMenu->addMenu("&Zoom");
        add("&In", "Ctrl++; Ctrl+=", [&window] { window.board().activeView().zoomBy(2); });
        add("&Out", "Ctrl+-", [&window] { window.board().activeView().zoomBy(0.5); });
        add("&Fit", "Ctrl+0", [&window] { window.board().fit(); });
        add("To the &selection", "Ctrl+9", [&window] { window.board().activeView().zoomToSelection(); });
        m_menu = viewMenu->addMenu("Colo&uring");
        addList("&Threads", [&model](QMenu& menu) { fillThreadColourings(menu, model); });
        addList("&Memory", [&model](QMenu& menu) { fillMemoryColourings(menu, model); });
        add("&Next for threads", "F3", [&model] { nextThreadColouring(model); });
        add("Next for m&emory", "F4", [&model] { nextMemoryColouring(model); });
        m_menu = viewMenu;
        ticked(add("3D as an &isometric stack", "Ctrl+Shift+I", [&model] { toggleIsometric(model); }), model,
               &ViewModel::stateChanged, [&model] { return model.state().isometric; });
        m_menu->addSeparator();
        m_main.compare =
            ticked(add("Pin and &compare", "Ctrl+D",
                       [&workbench] { workbench.setComparing(!workbench.comparing()); }),
                   workbench, &Workbench::comparingChanged, [&workbench] { return workbench.comparing(); });
        m_main.compare->setToolTip("Pin the scene as it is, then change it and see both (Ctrl+D)");
        m_main.present = add("&Present", "F11", [&window] { window.setPresenting(!window.presenting()); });
        m_main.present->setToolTip("Full screen, in large type (F11)");
        ticked(add("Dar&k theme", "Ctrl+Shift+D", window, &MainWindow::toggleDark), model,
               &ViewModel::themeChanged, [&model] { return model.theme().palette == Palette::Dark; });
        add("&Reset the layout", "Ctrl+K, L", m_workspace, &Workspace::resetLayout);
    }

    void addPlayback() {
        MainWindow& window = m_window;
        m_menu = m_bar.addMenu("&Playback");
        add("&Play or pause", "F9", [&window] { window.board().playback().togglePlaying(); });
        add("Step &forward", "F10", [&window] { window.board().playback().step(1); });
        add("Step &back", "F7", [&window] { window.board().playback().step(-1); });
        m_menu->addSeparator();
        add("F&aster", "Ctrl+F10", [&window] { window.board().playback().changeSpeed(1); });
        add("&Slower", "Ctrl+F7", [&window] { window.board().playback().changeSpeed(-1); });
        add("Follow the &warp or the block", "Ctrl+F9",
            [&window] { window.board().playback().toggleScope(); });
    }

    void addLessons() {
        Workbench& workbench = m_workbench;
        QMenu* lessons = m_menu = m_bar.addMenu("&Lessons");
        QAction* belowChapters = lessons->addSeparator();
        QObject::connect(&workbench, &Workbench::lessonsListed, lessons,
                         [&workbench, lessons, belowChapters] {
                             QMenu* chapter = nullptr;
                             for (const LessonEntry& lesson : workbench.lessons()) {
                                 if (const QString title = literal(qt(lesson.chapter));
                                     !chapter || chapter->title() != title)
                                     lessons->insertMenu(belowChapters, chapter = new QMenu(title, lessons));
                                 ticked(chapter->addAction(literal(qt(lesson.title)), &workbench,
                                                           [&workbench, name = lesson.name] {
                                                               emit workbench.lessonRequested(name);
                                                           }),
                                        *chapter, &QMenu::aboutToShow, [&workbench, name = lesson.name] {
                                            return workbench.document().lesson() == name;
                                        });
                             }
                         });
        add("&Next step", "Ctrl+PgDown", [&workbench] { workbench.turn(1); });
        add("&Previous step", "Ctrl+PgUp", [&workbench] { workbench.turn(-1); });
        for (const int by : {1, -1}) {
            add(by > 0 ? "Next &lesson" : "Previous l&esson",
                by > 0 ? "Ctrl+Shift+PgDown" : "Ctrl+Shift+PgUp", [&workbench, by] {
                    if (const LessonEntry* lesson = workbench.neighbouringLesson(by))
                        emit workbench.lessonRequested(lesson->name);
                });
        }
        add("&Show or hide the text", "Ctrl+K, H", m_workspace, &Workspace::toggleLesson);
        lessons->addSeparator();
        ticked(add("&Quiz: hide the verdicts", "Ctrl+K, Q",
                   [&workbench] { workbench.setQuiz(!workbench.quiz()); }),
               *lessons, &QMenu::aboutToShow, [&workbench] { return workbench.quiz(); });
        add("&Reveal", "F2", workbench, &Workbench::reveal);
    }

    void addGpu(QAction* coldCaches) {
        MainWindow& window = m_window;
        GpuRuns& gpu = m_workbench.gpu();
        m_menu = m_bar.addMenu("&GPU");
        m_main.run = add("&Run on GPU", "F5", gpu, &GpuRuns::run);
        add("Run a &sweep", "Ctrl+F5", [&window, &gpu] {
            window.workbench().setView(View::Sweep);
            gpu.sweep(window.workspace().board().sweepBar().axis());
        });
        add(coldCaches, "Ctrl+K, W");
        m_menu->addSeparator();
        addList("&Device", [&gpu](QMenu& menu) {
            for (const DeviceInfo& device : gpu.devices()) {
                const auto index = static_cast<std::size_t>(&device - gpu.devices().data());
                addChoice(menu, QString("%1: %2").arg(index).arg(qt(device.name)), &device == gpu.device(),
                          [&gpu, index] { gpu.useDevice(index); });
            }
            if (menu.isEmpty())
                menu.addAction("No GPU")->setEnabled(false);
        });
        add("Remote &host…", "Ctrl+K, G", [&window] { askForHost(window); });
    }

    QMenuBar& m_bar;
    MainWindow& m_window;
    Workbench& m_workbench;
    ViewModel& m_model;
    Workspace& m_workspace;
    QMenu* m_menu = nullptr; ///< the one being filled
    MainActions m_main;
};

} // namespace

MainActions fillMenus(QMenuBar& bar, MainWindow& window, QAction* coldCaches) {
    return MenuMaker(bar, window).make(coldCaches);
}

} // namespace wa
