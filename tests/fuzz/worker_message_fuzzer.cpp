#include "gpu/record/archive.h"
#include "gpu/worker/protocol.h"

#include <cstdlib>

namespace {

template <class Message>
void read(std::string_view body) {
    std::string frame;
    try {
        frame = wa::frameOf(wa::readFrameBody<Message>(body));
    } catch (const wa::DamagedArchive&) {
        return;
    }
    if (wa::readFrameHead(frame.substr(0, wa::kFrameHeadBytes)) != frame.size() - wa::kFrameHeadBytes ||
        wa::frameOf(wa::readFrameBody<Message>(frame.substr(wa::kFrameHeadBytes))) != frame)
        std::abort();
}

} // namespace

/// Any body of a frame is a message or is refused, and a message that was read can be sent and read again.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view body(reinterpret_cast<const char*>(data), size);
    read<wa::Greeting>(body);
    read<wa::WorkerRequest>(body);
    read<wa::WorkerReply>(body);
    return 0;
}
