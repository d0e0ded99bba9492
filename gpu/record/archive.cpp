#include "gpu/record/archive.h"

#include <nlohmann/json.hpp>

namespace wa {
namespace {

using Json = nlohmann::json;
constexpr std::size_t kLengthBytes = 4;

void require(bool condition, const char* fault) {
    if (!condition)
        throw DamagedArchive(fault);
}

/// The CBOR reader recurses without limit, on containers and on strings of unknown length alike, and trusts
/// the lengths that it is given. So a document's heads are walked first, and only what an Archive writes
/// passes.
void vet(std::string_view cbor) {
    enum Major : unsigned { kUnsigned = 0, kText = 3, kArray = 4, kMap = 5, kSimple = 7 };
    constexpr std::size_t kMaxDepth = 16;
    const auto take = [&](std::uint64_t count) {
        require(count <= cbor.size(), "it is cut short");
        return std::exchange(cbor, cbor.substr(count)).substr(0, count);
    };
    for (std::vector<std::uint64_t> itemsLeft{1}; !itemsLeft.empty();) {
        if (itemsLeft.back()-- == 0) {
            itemsLeft.pop_back();
            continue;
        }
        const unsigned head = static_cast<unsigned char>(take(1)[0]), major = head >> 5, minor = head & 31;
        require(minor < 28 && itemsLeft.size() < kMaxDepth, "it is not CBOR");
        std::uint64_t argument = minor < 24 ? minor : 0;
        for (const char byte : take(minor < 24 ? 0 : 1U << (minor - 24)))
            argument = argument << 8 | static_cast<unsigned char>(byte);
        if (major == kText) {
            take(argument);
        } else if (major == kArray || major == kMap) {
            require(argument <= cbor.size(), "it is cut short");
            itemsLeft.push_back(major == kMap ? 2 * argument : argument);
        } else {
            require(major == kUnsigned || major == kSimple, "it is not CBOR");
        }
    }
}

} // namespace

struct Archive::State {
    bool reading = false;
    Json root;
    std::vector<Json*> path{&root};
    std::vector<const Bytes*> attached;
    std::string_view unread;

    Json& here() const { return *path.back(); }
    template <class T>
    void exchange(T& value, bool rightType) {
        if (reading) {
            require(rightType, "a field has the wrong type");
            here().get_to(value);
        } else {
            here() = value;
        }
    }
};

Archive::Archive() : m_state(std::make_unique<State>()) {}

Archive::Archive(std::string_view packed) : Archive() {
    require(packed.size() >= kLengthBytes && readLength(packed) <= packed.size() - kLengthBytes,
            "it is cut short");
    const std::string_view cbor = packed.substr(kLengthBytes, readLength(packed));
    vet(cbor);
    m_state->reading = true;
    m_state->root = Json::from_cbor(cbor.begin(), cbor.end(), true, false);
    require(!m_state->root.is_discarded(), "it is not CBOR");
    m_state->unread = packed.substr(kLengthBytes + cbor.size());
}

Archive::~Archive() = default;

bool Archive::reading() const {
    return m_state->reading;
}

void Archive::packInto(std::string& packed) const {
    std::string cbor;
    Json::to_cbor(m_state->root, cbor);
    appendLength(packed, cbor.size());
    packed += cbor;
    for (const Bytes* bytes : m_state->attached)
        packed.append(reinterpret_cast<const char*>(bytes->data()), bytes->size());
}

void Archive::enter(const char* key) {
    if (reading() && !m_state->here().contains(key))
        throw DamagedArchive(std::string("it has no ") + key);
    m_state->path.push_back(&m_state->here()[key]);
}

void Archive::enterItem(std::size_t index) {
    m_state->path.push_back(&m_state->here()[index]);
}

void Archive::leave() {
    m_state->path.pop_back();
}

std::size_t Archive::list(std::size_t size) {
    if (!reading())
        m_state->here() = Json::array_t(size);
    require(m_state->here().is_array(), "a list is missing");
    return m_state->here().size();
}

void Archive::visit(std::uint64_t& value) {
    m_state->exchange(value, m_state->here().is_number_unsigned());
}

void Archive::visit(double& value) {
    m_state->exchange(value, m_state->here().is_number());
}

void Archive::visit(std::string& value) {
    m_state->exchange(value, m_state->here().is_string());
}

void Archive::visit(std::map<std::string, std::string>& value) {
    const Json& here = m_state->here();
    m_state->exchange(value, here.is_object() && std::all_of(here.begin(), here.end(), [](const Json& item) {
                                 return item.is_string();
                             }));
}

void Archive::visit(Bytes& value) {
    std::uint64_t size = value.size();
    visit(size);
    if (!reading()) {
        m_state->attached.push_back(&value);
        return;
    }
    require(size <= m_state->unread.size(), "it is cut short");
    const auto* first = reinterpret_cast<const std::byte*>(m_state->unread.data());
    value.assign(first, first + size);
    m_state->unread.remove_prefix(size);
}

void appendLength(std::string& to, std::size_t length) {
    for (std::size_t i = 0; i < kLengthBytes; ++i)
        to += static_cast<char>(length >> (8 * i));
}

std::uint32_t readLength(std::string_view from) {
    std::uint32_t length = 0;
    for (std::size_t i = 0; i < kLengthBytes; ++i)
        length |= std::uint32_t{static_cast<unsigned char>(from[i])} << (8 * i);
    return length;
}

void describe(Archive& archive, Dim3& dim) {
    archive("x", dim.x)("y", dim.y)("z", dim.z);
}

void describe(Archive& archive, Launch& launch) {
    archive("grid", launch.grid)("block", launch.block)("sharedBytes", launch.sharedBytes);
}

void describe(Archive& archive, DeviceInfo& device) {
    Architecture& sm = device.architecture;
    archive("name", device.name)("driver", device.driver)("sms", device.sms);
    archive("memoryBytes", device.memoryBytes)("l2Bytes", device.l2Bytes);
    archive("computeCapability", sm.computeCapability)("threadsPerSm", sm.threadsPerSm);
    archive("sharedBytesPerSm", sm.sharedBytesPerSm)("sharedBytesPerBlock", sm.sharedBytesPerBlock);
    archive("reservedSharedBytes", sm.reservedSharedBytes);
}

void describe(Archive& archive, Baseline& baseline) {
    archive("launchMicroseconds", baseline.launchMicroseconds);
    archive("copyBytesPerSecond", baseline.copyBytesPerSecond);
    archive("timerStepNanoseconds", baseline.timerStepNanoseconds);
}

} // namespace wa
