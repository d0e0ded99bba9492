#include "gpu/record/archive.h"
#include "gpu/worker/local_gpu.h"
#include "gpu/worker/nvrtc_compiler.h"
#include "gpu/worker/protocol.h"
#include "gpu/worker/system.h"

#include <condition_variable>
#include <fmt/core.h>
#include <mutex>
#include <random>
#include <thread>

namespace wa {
namespace {

namespace fs = std::filesystem;

/// The main thread does the work. Another reads requests, so that the end of input ends the process at once,
/// whatever it is doing: that is how a client cancels, and what a lost connection looks like.
class Worker {
public:
    [[noreturn]] void serve() {
        send(frameOf(Greeting{.version = WARPATLAS_VERSION}));
        std::thread([this] { listen(); }).detach();
        for (;;) {
            try {
                send(frameOf(answer(readFrameBody<WorkerRequest>(next()))));
            } catch (const DamagedArchive& damage) {
                fail(fmt::format("The worker could not pass a message: {}.", damage.what()));
            } catch (const std::bad_alloc&) {
                fail("The worker ran out of memory.");
            } catch (const std::exception& error) {
                fail(error.what());
            }
        }
    }

private:
    WorkerReply answer(WorkerRequest request) {
        using Kind = WorkerRequest::Kind;
        switch (request.kind) {
        case Kind::NvrtcVersion: return {.nvrtcVersion = compiler().version()};
        case Kind::Compile: {
            const std::jthread watchdog([&](const std::stop_token& stop) { watch(request.limits, stop); });
            return {.compiled = compiler().compile(request.compile, {})};
        }
        case Kind::Devices: return {.devices = gpu().devices({})};
        case Kind::Open: return {.baseline = gpu().open(request.device, request.regions, {})};
        case Kind::Write:
            gpu().write(request.region, request.offset, std::move(request.bytes), {});
            return {};
        case Kind::Launch: return {.results = gpu().launch(request.passes, {})};
        }
        throw DamagedArchive("the request is of no known kind");
    }

    NvrtcCompiler& compiler() { return m_compiler ? *m_compiler : m_compiler.emplace(m_scratch); }
    LocalGpu& gpu() { return m_gpu ? *m_gpu : m_gpu.emplace(); }

    void watch(const CompileLimits& limits, const std::stop_token& stop) {
        const Usage before = usage();
        const auto deadline =
            std::chrono::steady_clock::now() + std::chrono::duration<double>(3 * limits.seconds);
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any stopped;
        while (!stopped.wait_for(lock, stop, std::chrono::milliseconds(20),
                                 [&] { return stop.stop_requested(); })) {
            const Usage now = usage();
            const char* hint = "Look for a macro, template or #include that expands without end.";
            if (now.peakBytes > std::max(before.peakBytes, limits.megabytes << 20))
                fail(fmt::format("Compiling needed more than the limit of {} MiB. {}", limits.megabytes,
                                 hint));
            if (now.processorSeconds - before.processorSeconds > limits.seconds ||
                std::chrono::steady_clock::now() > deadline)
                fail(fmt::format("Compiling took more than the limit of {:g} s. {}", limits.seconds, hint));
        }
    }

    [[noreturn]] void listen() {
        const auto read = [this](std::size_t count) {
            std::string bytes(count, 0);
            if (std::fread(bytes.data(), 1, count, m_in) != count)
                quit(EXIT_SUCCESS);
            return bytes;
        };
        try {
            for (;;) {
                std::string body = read(readFrameHead(read(kFrameHeadBytes)));
                std::unique_lock lock(m_inboxMutex);
                m_inboxChanged.wait(lock, [this] { return !m_inbox; });
                m_inbox = std::move(body);
                m_inboxChanged.notify_all();
            }
        } catch (const std::exception& error) {
            fail(fmt::format("The worker could not read a message: {}.", error.what()));
        }
    }

    std::string next() {
        std::unique_lock lock(m_inboxMutex);
        m_inboxChanged.wait(lock, [this] { return m_inbox.has_value(); });
        m_inboxChanged.notify_all();
        return *std::exchange(m_inbox, std::nullopt);
    }

    void send(const std::string& frame) {
        const std::lock_guard lock(m_outMutex);
        if (std::fwrite(frame.data(), 1, frame.size(), m_out) != frame.size() || std::fflush(m_out) != 0)
            quit(EXIT_FAILURE);
    }

    [[noreturn]] void fail(const std::string& error) {
        const std::lock_guard lock(m_outMutex); // nothing may follow this reply
        send(frameOf(WorkerReply{.error = error}));
        quit(EXIT_FAILURE);
    }

    /// No destructors: the driver's would wait for a running kernel.
    [[noreturn]] void quit(int status) const {
        std::error_code ignored;
        fs::remove_all(m_scratch, ignored);
        std::_Exit(status);
    }

    static fs::path scratchName() {
        std::random_device random;
        std::error_code ignored;
        return fs::absolute(fs::temp_directory_path(ignored), ignored) /
               fmt::format("warpatlas-{:08x}{:08x}", random(), random());
    }

    std::FILE* m_in = takeStream(stdin);
    std::FILE* m_out = takeStream(stdout);
    const fs::path m_scratch = scratchName();
    std::recursive_mutex m_outMutex;
    std::mutex m_inboxMutex;
    std::condition_variable m_inboxChanged;
    std::optional<std::string> m_inbox;
    std::optional<NvrtcCompiler> m_compiler;
    std::optional<LocalGpu> m_gpu;
};

} // namespace
} // namespace wa

int main(int argc, char**) {
    if (argc > 1) {
        fmt::print(
            "warpatlas-worker {} (protocol {})\nwarpatlas starts this program, here or through ssh, to "
            "compile and to use a GPU. It takes no options.\n",
            WARPATLAS_VERSION, wa::kProtocolVersion);
        return EXIT_SUCCESS;
    }
    wa::Worker().serve();
}
