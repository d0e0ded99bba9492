#include "app/window/job_lane.h"

#include "gpu/launch/error.h"

#include <condition_variable>

namespace wa {

bool Activity::idle() const {
    return std::ranges::none_of(m_lanes, &JobLane::busy);
}

const JobLane* Activity::foremost() const {
    const auto found = std::ranges::find_if(
        m_lanes, [](const JobLane* lane) { return lane->busy() && !lane->label().isEmpty(); });
    return found == m_lanes.end() ? nullptr : *found;
}

void Activity::cancelAll() {
    for (JobLane* lane : m_lanes) {
        if (lane->busy() && !lane->label().isEmpty()) {
            lane->cancel();
            emit lane->interrupted();
        }
    }
}

void JobLane::Ticket::post(std::function<void()> deliver) const {
    QMetaObject::invokeMethod(
        &m_lane,
        [&lane = m_lane, number = m_number, deliver = std::move(deliver)] {
            if (number > lane.m_cancelled)
                deliver();
        },
        Qt::QueuedConnection);
}

void JobLane::Ticket::progress(double share) const {
    if (const int percent = static_cast<int>(share * 100); m_percent.exchange(percent) != percent) {
        post([&lane = m_lane, share] {
            lane.m_progress = share;
            emit lane.m_activity.changed();
        });
    }
}

void JobLane::Ticket::rename(const QString& label) const {
    post([&lane = m_lane, label] {
        lane.m_label = label;
        lane.m_progress.reset();
        emit lane.m_activity.changed();
    });
}

void JobLane::Ticket::sleep(int milliseconds) const {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, m_stop, std::chrono::milliseconds(milliseconds),
                                           [] { return false; });
    if (m_stop.stop_requested())
        throw Cancelled();
}

JobLane::JobLane(Activity& activity, Order order) : m_activity(activity), m_order(order) {
    m_thread.setMaxThreadCount(1);
    m_thread.setExpiryTimeout(-1);
    activity.m_lanes.push_back(this);
}

JobLane::~JobLane() {
    std::erase(m_activity.m_lanes, this);
    if (m_order == Order::Latest)
        m_stop.request_stop();
    m_thread.waitForDone();
}

void JobLane::start(const QString& label, Work work, Failure failure) {
    cancel();
    m_label = label;
    m_progress.reset();
    if (!failure)
        failure = [this](const QString& message) { emit m_activity.failed(message); };
    m_thread.start([this, number = ++m_started, stop = m_stop.get_token(), work = std::move(work),
                    failure = std::move(failure)] {
        const Ticket ticket(*this, number, stop);
        const auto fail = [&](const QString& message) { ticket.post([=] { failure(message); }); };
        try {
            if (!stop.stop_requested())
                work(ticket);
        } catch (const Cancelled&) {
            return;
        } catch (const std::bad_alloc&) {
            fail("There is not enough memory for this.");
        } catch (const std::exception& error) {
            fail(QString::fromUtf8(error.what()));
        }
        ticket.post([this, number] {
            m_finished = number;
            emit finished();
            emit m_activity.changed();
        });
    });
    emit m_activity.changed();
}

void JobLane::cancel() {
    if (m_order == Order::Every || !busy())
        return;
    m_cancelled = m_finished = m_started;
    std::exchange(m_stop, {}).request_stop();
    m_thread.clear();
    emit m_activity.changed();
}

} // namespace wa
