#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace wa::sim {

/// One byte of simulated memory, or nothing at a bad address.
using Peek = std::function<std::optional<std::byte>(std::uint64_t address)>;

std::string readString(const Peek& peek, std::uint64_t address);

struct Printed {
    std::string text;
    std::uint32_t arguments = 0; ///< which is what printf returns on a GPU
};
/// `arguments` points to the values, each aligned to its own size.
Printed formatPrint(const Peek& peek, std::uint64_t format, std::uint64_t arguments);

} // namespace wa::sim
