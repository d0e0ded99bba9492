#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wa::source {

/// One error or warning of NVRTC.
struct LogEntry {
    bool error = true;
    std::string file;         ///< empty at the end of the source
    int line = 0, column = 0; ///< the column counts bytes; 0 if unknown
    std::string message;
    std::string notes; ///< the messages of the notes that follow it

    /// The identifier that it calls undefined, or nothing.
    std::string_view undefinedName() const;
};

/// An entry that arises inside a library template is moved to the line of `userFile` that uses it.
std::vector<LogEntry> parseLog(std::string_view log, std::string_view userFile);

/// The text between the double quotes that follow `lead`, or nothing.
std::string_view quotedAfter(std::string_view text, std::string_view lead);

} // namespace wa::source
