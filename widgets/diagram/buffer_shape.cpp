#include "widgets/diagram/buffer_shape.h"

#include "gpu/launch/arithmetic.h"
#include "gpu/source/access_text.h"
#include "widgets/diagram/wording.h"

#include <QRegularExpression>

#include <algorithm>

namespace wa {
namespace {

constexpr std::uint64_t kLongestWalk = 1 << 16, kProbes = 7;
/// A matrix that is thinner than this reads better wrapped, as a flat buffer.
constexpr std::uint64_t kThinnest = 32;

struct Value {
    QString name;
    std::uint64_t number = 0;
};

std::vector<Value> integerValues(const Result& result) {
    std::vector<Value> values;
    for (const Setting& setting : result.prepared.settings)
        if (const std::uint64_t number = setting.buffer ? 0 : qt(setting.value).toULongLong(); number > 1)
            values.push_back({qt(setting.name), number});
    return values;
}

/// For each axis of the launch, the distance from a thread's element to its neighbour's; 0 if none was found.
Dim3 stridesFrom(const Result& result, BufferId id, std::uint64_t start, std::uint64_t elements) {
    const Launch& launch = *result.launch();
    const auto touch = [&](std::uint64_t element) { return result.prediction->footprint->at(id, element); };
    const std::uint64_t end = std::min(elements, start + kLongestWalk);
    while (start < end && touch(start).count == 0)
        ++start;
    Dim3 strides{0, 0, 0};
    if (start == end)
        return strides;
    const ThreadId owner = touch(start).thread;
    for (std::uint64_t back = 0;
         start > 0 && back < kLongestWalk && touch(start - 1).count > 0 && touch(start - 1).thread == owner;
         ++back)
        --start;
    std::array<ThreadId, 3> neighbours;
    int sought = 0;
    for (int axis = 0; axis < 3; ++axis) {
        Dim3 block = launch.grid.position(owner.block), at = launch.block.position(owner.tid);
        if (++at[axis] == launch.block[axis]) {
            at[axis] = 0;
            ++block[axis];
        }
        const bool exists = block[axis] < launch.grid[axis];
        neighbours[std::size_t(axis)] = {exists ? launch.grid.flatten(block) : UINT64_MAX,
                                         std::uint32_t(launch.block.flatten(at))};
        sought += exists;
    }
    for (std::uint64_t element = start + 1; element < end && sought > 0; ++element) {
        const Touch other = touch(element);
        for (int axis = 0; axis < 3; ++axis) {
            if (other.count > 0 && strides[axis] == 0 && other.thread == neighbours[std::size_t(axis)]) {
                strides[axis] = element - start;
                --sought;
            }
        }
    }
    return strides;
}

/// Ascending. Edges of blocks and halos mislead a single probe, so several vote.
std::vector<std::uint64_t> findStrides(const Result& result, BufferId id) {
    const std::uint64_t touched = result.prediction->touchedElements.at(id);
    std::array<std::map<std::uint64_t, int>, 3> votes;
    for (std::uint64_t probe = 0; probe < kProbes; ++probe) {
        const Dim3 strides = stridesFrom(result, id, touched / (kProbes + 2) * probe + probe, touched);
        for (int axis = 0; axis < 3; ++axis)
            if (strides[axis] != 0)
                ++votes[std::size_t(axis)][strides[axis]];
    }
    std::vector<std::uint64_t> strides;
    for (const auto& tally : votes) {
        const auto most = std::ranges::max_element(tally, {}, [](const auto& vote) { return vote.second; });
        if (most != tally.end() && (most->second > 1 || tally.size() == 1))
            strides.push_back(most->first);
    }
    std::ranges::sort(strides);
    return strides;
}

bool plausible(const BufferShape& shape, std::uint64_t width) {
    const std::uint64_t rows = width > 1 ? divideUp(shape.elements, width) : 0;
    return rows > 1 && rows / kThinnest <= width && width / kThinnest <= rows;
}

void inferFromAccesses(const Result& result, BufferShape& shape) {
    const Launch& launch = *result.launch();
    if (!result.prediction || !result.prediction->footprint ||
        (launch.grid.rank() == 1 && launch.block.rank() == 1))
        return;
    std::vector<std::uint64_t> strides = findStrides(result, shape.id);
    if (strides.size() > 1)
        strides.erase(strides.begin());
    if (strides.size() == 2 && strides[0] > 1 && strides[1] > strides[0] && strides[1] % strides[0] == 0) {
        shape.width = strides[0];
        shape.plane = strides[1];
    } else if (!strides.empty() && plausible(shape, strides[0])) {
        shape.width = strides[0];
    }
}

/// As W does in "y * W + x" and in "x + W * y".
bool scalesRows(const Value& value, const QString& code) {
    const QString product =
        QString(R"((\*\s*%1\b|\b%1\s*\*\s*[\w.]+))").arg(QRegularExpression::escape(value.name));
    return code.contains(QRegularExpression(product + R"(\s*\+|\+\s*[\w.]*\s*)" + product));
}

/// The row width is a value that scales a subscript of this buffer, or that with another gives its size.
void inferFromValues(const Result& result, const AccessText& text, const std::vector<Value>& values,
                     BufferShape& shape) {
    QString subscripts;
    for (AccessId id = 0; const Access* access = result.access(id); ++id)
        if (access->buffer == shape.id)
            subscripts += accessName(text, result, *access) + ';';
    int bestEvidence = 0;
    for (const Value& value : values) {
        if (!plausible(shape, value.number) ||
            (result.buffer(shape.id)->sized() && shape.elements % value.number != 0))
            continue;
        const bool factor = std::ranges::any_of(values, [&](const Value& other) {
            return saturatingProduct(value.number, other.number) == shape.elements;
        });
        const int evidence =
            scalesRows(value, subscripts) ? 2 + factor : factor && scalesRows(value, qt(result.input.code));
        if (evidence > bestEvidence) {
            bestEvidence = evidence;
            shape.width = value.number;
        }
    }
}

/// Columns at the end of each row are padding if nothing touches them and a value names the width without
/// them.
void findPadding(const Result& result, const std::vector<Value>& values, BufferShape& shape) {
    if (shape.width == 0 || !result.prediction || !result.prediction->footprint ||
        !result.prediction->complete)
        return;
    const std::uint64_t rows = std::max<std::uint64_t>(shape.elements / shape.width, 1);
    std::uint64_t used = 0;
    for (std::uint64_t probe = 0; probe < kProbes; ++probe) {
        std::uint64_t column = shape.width;
        while (column > used && shape.width - column < kLongestWalk &&
               result.prediction->footprint->at(shape.id, rows * probe / kProbes * shape.width + column - 1)
                       .count == 0)
            --column;
        used = column;
    }
    if (used * 2 > shape.width && std::ranges::count(values, used, &Value::number) > 0)
        shape.usedWidth = used;
}

void findOverruns(const Result& result, BufferShape& shape) {
    const auto size = std::int64_t(shape.elements), reach = std::max<std::int64_t>(size / 2, 64);
    for (std::size_t i = 0; const Finding* finding = result.finding(i); ++i) {
        if (finding->kind != FindingKind::OutOfBounds || finding->buffer != shape.id)
            continue;
        for (const ElementRange& range : finding->elements) {
            if (range.begin < 0 && range.end > -reach)
                shape.before = std::max(shape.before, std::uint64_t(std::min(-range.begin, reach)));
            if (range.end > size && range.begin < size + reach)
                shape.after = std::max(shape.after, std::uint64_t(std::min(range.end - size, reach)));
        }
    }
}

bool accessed(const Result& result, BufferId id) {
    return !result.prediction || result.prediction->accesses.empty() ||
           std::ranges::count(result.prediction->accesses, id, &Access::buffer) > 0;
}

} // namespace

std::vector<BufferShape> shapesOf(const Result& result) {
    std::vector<BufferShape> shapes;
    const std::vector<Value> values = integerValues(result);
    std::optional<AccessText> text;
    for (BufferId id = 0; const Buffer* buffer = result.buffer(id); ++id) {
        const Buffer* rows = buffer->pointsTo ? result.buffer(*buffer->pointsTo) : nullptr;
        if (buffer->hidden || buffer->space == Space::Local || (rows && rows->shape.size() == 2) ||
            !accessed(result, id))
            continue;
        BufferShape shape{.id = id, .elements = buffer->elements()};
        if (!buffer->sized() && result.prediction && id < result.prediction->touchedElements.size())
            shape.elements = result.prediction->touchedElements[id];
        findOverruns(result, shape);
        if (shape.elements + shape.before + shape.after == 0)
            continue;
        if (buffer->shape.size() > 1) {
            shape.width = buffer->shape.back();
            shape.plane =
                buffer->shape.size() > 2 ? shape.width * buffer->shape[buffer->shape.size() - 2] : 0;
        } else if (buffer->space != Space::Shared) {
            inferFromAccesses(result, shape);
            if (shape.width == 0 && !values.empty())
                inferFromValues(result, text ? *text : text.emplace(result.input), values, shape);
            shape.inferred = shape.width != 0;
        }
        shape.usedWidth = shape.width;
        if (buffer->space != Space::Shared)
            findPadding(result, values, shape);
        for (BufferId other = 0; const Buffer* table = result.buffer(other); ++other)
            if (table->pointsTo == id && buffer->shape.size() == 2)
                shape.table = other;
        shapes.push_back(shape);
    }
    return shapes;
}

} // namespace wa
