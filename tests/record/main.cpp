#include "tests/record/jobs.h"
#include "tests/record/support.h"

std::vector<wa::SuiteMaker>& wa::suites() {
    static std::vector<SuiteMaker> makers;
    return makers;
}

std::string wa::failureOf(const std::function<void()>& work) {
    try {
        work();
    } catch (const std::exception& error) {
        return error.what();
    }
    return kNoFailure;
}

/// record_test [SUITE [Qt Test's options]]
int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    QStringList arguments = QCoreApplication::arguments();
    const QString only =
        arguments.size() > 1 && arguments[1].endsWith("Test") ? arguments.takeAt(1) : QString();
    int failures = 0, run = 0;
    for (const wa::SuiteMaker make : wa::suites()) {
        const std::unique_ptr<QObject> suite(make());
        if (only.isEmpty() || only == suite->metaObject()->className()) {
            failures += QTest::qExec(suite.get(), arguments);
            ++run;
        }
    }
    wa::stopSharedWorker();
    return failures == 0 && run > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
