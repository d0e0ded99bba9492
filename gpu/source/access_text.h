#pragma once

#include "gpu/source/input.h"

namespace wa {

/// The user's own words for accesses. It reads the text once, so keep it for as long as the input stands.
class AccessText {
public:
    explicit AccessText(const Input& input);
    ~AccessText();

    /// "in[y * W + x]", for the line and column of a Site. The compiler locates statements, not accesses, so
    /// several of one kind to one buffer come joined by commas. An access through another name gives the
    /// statement's only one of that kind, or else the buffer's name.
    std::string at(int line, int column, std::string_view buffer, AccessKind kind) const;

private:
    struct Text;
    std::unique_ptr<const Text> m_text;
};

} // namespace wa
