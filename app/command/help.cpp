#include "app/command/commands.h"

#include <QStringList>
#include <fmt/core.h>

#include <algorithm>

namespace wa {
namespace {

struct Usage {
    const char* synopsis;
    const char* purpose;
    const char* examples;
};

/// In the order of Command.
constexpr std::array<Usage, kCommandNames.size()> kUsages{{
    {"[INPUT] [OPTIONS]", "Open the window",
     "  warpatlas --index 'y * W + x' --grid 2,2 --block 17,17 --set W=34\n"
     "  warpatlas --lesson strides\n"},
    {"check INPUT [OPTIONS]", "Count accesses and find mistakes",
     "  warpatlas check --index 'x * 64 + y' --grid 2,8 --block 32,8\n"
     "  warpatlas check scale.cu --grid 4 --block 256 --set n=1000 --buffer v=1000:i --json\n"},
    {"render INPUT [OPTIONS] -o FILE", "Draw a figure as SVG, PNG, PDF or GIF",
     "  warpatlas render --index tid --grid 1 --block 17,17 --view threads -o warps.svg\n"
     "  warpatlas render --index 'y * 32 + x' --cover 32,32 --block 4,32 --compare '--block 32,4' -o "
     "shapes.pdf\n"},
    {"sweep INPUT [OPTIONS]", "Vary the block or a value; write CSV or JSON",
     "  warpatlas sweep --index 'x * stride' --grid 4 --block 256 --vary stride=1..8\n"},
    {"export INPUT --what KIND [OPTIONS]", "Write a table, trace, finding or timeline",
     "  warpatlas export --lesson transpose-tiled --what accesses -o accesses.csv\n"},
    {"save INPUT [OPTIONS] -o FILE", "Save a scene, with --gpu its recording too",
     "  warpatlas save --lesson strides -o my-lesson.warpatlas\n"},
    {"lessons [INPUT] [--verify]", "List the lessons, or print or check one",
     "  warpatlas lessons --lesson offsets\n"},
}};

constexpr std::size_t kHelpColumn = 33, kLineLength = 100;

std::string optionHelp(const Option& option) {
    std::string text,
        line = fmt::format("  {:<{}}", option.spelling() + ' ' + option.valueName, kHelpColumn - 3);
    for (const auto& word : QString::fromStdString(option.help).split(' ')) {
        if (line.size() + 1 + static_cast<std::size_t>(word.size()) > kLineLength)
            text += std::exchange(line, std::string(kHelpColumn - 1, ' ')) + '\n';
        line += ' ' + word.toStdString();
    }
    return text + line + '\n';
}

} // namespace

std::string helpText(Command command) {
    const bool general = command == Command::Window;
    const auto usages = general
                            ? std::span<const Usage>(kUsages)
                            : std::span<const Usage>(kUsages).subspan(static_cast<std::size_t>(command), 1);
    std::string text = general ? "Warp Atlas shows how CUDA threads, warps and blocks meet memory.\n\n" : "";
    for (const auto& usage : usages)
        text += fmt::format("  warpatlas {:<36} {}\n", usage.synopsis, usage.purpose);
    text += "\nINPUT is a file (CUDA text, PTX or a scene), - for standard input, --index EXPR or --lesson "
            "NAME.\n"
            "EXPR knows CUDA's built-ins, x, y and z (the thread's place in the grid) and tid (its ID).\n"
            "\nExamples:\n";
    for (const auto& usage : usages)
        text += usage.examples;

    std::string title;
    for (const auto& group : optionGroups()) {
        if (std::ranges::count(group.commands, command) == 0)
            continue;
        if (std::exchange(title, group.title) != group.title)
            text += fmt::format("\n{}:\n", title);
        for (const auto& option : group.options)
            text += option.help.empty() ? "" : optionHelp(option);
    }
    text += "\nExit status: 0 no errors, 1 a finding is an error, 2 the input could not be analysed.\n";
    return general ? text + "'warpatlas COMMAND --help' lists a command's own options; --version names Qt "
                            "and NVRTC.\n"
                   : text;
}

} // namespace wa
