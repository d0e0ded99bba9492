#include "gpu/sim/print.h"

#include "gpu/launch/arithmetic.h"

#include <algorithm>
#include <array>
#include <cstdio>

namespace wa::sim {
namespace {

constexpr std::size_t kMaxString = 4096;
constexpr int kMaxWidth = 1024;

class Formatter {
public:
    Formatter(const Peek& peek, std::string format, std::uint64_t arguments)
        : m_peek(peek), m_format(std::move(format)), m_next(arguments) {}

    Printed run() {
        while (m_at < m_format.size()) {
            const char c = m_format[m_at++];
            if (c != '%' || accept("%") != 0)
                m_result.text += c;
            else
                convert();
        }
        return m_result;
    }

private:
    char accept(std::string_view choices) {
        return m_at < m_format.size() && choices.find(m_format[m_at]) != std::string_view::npos
                   ? m_format[m_at++]
                   : '\0';
    }

    std::uint64_t argument(unsigned bytes) {
        ++m_result.arguments;
        m_next = roundUp(m_next, bytes);
        std::uint64_t value = 0;
        for (unsigned n = 0; n < bytes; ++n)
            value |= std::to_integer<std::uint64_t>(m_peek(m_next++).value_or(std::byte{0})) << 8 * n;
        return value;
    }

    int number() {
        if (accept("*") != 0)
            return std::clamp(static_cast<std::int32_t>(argument(4)), -kMaxWidth, kMaxWidth);
        int value = 0;
        while (const char digit = accept("0123456789"))
            value = std::min(10 * value + digit - '0', kMaxWidth);
        return value;
    }

    /// The specification is built from checked pieces, so the host's printf never sees the user's text.
    void convert() {
        const std::size_t begin = m_at - 1;
        std::string specification = "%";
        while (const char flag = accept("-+ #0"))
            specification += flag;
        const int width = number(), precision = accept(".") != 0 ? number() : -1;
        unsigned bits = 32;
        while (const char length = accept("hlzjtL"))
            bits = length == 'h' ? std::max(bits / 2, 8U) : 64;
        const auto append = [&](const std::string& conversion, auto value) {
            std::array<char, 2 * kMaxString> text{};
            std::snprintf(text.data(), text.size(), (specification + "*.*" + conversion).c_str(), width,
                          precision, value);
            m_result.text += text.data();
        };
        const auto integer = [&] { return argument(bits == 64 ? 8 : 4) << (64 - bits); };
        if (accept("di") != 0)
            append("lld", static_cast<long long>(integer()) >> (64 - bits));
        else if (const char base = accept("uoxX"))
            append(std::string("ll") + base, static_cast<unsigned long long>(integer()) >> (64 - bits));
        else if (const char style = accept("fFeEgGaA"))
            append({style}, std::bit_cast<double>(argument(8)));
        else if (accept("c") != 0)
            append("s", std::string(1, static_cast<char>(argument(4))).c_str());
        else if (accept("s") != 0)
            append("s", readString(m_peek, argument(8)).c_str());
        else if (accept("p") != 0)
            specification += '#', append("llx", static_cast<unsigned long long>(argument(8)));
        else
            m_result.text += m_format.substr(begin, m_at - begin);
    }

    const Peek& m_peek;
    std::string m_format;
    std::uint64_t m_next;
    std::size_t m_at = 0;
    Printed m_result;
};

} // namespace

std::string readString(const Peek& peek, std::uint64_t address) {
    std::string text;
    for (auto byte = peek(address); byte && *byte != std::byte{0} && text.size() < kMaxString;
         byte = peek(++address))
        text += static_cast<char>(*byte);
    return text;
}

Printed formatPrint(const Peek& peek, std::uint64_t format, std::uint64_t arguments) {
    return Formatter(peek, readString(peek, format), arguments).run();
}

} // namespace wa::sim
