#pragma once

#include "app/command/analyser.h"
#include "widgets/figure/figure.h"

namespace wa {

/// All that diagrams need of a stage, once the command line's options are applied to it.
struct Picture {
    Figure::Side side;
    View view = View::Overview;
};

/// Throws as Analyser does.
Picture makePicture(const CommandLine& line, Analyser& analyser, const Scene& scene, const Stage& chosen);

/// Runs the sweep that --vary describes, by default of the block's shape.
Sweep makeSweep(const CommandLine& line, Analyser& analyser, const Input& input);

} // namespace wa
