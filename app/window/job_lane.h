#pragma once

#include <QObject>
#include <QThreadPool>

#include <functional>
#include <optional>
#include <stop_token>

namespace wa {

class JobLane;

/// All the background work of one window.
class Activity : public QObject {
    Q_OBJECT

public:
    bool idle() const;
    /// The first lane that is busy with something worth telling the user; null if there is none.
    const JobLane* foremost() const;
    void cancelAll();

signals:
    void changed();
    void failed(const QString& message);

private:
    friend class JobLane;
    std::vector<JobLane*> m_lanes;
};

/// A thread for one kind of work. Jobs are numbered, a new one cancels those before it, and whatever a
/// cancelled job posts is dropped, so an old result never reaches the window.
class JobLane : public QObject {
    Q_OBJECT

public:
    /// A job's side of its lane. It may be used from any thread, until the job returns.
    class Ticket {
    public:
        const std::stop_token& stop() const { return m_stop; }
        /// Runs on the window's thread, unless the job has been cancelled by then.
        void post(std::function<void()> deliver) const;
        /// `share` runs from 0 to 1.
        void progress(double share) const;
        void rename(const QString& label) const;
        /// Throws Cancelled as soon as the job is.
        void sleep(int milliseconds) const;

    private:
        friend class JobLane;
        Ticket(JobLane& lane, std::uint64_t number, std::stop_token stop)
            : m_lane(lane), m_number(number), m_stop(std::move(stop)) {}

        JobLane& m_lane;
        std::uint64_t m_number;
        std::stop_token m_stop;
        mutable std::atomic<int> m_percent = -1;
    };
    using Work = std::function<void(const Ticket&)>;
    using Failure = std::function<void(const QString&)>;

    enum class Order : std::uint8_t {
        Latest,
        Every, ///< for writing files: each job runs to its end, in turn
    };

    explicit JobLane(Activity& activity, Order order = Order::Latest);
    /// Waits for the job, so declare a lane after whatever its jobs use.
    ~JobLane() override;

    /// A job with no label shows no progress. What it throws goes to `failure`, or else to Activity::failed.
    void start(const QString& label, Work work, Failure failure = {});
    void cancel();

    bool busy() const { return m_finished < m_started; }
    const QString& label() const { return m_label; }
    std::optional<double> progress() const { return m_progress; }

signals:
    void finished();
    /// The user cancelled a job that was running.
    void interrupted();

private:
    Activity& m_activity;
    Order m_order;
    std::uint64_t m_started = 0, m_finished = 0, m_cancelled = 0; ///< the highest job number of each kind
    std::stop_source m_stop;
    QString m_label;
    std::optional<double> m_progress;
    QThreadPool m_thread;
};

} // namespace wa
