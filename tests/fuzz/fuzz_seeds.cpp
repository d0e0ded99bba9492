// fuzz_seeds FOLDER: makes valid inputs from the lessons, in a folder for each fuzzer.
#include "app/scene/lessons.h"
#include "gpu/ptx/debug_info.h"
#include "gpu/record/recording_file.h"
#include "gpu/source/prepare.h"
#include "gpu/worker/nvrtc_compiler.h"
#include "gpu/worker/protocol.h"

#include <QTemporaryDir>
#include <fmt/core.h>

#include <fstream>

namespace wa {
namespace {

namespace fs = std::filesystem;

/// The real compiler. All that passes through it is a seed.
class Seeder final : public Compiler {
public:
    explicit Seeder(fs::path folder) : m_folder(std::move(folder)) {}

    void save(const char* fuzzer, std::string_view bytes) const {
        fs::create_directories(m_folder / fuzzer);
        std::ofstream(m_folder / fuzzer / fmt::format("{:x}", std::hash<std::string_view>()(bytes)),
                      std::ios::binary)
            << bytes;
    }

    void saveMessage(const auto& message) const {
        save("worker_message", frameOf(message).substr(kFrameHeadBytes));
    }

    CompileResult compile(const CompileRequest& request, std::stop_token stop) override {
        CompileResult result = m_nvrtc.compile(request, stop);
        if (!result.succeeded) {
            saveMessage(WorkerRequest{
                .kind = WorkerRequest::Kind::Compile,
                .compile = {request.fileName, request.source, {{"a.h", "int a;"}}, request.options}});
            saveMessage(WorkerReply{.compiled = result});
            return result;
        }
        const auto module = ptx::parse(result.ptx, "");
        save("ptx", result.ptx.substr(0, result.ptx.find("\t.section")));
        if (module->debug)
            save("debug_info",
                 fmt::format("{}\xff\xff{}\xff\xff{}", ptx::assembleSection(*module, ".debug_abbrev"),
                             ptx::assembleSection(*module, ".debug_info"),
                             ptx::assembleSection(*module, ".debug_loc")));
        else
            save("source", result.ptx);
        return result;
    }

private:
    fs::path m_folder;
    QTemporaryDir m_scratch;
    NvrtcCompiler m_nvrtc{m_scratch.path().toStdString()};
};

void sow(const fs::path& folder) {
    Seeder seeder(folder);
    Preparer preparer(seeder);
    for (const LessonEntry& entry : listLessons()) {
        const Scene lesson = openLesson(entry.name);
        for (const LessonStep& step : lesson.steps) {
            preparer.prepare(step.stage.input, Missing::Refuse);
            seeder.save("source", step.stage.input.code + "\f#define N 4\fN * 2\f4 x n");
        }
        for (const auto& recording : lesson.recordings)
            seeder.save("recording", saveRecording(abridge(*recording, 8)));
    }
    seeder.saveMessage(Greeting{.version = "1"});
    seeder.saveMessage(
        WorkerRequest{.kind = WorkerRequest::Kind::Launch, .regions = {{}}, .passes = {{}, {}}});
    seeder.saveMessage(WorkerReply{.devices = {{}}, .results = {{}, {}}});
}

} // namespace
} // namespace wa

int main(int argc, char** argv) {
    if (argc != 2)
        return EXIT_FAILURE;
    wa::sow(std::filesystem::absolute(argv[1]));
}
