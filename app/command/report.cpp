#include "app/command/report.h"

#include <algorithm>

namespace wa {

std::vector<std::string> Report::assumptions() const {
    std::vector<std::string> all = result.prepared.assumptions;
    for (const auto& assumption : result.prediction->assumptions)
        if (std::ranges::count(all, assumption) == 0)
            all.push_back(assumption);
    return all;
}

std::string Report::bufferName(BufferId id) const {
    const Buffer* buffer = result.buffer(id);
    return buffer ? buffer->name : "";
}

} // namespace wa
