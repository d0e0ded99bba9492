#include "gpu/launch/budget.h"

#include "gpu/launch/error.h"

#include <fmt/core.h>

namespace wa {

bool Budget::trustPage() {
    if (m_trusted >= m_trust)
        return false;
    m_trusted += kPageBytes;
    return true;
}

void Budget::commit(std::uint64_t bytes) {
    if ((m_committed += bytes) <= kMaxCommittedBytes)
        return;
    release(bytes);
    throw InputError(fmt::format(
        "Following what this launch touches takes more than the limit of {} GiB. Try a smaller size.",
        kMaxCommittedBytes >> 30));
}

} // namespace wa
