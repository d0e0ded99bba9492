#include "gpu/source/array_file.h"

#include "gpu/launch/arithmetic.h"
#include "gpu/launch/error.h"
#include "gpu/launch/half.h"
#include "gpu/source/tokens.h"

#include <fmt/core.h>

#include <charconv>
#include <cstring>
#include <map>

namespace wa::source {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

template <typename T>
T load(const char* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

/// The token after "'key':" in the header, which is a Python dictionary.
std::size_t valueOf(const Tokens& header, std::string_view key) {
    for (std::size_t at = 0; at < header.size(); ++at)
        if (header[at] == fmt::format("'{}'", key))
            return at + 2;
    return kNoToken;
}

} // namespace

bool isNpy(std::string_view bytes) {
    return bytes.starts_with(kMagic);
}

NpyArray readNpy(std::string_view bytes, const std::string& name) {
    using enum Scalar;
    const auto fault = [&](std::string_view reason) {
        return InputError(fmt::format("{} {}.", name, reason));
    };
    constexpr std::size_t kLengthAt = 8, kLongestPrefix = 12;
    if (bytes.size() < kLongestPrefix)
        throw fault("is cut short");
    const bool first = bytes[kMagic.size()] == 1;
    const std::size_t start = first ? kLengthAt + 2 : kLongestPrefix;
    const std::size_t length =
        first ? load<std::uint16_t>(&bytes[kLengthAt]) : load<std::uint32_t>(&bytes[kLengthAt]);
    if (length > bytes.size() - start)
        throw fault("is cut short");
    const Tokens header(bytes.substr(start, length));

    static const std::map<std::string_view, Scalar> kTypes{
        {"'|b1'", Bool}, {"'|i1'", S8},  {"'|u1'", U8},  {"'<i2'", S16}, {"'<u2'", U16}, {"'<i4'", S32},
        {"'<u4'", U32},  {"'<i8'", S64}, {"'<u8'", U64}, {"'<f2'", F16}, {"'<f4'", F32}, {"'<f8'", F64}};
    const auto type = kTypes.find(header[valueOf(header, "descr")].text);
    const std::size_t shape = valueOf(header, "shape");
    if (type == kTypes.end() || header[shape] != "(")
        throw fault("must hold plain little-endian integers or floating-point numbers");
    NpyArray array{type->second, {}, bytes.substr(start + length)};
    std::uint64_t size = bytesOf(array.scalar);
    for (const Span part : header.split(header.inside(shape))) {
        const std::string_view digits = header[part.begin].text;
        if (!part.empty()) {
            std::from_chars(digits.data(), digits.data() + digits.size(), array.shape.emplace_back());
            size = saturatingProduct(size, array.shape.back());
        }
    }
    if (header[valueOf(header, "fortran_order")] == "True" && array.shape.size() > 1)
        throw fault("is in Fortran order. Save numpy.ascontiguousarray of it");
    if (size != array.data.size())
        throw fault(fmt::format("should have {} bytes of data, and has {}", size, array.data.size()));
    return array;
}

void convertScalar(Scalar from, const char* bytes, Scalar to, std::byte* out) {
    switch (from) {
    case Scalar::F16: return storeScalar(to, kHalf.toDouble(load<std::uint16_t>(bytes)), out);
    case Scalar::F32: return storeScalar(to, double{load<float>(bytes)}, out);
    case Scalar::F64: return storeScalar(to, load<double>(bytes), out);
    case Scalar::S8: return storeScalar(to, std::int64_t{load<std::int8_t>(bytes)}, out);
    case Scalar::S16: return storeScalar(to, std::int64_t{load<std::int16_t>(bytes)}, out);
    case Scalar::S32: return storeScalar(to, std::int64_t{load<std::int32_t>(bytes)}, out);
    default:
        std::int64_t value = 0;
        std::memcpy(&value, bytes, bytesOf(from));
        return storeScalar(to, value, out);
    }
}

} // namespace wa::source
