#pragma once

#include "app/scene/stage_options.h"

namespace wa {

enum class Command : std::uint8_t { Window, Check, Render, Sweep, Export, Save, Lessons };

/// The window has no name: it is what opens when none is given.
inline constexpr std::array<std::string_view, 7> kCommandNames{"",       "check", "render", "sweep",
                                                               "export", "save",  "lessons"};

struct Option {
    std::string name;      ///< without dashes
    std::string valueName; ///< empty for a switch
    std::string help;      ///< empty to leave it out of --help

    std::string spelling() const { return (name.size() == 1 ? "-" : "--") + name; }
};

/// Options that belong together, and the commands that take them.
struct OptionGroup {
    std::string title;
    std::vector<Command> commands;
    std::vector<Option> options;
};

const std::vector<OptionGroup>& optionGroups();

} // namespace wa
