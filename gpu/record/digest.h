#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace wa {

inline constexpr std::uint64_t kMixMultiplier = 0xd6e8feb86659fd93ULL;

/// A permutation that spreads each bit over all 64. The probes compute the same on the GPU.
constexpr std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 32)) * kMixMultiplier;
    x = (x ^ (x >> 32)) * kMixMultiplier;
    return x ^ (x >> 32);
}

/// A hash that, unlike std::hash, is the same on every machine, since recordings are saved with it.
class Digest {
public:
    Digest& add(std::uint64_t number) {
        m_value = mix(m_value + number + 1);
        return *this;
    }
    Digest& add(std::span<const std::byte> bytes) {
        add(bytes.size());
        // The words' terms do not wait for each other, which makes this as fast as memory.
        std::uint64_t sum = 0, salt = m_value, word = 0;
        for (; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word)) {
            std::memcpy(&word, bytes.data(), sizeof word);
            salt += kMixMultiplier;
            sum += mix(word ^ salt);
        }
        for (const std::byte rest : bytes)
            add(static_cast<std::uint64_t>(rest));
        return add(sum);
    }
    Digest& add(std::string_view text) { return add(std::as_bytes(std::span(text))); }
    std::uint64_t value() const { return m_value; }

private:
    std::uint64_t m_value = 0;
};

/// Starts the comment that ends compiled PTX. The digest of NVRTC's input follows, in hexadecimal.
inline constexpr std::string_view kSourceDigestComment = "// source digest ";

} // namespace wa
