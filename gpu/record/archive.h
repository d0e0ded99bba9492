#pragma once

#include "gpu/record/gpu.h"

#include <map>
#include <memory>
#include <utility>

namespace wa {

/// Bytes that are not what an Archive wrote.
struct DamagedArchive : std::runtime_error {
    using runtime_error::runtime_error;
};

/// Writes or reads a structure, given one `describe(Archive&, T&)` for both. The packed form is the length
/// of a CBOR document, that document, and then the contents of each Bytes in turn, which CBOR parsers would
/// take a byte at a time.
class Archive {
public:
    Archive();
    /// For reading. `packed` must outlive the archive. This and every later call throw DamagedArchive.
    explicit Archive(std::string_view packed);
    ~Archive();

    bool reading() const;
    /// Appends what has been written. Any Bytes among it must still be there.
    void packInto(std::string& packed) const;

    template <class T>
    Archive& operator()(const char* key, T& value) {
        enter(key);
        visit(value);
        leave();
        return *this;
    }

private:
    void enter(const char* key);
    void enterItem(std::size_t index);
    void leave();
    /// The length of the list that is being read, or `size` when writing.
    std::size_t list(std::size_t size);

    void visit(std::uint64_t& value);
    void visit(double& value);
    void visit(std::string& value);
    void visit(Bytes& value);
    void visit(std::map<std::string, std::string>& value);

    template <class T>
    void visit(std::vector<T>& values) {
        const std::size_t size = list(values.size());
        for (std::size_t i = 0; i < size; ++i) {
            enterItem(i);
            visit(reading() ? values.emplace_back() : values[i]);
            leave();
        }
    }
    template <class T>
    void visit(std::optional<T>& value) {
        if (list(value ? 1 : 0) == 0)
            return;
        enterItem(0);
        visit(reading() ? value.emplace() : *value);
        leave();
    }
    template <class T>
    void visit(T& value) {
        if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
            auto wide = static_cast<std::uint64_t>(value);
            visit(wide);
            if (static_cast<std::uint64_t>(static_cast<T>(wide)) != wide)
                throw DamagedArchive("a number is out of range");
            if (reading())
                value = static_cast<T>(wide);
        } else {
            describe(*this, value);
        }
    }

    struct State;
    std::unique_ptr<State> m_state;
};

/// Little-endian, four bytes.
void appendLength(std::string& to, std::size_t length);
std::uint32_t readLength(std::string_view from);

void describe(Archive& archive, Dim3& dim);
void describe(Archive& archive, Launch& launch);
void describe(Archive& archive, DeviceInfo& device);
void describe(Archive& archive, Baseline& baseline);

} // namespace wa
