#pragma once

#include <QTest>
#include <functional>

namespace wa {

using SuiteMaker = QObject* (*)();
/// The suites of this program, which main() runs in turn.
std::vector<SuiteMaker>& suites();

inline constexpr const char* kNoFailure = "nothing was thrown";
/// The message of what `work` throws, or kNoFailure.
std::string failureOf(const std::function<void()>& work);

/// `part` if the text has it, or else the whole text, for a failure to show.
inline QString partOrWhole(const std::string& text, const std::string& part) {
    return QString::fromStdString(text.find(part) != std::string::npos ? part : text);
}

class ScopedEnvironment {
public:
    ScopedEnvironment(const char* name, const QString& value) : m_name(name), m_old(qgetenv(name)) {
        qputenv(name, value.toLocal8Bit());
    }
    ~ScopedEnvironment() { m_old.isNull() ? qunsetenv(m_name) : qputenv(m_name, m_old); }

private:
    const char* m_name;
    QByteArray m_old;
};

/// Workers that start while this exists load mock_driver.cpp in place of NVIDIA's driver.
struct MockDriver : ScopedEnvironment {
    MockDriver() : ScopedEnvironment("LD_LIBRARY_PATH", folder()) {}
    static QString folder() { return QCoreApplication::applicationDirPath() + "/../tests/record/mock"; }
};

} // namespace wa

#define WA_SUITE(Suite)                                                                                      \
    [[maybe_unused]] const auto k##Suite = wa::suites().emplace_back([]() -> QObject* { return new Suite; });

#define WA_CONTAINS(text, part) QCOMPARE(wa::partOrWhole(text, part), QString::fromStdString(part))

#define WA_NEEDS_GPU(gpu)                                                                                    \
    do {                                                                                                     \
        if (const std::string reason = wa::failureOf([&] { (gpu).devices({}); }); reason != wa::kNoFailure)  \
            QSKIP(reason.c_str());                                                                           \
    } while (false)
