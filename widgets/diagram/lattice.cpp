#include "widgets/diagram/lattice.h"

#include <algorithm>
#include <cmath>

namespace wa {

std::uint64_t Axis::cells(std::size_t level) const {
    std::uint64_t count = 1;
    for (std::size_t i = 0; i < level; ++i)
        count *= levels[i].count;
    return count;
}

double Axis::length(std::size_t level) const {
    double size = cell;
    for (std::size_t i = 0; i < level; ++i)
        size = size * double(levels[i].count) + levels[i].gap * double(levels[i].count - 1);
    return size;
}

double Axis::start(std::uint64_t index) const {
    double position = origin;
    for (std::size_t i = 0; i < kLevels; ++i) {
        position += double(index % levels[i].count) * (length(i) + levels[i].gap);
        index /= levels[i].count;
    }
    return position;
}

std::uint64_t Axis::before(double position) const {
    position -= origin;
    std::uint64_t index = 0;
    for (std::size_t i = kLevels; i-- > 0;) {
        const double pitch = length(i) + levels[i].gap;
        const double member = std::clamp(std::floor(position / pitch), 0.0, double(levels[i].count - 1));
        position -= member * pitch;
        index = index * levels[i].count + std::uint64_t(member);
    }
    return index;
}

std::optional<std::uint64_t> Axis::at(double position) const {
    const std::uint64_t index = before(position);
    const double inside = position - start(index);
    return inside >= 0 && inside <= cell ? std::optional(index) : std::nullopt;
}

std::optional<Place> Lattice::at(QPointF content) const {
    const auto column = x.at(content.x()), row = y.at(content.y());
    return column && row ? std::optional(Place{*column, *row}) : std::nullopt;
}

double Fold::fullness() const {
    return double(sliceSize) * double(slices) / (double(allColumns()) * double(allRows()));
}

Place Fold::place(std::uint64_t number) const {
    const std::uint64_t within = number % sliceSize, slice = number / sliceSize;
    return {slice % sliceColumns * width + within % width, slice / sliceColumns * rows() + within / width};
}

std::vector<std::uint64_t> roundCounts(std::uint64_t most) {
    std::vector<std::uint64_t> counts{most};
    for (std::uint64_t power = 1; power < most; power *= 2) {
        counts.push_back(power);
        if (power > 1 && power + power / 2 < most)
            counts.push_back(power + power / 2);
    }
    return counts;
}

} // namespace wa
