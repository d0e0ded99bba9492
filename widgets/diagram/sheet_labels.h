#pragma once

#include "widgets/diagram/element_colours.h"
#include "widgets/diagram/memory_layout.h"

namespace wa {

struct Heading {
    QString name;      ///< "tile[32][33]"
    QStringList notes; ///< "shared", "block (0, 1)"
};
Heading headingOf(const Result& result, const BufferShape& shape, const Touches& touches);

/// All that stands around the buffers: headings, rulers, the names of slices, and the arrows of row tables.
void drawSheetLabels(Canvas& canvas, const Viewport& viewport, const MemoryLayout& layout,
                     const Result& result, const Touches& touches);

} // namespace wa
