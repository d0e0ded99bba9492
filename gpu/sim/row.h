#pragma once

#include "gpu/launch/launch.h"

#include <array>

namespace wa::sim {

/// 32 bits for each lane. A 64-bit register is two rows, and a predicate is all ones or all zeros.
struct alignas(64) Row : std::array<std::uint32_t, kWarpSize> {};

/// Work on whole rows, in the widest vector instructions that this CPU has.
struct RowFunctions {
    void (*splat)(Row& to, std::uint32_t value);
    void (*copy)(void* to, const void* from, std::size_t rows);
    /// The lanes in which a predicate holds.
    LaneMask (*holds)(const Row& predicate);
    /// `to` has room for a row, and its idle lanes are written again as they were.
    void (*copyLanes)(void* to, const Row& from, LaneMask lanes);
    /// Whether every lane's 64-bit address is the first lane's plus its delta.
    bool (*matches)(const Row& low, const Row& high, LaneMask lanes, const Row& delta);
    /// Gives the lanes whose address is less than `reach` from the first lane's, and sets their deltas.
    /// Other deltas become 0.
    LaneMask (*measure)(const Row& low, const Row& high, LaneMask lanes, std::uint32_t reach, Row& delta);
    struct Spread {
        std::int32_t lowest, highest;
        std::uint32_t anyBits;
        bool steady; ///< each lane is `step` after the one before it
    };
    Spread (*spread)(const Row& delta, LaneMask lanes, std::uint32_t step);
    /// The lanes whose value a lower lane also has. Idle lanes must hold the first active lane's value.
    LaneMask (*repeats)(const Row& values, LaneMask lanes);
    /// Reads a word for each lane, at `base` plus its delta in bytes.
    void (*gather)(Row& to, const std::byte* base, const Row& delta);
};

const RowFunctions& rowFunctions();

} // namespace wa::sim
