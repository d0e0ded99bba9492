#include "gpu/sim/paths.h"

#include <utility>

namespace wa::sim {

void Paths::start(LaneMask lanes) {
    // Meetings are left open only by a block that did not end.
    if (m_live != 0) {
        m_meetings.clear();
        m_free.clear();
    }
    m_live = lanes;
    m_parked.clear();
    m_parked.push_back({.lanes = lanes});
}

bool Paths::takeReady(Path& path) {
    for (std::size_t n = m_parked.size(); n-- > 0;) {
        if (m_parked[n].state == Path::State::Ready) {
            path = m_parked[n];
            m_parked.erase(m_parked.begin() + static_cast<std::ptrdiff_t>(n));
            return true;
        }
    }
    return false;
}

Paths::Meeting& Paths::open(Path& path, std::uint32_t pc, bool call) {
    if (m_free.empty()) {
        m_free.push_back(static_cast<std::uint32_t>(m_meetings.size()));
        m_meetings.emplace_back();
    }
    Meeting& meeting = m_meetings[m_free.back()];
    meeting.depth = (path.meeting != kNowhere ? m_meetings[path.meeting].depth : 0) + (call ? 1 : 0);
    meeting.pc = pc;
    meeting.parent = std::exchange(path.meeting, m_free.back());
    meeting.expected = path.lanes;
    meeting.arrived = 0;
    meeting.call = call;
    m_free.pop_back();
    return meeting;
}

void Paths::split(Path& path, LaneMask taken, std::uint32_t target, std::uint32_t join) {
    // Lanes that leave a loop in different passes share one meeting.
    const bool opened =
        path.meeting != kNowhere && m_meetings[path.meeting].pc == join && !m_meetings[path.meeting].call;
    if (join != kNowhere && !opened)
        open(path, join, false);
    m_parked.push_back({target, taken, path.meeting});
    path.lanes &= ~taken;
}

void Paths::leave(std::uint32_t index, LaneMask lanes) {
    Meeting& meeting = m_meetings[index];
    meeting.expected &= ~lanes;
    if (meeting.expected != meeting.arrived)
        return;
    if (meeting.arrived != 0)
        m_parked.push_back({meeting.pc, meeting.arrived, meeting.parent});
    meeting.expected = meeting.arrived = 0;
    m_free.push_back(index);
}

bool Paths::join(Path& path) {
    for (std::uint32_t index = path.meeting; index != kNowhere && !m_meetings[index].call;) {
        if (m_meetings[index].pc == path.pc && !arrive(path, index))
            return false;
        index = m_meetings[index].parent;
    }
    return true;
}

bool Paths::arrive(Path& path, std::uint32_t index) {
    for (; path.meeting != index; path.meeting = m_meetings[path.meeting].parent)
        leave(path.meeting, path.lanes);
    Meeting& meeting = m_meetings[index];
    meeting.arrived |= path.lanes;
    if (meeting.arrived != meeting.expected)
        return false;
    path = {meeting.pc, std::exchange(meeting.arrived, 0), meeting.parent};
    leave(index, path.lanes);
    return true;
}

void Paths::exit(Path& path, LaneMask lanes) {
    m_live &= ~lanes;
    path.lanes &= ~lanes;
    for (std::uint32_t index = path.meeting; index != kNowhere; index = m_meetings[index].parent)
        leave(index, lanes);
}

Paths::Meeting& Paths::call(Path& path, std::uint32_t pc) {
    return open(path, pc, true);
}

std::uint32_t Paths::callOf(const Path& path) const {
    std::uint32_t index = path.meeting;
    while (index != kNowhere && !m_meetings[index].call)
        index = m_meetings[index].parent;
    return index;
}

bool Paths::releaseWaiting() {
    for (const Path& blocked : m_parked) {
        for (std::uint32_t index = blocked.meeting; index != kNowhere; index = m_meetings[index].parent) {
            Meeting& meeting = m_meetings[index];
            if (meeting.arrived != 0) {
                meeting.expected &= ~meeting.arrived;
                m_parked.push_back({meeting.pc, std::exchange(meeting.arrived, 0), meeting.parent});
                return true;
            }
        }
    }
    return false;
}

void Paths::mergeReady() {
    for (std::size_t n = m_parked.size(); n-- > 1;) {
        const Path& path = m_parked[n];
        for (Path& other : std::span(m_parked).first(n)) {
            if (path.state == Path::State::Ready && other.state == path.state && other.pc == path.pc &&
                other.meeting == path.meeting) {
                other.lanes |= path.lanes;
                m_parked.erase(m_parked.begin() + static_cast<std::ptrdiff_t>(n));
                break;
            }
        }
    }
}

} // namespace wa::sim
