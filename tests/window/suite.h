#pragma once

#include "tests/window/driver.h"

#include <QTest>

namespace wa {

/// A suite whose every test starts as a first start does, with no settings.
class WindowSuite : public QObject {
    Q_OBJECT

public:
    static inline std::vector<QObject* (*)()> makers;

protected:
    std::optional<PrivateSettings> m_home;

private slots:
    void init() { m_home.emplace(); }
};

inline constexpr const char* kCopyKernel = R"(__global__ void copy(float* out, const float* in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float v = in[i * 2];
        out[i] = v + 1;
    }
}
)";

/// Two blocks of 64, whose loads have a stride of two.
inline Scene copyScene() {
    Scene scene = codeScene(kCopyKernel, "2", "64");
    scene.input.values["n"] = "128";
    scene.input.buffers = {{"in", {"256", "i"}}, {"out", {"128"}}};
    return scene;
}

} // namespace wa

#define WA_WINDOW_SUITE(Suite)                                                                               \
    [[maybe_unused]] const auto k##Suite =                                                                   \
        wa::WindowSuite::makers.emplace_back([]() -> QObject* { return new Suite; });

#define WA_SHOWS(driver, text) QVERIFY2((driver).shows(text), qPrintable((driver).words()))
