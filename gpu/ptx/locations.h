#pragma once

#include "gpu/ptx/module.h"

#include <tuple>

namespace wa::ptx {

class Lexer;

/// Follows .loc directives. Files are named at the end of a module, so places are resolved last.
class Locations {
public:
    void beginFunction() { m_current = kNone; }
    /// Reads what follows ".loc".
    void parse(Lexer& lexer);
    /// Gives the statement's id.
    std::uint32_t addStatement(int ptxLine);
    void resolve(Module& module, std::string_view userFile) const;

private:
    static constexpr std::size_t kNone = SIZE_MAX;
    struct Place {
        Location location;
        std::size_t inlinedAt = kNone;
    };
    struct Use {
        std::size_t place;
        int ptxLine;
    };

    std::vector<Place> m_places;
    std::map<std::tuple<int, int, int>, std::size_t> m_latest;
    std::vector<Use> m_uses;
    std::size_t m_current = kNone;
};

} // namespace wa::ptx
