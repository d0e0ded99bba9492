#pragma once

#include "widgets/diagram/result.h"
#include "widgets/diagram/view_state.h"

namespace wa {

/// What to show first: the first error, or else the costliest request, or else the first warp.
Selection defaultSelection(const Result& result);
/// Keeps what still exists in `result`, and takes a missing warp from defaultSelection().
Selection validSelection(const Result& result, Selection selection);

Selection selectFinding(const Result& result, std::size_t finding);
/// The access, in its worst warp.
Selection selectAccess(const Result& result, AccessId access);
/// `current`, moved to another thread, or to the next or previous warp. The access and pass stay.
Selection selectThread(ThreadId thread, const Selection& current);
Selection selectNeighbourWarp(const Launch& launch, const Selection& current, bool next);
/// `current`, with its warp, access and pass moved to a step of a block's trace.
Selection selectStep(const BlockTrace& trace, std::size_t step, const Selection& current);

/// The request or barrier that a selection stands at. Null until the block's trace is there, and if the warp
/// never makes that request. With no access chosen it is the warp's first request.
const Step* selectedStep(const Result& result, const Selection& selection);

/// The access of that request, or until it is known, the one that the selection names.
std::optional<AccessId> selectedAccess(const Result& result, const Selection& selection);

enum class PlaybackScope : std::uint8_t { Warp, Block };

/// A selection for each request of the selected warp, or of its block, and for each barrier, in order.
std::vector<Selection> playbackSteps(const Result& result, const Selection& selection, PlaybackScope scope);

} // namespace wa
