#include "gpu/source/compile_log.h"

#include "gpu/source/tokens.h"

#include <charconv>
#include <optional>

namespace wa::source {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
/// The log shows source lines behind two spaces.
constexpr int kIndent = 2;

int leadingNumber(std::string_view text) {
    int number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

struct Heading {
    std::string_view file, severity, message;
    int line = 0;
};

/// "input.cu(4): warning #177-D: message"
std::optional<Heading> readHeading(std::string_view line) {
    const std::size_t place = line.find(": ");
    if (place == kNowhere || line.starts_with(' '))
        return std::nullopt;
    if (line.starts_with("error"))
        return Heading{"", "error", line.substr(place + 2)};
    const std::size_t severity = line.find(": ", place + 2);
    if (severity == kNowhere)
        return std::nullopt;
    Heading heading{"", line.substr(place + 2, severity - place - 2), line.substr(severity + 2)};
    if (const std::size_t open = line.rfind('(', place); open != kNowhere) {
        heading.file = line.substr(0, open);
        heading.line = leadingNumber(line.substr(open + 1));
    }
    return heading;
}

} // namespace

std::string_view quotedAfter(std::string_view text, std::string_view lead) {
    const std::size_t at = text.find(std::string(lead) + '"');
    if (at == kNowhere)
        return {};
    text.remove_prefix(at + lead.size() + 1);
    return text.substr(0, text.find('"'));
}

std::string_view LogEntry::undefinedName() const {
    return message.ends_with("is undefined") ? quotedAfter(message, "identifier ") : std::string_view();
}

std::vector<LogEntry> parseLog(std::string_view log, std::string_view userFile) {
    std::vector<LogEntry> entries;
    bool awaitsCaret = false;
    const std::string ofUserFile = " of " + std::string(userFile);
    for (std::size_t begin = 0, end = 0; begin < log.size(); begin = end + 1) {
        end = std::min(log.find('\n', begin), log.size());
        const std::string_view line = log.substr(begin, end - begin);
        const std::optional<Heading> heading = readHeading(line);
        const bool error = heading && heading->severity.find("error") != kNowhere;
        if (error || (heading && heading->severity.starts_with("warning"))) {
            entries.push_back(
                {error, std::string(heading->file), heading->line, 0, std::string(heading->message)});
            awaitsCaret = true;
        } else if (entries.empty()) {
            continue;
        } else if (heading && heading->severity.starts_with("note")) {
            entries.back().notes += std::string(heading->message) + '\n';
            awaitsCaret = false;
        } else if (awaitsCaret && trimmed(line) == "^") {
            entries.back().column = static_cast<int>(line.find('^')) + 1 - kIndent;
            awaitsCaret = false;
        } else if (awaitsCaret && trimmed(line).starts_with("argument types are:")) {
            entries.back().message += "; " + std::string(trimmed(line));
        } else if (const std::size_t at = line.rfind(" at line ");
                   at != kNowhere && line.ends_with(ofUserFile) && entries.back().error &&
                   entries.back().file != userFile) {
            entries.back().file = userFile;
            entries.back().line = leadingNumber(line.substr(at + std::string_view(" at line ").size()));
            entries.back().column = 0;
        }
    }
    return entries;
}

} // namespace wa::source
