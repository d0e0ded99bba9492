#include "tests/window/driver.h"

#include "widgets/panel/board.h"
#include "widgets/panel/code_editor.h"
#include "widgets/panel/code_panel.h"
#include "widgets/panel/diagram_view.h"

#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QPushButton>
#include <QSettings>
#include <QTableWidget>
#include <QTest>

namespace wa {

namespace {

/// Long enough for a loaded machine or a sanitizer. Nothing waits this long unless it has failed.
constexpr int kPatienceMs = 180'000;

template <typename Widget>
Widget& firstVisible(const QWidget& parent, const QString& what, const auto& accept) {
    QCoreApplication::sendPostedEvents(); // shows widgets that were just added
    for (Widget* widget : parent.findChildren<Widget*>())
        if (widget->isVisible() && accept(*widget))
            return *widget;
    throw std::runtime_error("Not on screen: " + what.toStdString());
}

void clickIn(const QWidget& parent, const QString& name) {
    QTest::mouseClick(&firstVisible<QAbstractButton>(parent, name,
                                                     [&](const QAbstractButton& button) {
                                                         return button.accessibleName() == name ||
                                                                button.text().remove('&').startsWith(name);
                                                     }),
                      Qt::LeftButton);
}

std::shared_ptr<Gpu> noGpu(const std::string& /*host*/) {
    throw GpuError("This machine has no NVIDIA driver.");
}

} // namespace

PrivateSettings::PrivateSettings() {
    QCoreApplication::setOrganizationName("warpatlas-tests");
    QSettings::setDefaultFormat(QSettings::IniFormat);
    QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, path("settings"));
    QSettings().setValue("dark", false);
    QSettings().setValue("layout/drawerOpen", true); // as on a large screen
    QSettings().setValue("recoveryFolder", path("recovery"));
}

QString PrivateSettings::write(const QString& name, const QByteArray& bytes) const {
    QFile file(path(name));
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size())
        throw std::runtime_error("Cannot write " + name.toStdString());
    return file.fileName();
}

QByteArray PrivateSettings::read(const QString& name) const {
    QFile file(path(name));
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

Scene expressionScene(const std::string& expression, const char* grid, const char* block) {
    Scene scene;
    scene.input = {.expression = expression, .grid = splitDim(grid), .block = splitDim(block)};
    return scene;
}

Scene codeScene(const std::string& code, const char* grid, const char* block) {
    Scene scene = expressionScene({}, grid, block);
    scene.input.form = Input::Form::Code;
    scene.input.code = code;
    return scene;
}

Driver::Driver(std::optional<Scene> scene, const WindowOptions& options, GpuSource gpus)
    : m_window(std::move(scene), options, gpus ? std::move(gpus) : noGpu) {
    m_window.resize(1600, 1000);
    m_window.show();
    m_window.activateWindow();
    await([&] { return m_window.isActiveWindow(); });
}

CodeEditor& Driver::editor() {
    return m_window.workspace().code().editor();
}

DiagramView& Driver::view(View view, const char* board) {
    const auto& parent =
        firstVisible<Board>(m_window, board, [&](const Board& b) { return b.objectName() == board; });
    return firstVisible<DiagramView>(parent, "the view",
                                     [&](const DiagramView& v) { return v.view() == view; });
}

QWidget& Driver::widget(const QString& name) {
    return firstVisible<QWidget>(m_window, name,
                                 [&](const QWidget& w) { return w.accessibleName() == name; });
}

QTableWidget& Driver::table(const QString& name) {
    return dynamic_cast<QTableWidget&>(widget(name));
}

void Driver::await(const std::function<bool()>& done) {
    const QDeadlineTimer deadline(kPatienceMs);
    QTimer wake;
    wake.start(20);
    while (!done()) {
        if (deadline.hasExpired())
            throw std::runtime_error("What was awaited never came.");
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
}

void Driver::settle() {
    await([&] {
        // One job's end can start the next by way of a layout and a timer.
        for (int turn = 0; turn < 3 && workbench().activity().idle(); ++turn)
            QCoreApplication::processEvents();
        return workbench().activity().idle();
    });
}

void Driver::press(const QString& keys) {
    m_window.activateWindow();
    await([&] { return m_window.isActiveWindow(); });
    const QKeySequence sequence(keys);
    for (int at = 0; at < sequence.count(); ++at)
        QTest::keyClick(m_window.windowHandle(), sequence[at].key(), sequence[at].keyboardModifiers());
}

void Driver::type(const QString& field, const QString& text) {
    QWidget& target = widget(field);
    target.setFocus();
    QTest::keyClick(&target, Qt::Key_A, Qt::ControlModifier);
    if (text.isEmpty())
        QTest::keyClick(&target, Qt::Key_Delete);
    QTest::keyClicks(&target, text);
}

void Driver::typeInCell(const QString& row, int column, const QString& text) {
    QTableWidget& values = table("Table of values and buffers");
    for (const QTableWidgetItem* item : values.findItems(row, Qt::MatchCaseSensitive)) {
        if (item->column() != 0)
            continue;
        const QTableWidgetItem* cell = values.item(item->row(), column);
        values.scrollToItem(cell);
        QTest::mouseClick(values.viewport(), Qt::LeftButton, {}, values.visualItemRect(cell).center());
        type(cell->data(Qt::AccessibleDescriptionRole).toString(), text);
        return;
    }
    throw std::runtime_error("Not in the table: " + row.toStdString());
}

void Driver::click(const QString& button) {
    clickIn(m_window, button);
}

void Driver::paste(const QString& text) {
    QGuiApplication::clipboard()->setText(text);
    editor().setFocus();
    press("Ctrl+A");
    press("Ctrl+V");
}

void Driver::answer(std::vector<std::function<void(QDialog&)>> answers) {
    if (answers.empty())
        return;
    QTimer::singleShot(5, &m_window, [this, answers]() mutable {
        auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
        if (!dialog) {
            answer(answers);
            return;
        }
        answer({answers.begin() + 1, answers.end()});
        answers.front()(*dialog);
    });
}

std::function<void(QDialog&)> Driver::withButton(const QString& text) {
    return [text](QDialog& dialog) { clickIn(dialog, text); };
}

std::function<void(QDialog&)> Driver::withFile(const QString& path) {
    return [path](QDialog& dialog) {
        dialog.findChild<QLineEdit*>("fileNameEdit")->setText(path);
        dialog.accept();
    };
}

QString Driver::words() {
    QCoreApplication::sendPostedEvents();
    QStringList lines;
    for (const QWidget* child : m_window.findChildren<QWidget*>())
        if (child->isVisible() &&
            (qobject_cast<const QLabel*>(child) || qobject_cast<const QAbstractButton*>(child)))
            lines << child->property("text").toString();
    return lines.join('\n');
}

QPoint Driver::pixelOf(const DiagramView& view, const std::function<bool(const Selection&)>& wanted) {
    for (int y = 0; y < view.height(); y += 3)
        for (int x = 0; x < view.width(); x += 3)
            if (const auto picked = view.diagram().pick(QPointF(x, y)); picked && wanted(*picked))
                return {x, y};
    throw std::runtime_error("No pixel selects that.");
}

void Driver::pointAt(DiagramView& view, QPoint pixel) {
    QMouseEvent move(QEvent::MouseMove, pixel, view.mapToGlobal(pixel), Qt::NoButton, {}, {});
    QCoreApplication::sendEvent(&view, &move);
}

} // namespace wa
