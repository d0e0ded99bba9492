#include "gpu/launch/error.h"
#include "gpu/ptx/debug_info.h"

/// The bytes are those of three sections, parted by "\xff\xff".
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    std::string_view rest(reinterpret_cast<const char*>(data), size);
    wa::ptx::Module module;
    for (const char* name : {".debug_abbrev", ".debug_info", ".debug_loc"}) {
        const std::string_view bytes = rest.substr(0, rest.find("\xff\xff"));
        rest.remove_prefix(std::min(bytes.size() + 2, rest.size()));
        const auto begin = static_cast<std::uint32_t>(module.text.size());
        // A section that starts with a dot is taken as the text of one.
        if (bytes.starts_with('.'))
            module.text += bytes;
        else
            for (const char byte : bytes)
                module.text += " .b8 " + std::to_string(static_cast<unsigned char>(byte));
        module.sections[name] = {begin, static_cast<std::uint32_t>(module.text.size())};
    }
    try {
        const wa::ptx::DebugInfo info = wa::ptx::readDebugInfo(module);
        for (const auto& [id, type] : info.types)
            info.flatten(id);
    } catch (const wa::InputError&) {
        return 0;
    }
    return 0;
}
