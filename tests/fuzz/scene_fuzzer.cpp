#include "app/scene/scene_file.h"
#include "gpu/launch/error.h"

#include <cstdlib>

/// Any text opens as a scene or is refused, and a scene that opened can be saved and opened again.
/// The files in resources/lessons make a good corpus.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    wa::Scene scene;
    try {
        scene = wa::parseScene({reinterpret_cast<const char*>(data), size}, "");
    } catch (const wa::InputError&) {
        return 0;
    }
    for (const auto& step : scene.steps) {
        wa::claimsOf(step.text);
        wa::readable(step.text);
    }
    if (wa::parseScene(wa::formatScene(scene, ""), "").steps.size() != scene.steps.size())
        std::abort();
    return 0;
}
