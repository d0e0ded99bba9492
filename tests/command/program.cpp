#include "tests/command/program.h"

#include <QCoreApplication>
#include <QDir>
#include <QJsonDocument>
#include <QProcess>

namespace wa::test {

QJsonValue Outcome::json() const {
    return QJsonDocument::fromJson(out.toUtf8()).object();
}

Sandbox::Sandbox() : environment(QProcessEnvironment::systemEnvironment()) {
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
        environment.remove(name);
    environment.insert("PATH", QCoreApplication::applicationDirPath() + QDir::listSeparator() +
                                   environment.value("PATH"));
}

Outcome Sandbox::run(const QStringList& arguments, const QByteArray& input) const {
    return start(QCoreApplication::applicationDirPath() + "/warpatlas", arguments, input);
}

Outcome Sandbox::shell(const QString& script) const {
    return start("bash", {"-e", "-o", "pipefail", "-c", script}, {});
}

Outcome Sandbox::start(const QString& program, const QStringList& arguments, const QByteArray& input) const {
    QProcess process;
    process.setWorkingDirectory(m_folder.path());
    process.setProcessEnvironment(environment);
    process.start(program, arguments);
    process.write(input);
    process.closeWriteChannel();
    const bool ended = process.waitForFinished(280'000) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, process.readAllStandardOutput(), process.readAllStandardError()};
}

void Sandbox::write(const QString& name, const QByteArray& bytes) const {
    QDir().mkpath(QFileInfo(path(name)).path());
    QFile file(path(name));
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size())
        qFatal("Cannot write %s", qPrintable(path(name)));
}

QByteArray Sandbox::read(const QString& name) const {
    return contentsOf(path(name));
}

QStringList Sandbox::files() const {
    return QDir(m_folder.path()).entryList(QDir::Files | QDir::Hidden);
}

QByteArray contentsOf(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace wa::test
