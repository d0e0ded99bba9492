#pragma once

#include "widgets/diagram/diagram.h"
#include "widgets/diagram/lattice.h"

namespace wa {

/// One cell along an arrow. Past the first row or column it wraps to a number that no lattice has.
inline Place stepped(Place place, Move move) {
    return {place.column + (move == Move::Right) - (move == Move::Left),
            place.row + (move == Move::Down) - (move == Move::Up)};
}

std::unique_ptr<Diagram> makeThreadsDiagram();
std::unique_ptr<Diagram> makeMemoryDiagram();
std::unique_ptr<Diagram> makeWarpDiagram();
std::unique_ptr<Diagram> makeBanksDiagram();
std::unique_ptr<Diagram> makeTimelineDiagram();
std::unique_ptr<Diagram> makeSweepDiagram();

} // namespace wa
