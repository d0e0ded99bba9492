#pragma once

#include <stdexcept>
#include <string>

namespace wa {

/// The input cannot be analysed. The message names the cause, in words meant for the user.
struct InputError : std::runtime_error {
    explicit InputError(const std::string& message, int atLine = 0) : runtime_error(message), line(atLine) {}
    int line; ///< in the user's text, from 1; 0 if no line is to blame
};

/// Thrown out of any work whose stop token was triggered.
struct Cancelled : std::runtime_error {
    Cancelled() : runtime_error("cancelled") {}
};

} // namespace wa
