#include "gpu/launch/error.h"
#include "gpu/record/recording_file.h"

#include <cstdlib>

/// Any bytes load as a recording or are refused. One that loaded can be looked at, abridged and saved again.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    wa::Recording recording;
    try {
        recording = wa::loadRecording({reinterpret_cast<const char*>(data), size});
    } catch (const wa::InputError&) {
        return 0;
    }
    for (const wa::WarpId warp : {wa::WarpId{0, 0}, wa::WarpId{recording.launch.blocks() - 1, 1}}) {
        recording.spanOf(warp);
        recording.cyclesOf(warp);
        recording.detailOf(warp.block);
    }
    wa::loadRecording(wa::saveRecording(wa::abridge(recording, 8)));
    if (wa::loadRecording(wa::saveRecording(recording)) != recording)
        std::abort();
    return 0;
}
