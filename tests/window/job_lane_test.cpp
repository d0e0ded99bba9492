#include "gpu/launch/error.h"
#include "tests/window/suite.h"

#include <QSemaphore>
#include <QSignalSpy>

namespace wa {

class JobLaneTest : public WindowSuite {
    Q_OBJECT

private slots:
    void dropsWhatAnOlderJobHasAlreadyPosted() {
        Activity activity;
        QSemaphore posted;
        QStringList delivered;
        JobLane lane(activity);
        lane.start("old", [&](const JobLane::Ticket& ticket) {
            ticket.post([&] { delivered << "old"; });
            posted.release();
        });
        posted.acquire();
        lane.start("new", [&](const JobLane::Ticket& ticket) { ticket.post([&] { delivered << "new"; }); });
        Driver::await([&] { return activity.idle(); });
        QCOMPARE(delivered, QStringList{"new"});
    }

    void cancelDoesNotWaitForTheJob() {
        Activity activity;
        QSemaphore started, mayEnd;
        JobLane lane(activity);
        lane.start("deaf to its stop token", [&](const JobLane::Ticket&) {
            started.release();
            mayEnd.acquire();
        });
        started.acquire();
        activity.cancelAll();
        const bool idle = activity.idle();
        mayEnd.release();
        QVERIFY(idle);
    }

    void runsEveryWriteInTurnAndReportsFailures() {
        Activity activity;
        const QSignalSpy failures(&activity, &Activity::failed);
        std::vector<int> written;
        JobLane lane(activity, JobLane::Order::Every);
        for (int number = 0; number < 4; ++number) {
            lane.start("writing", [&, number](const JobLane::Ticket&) {
                if (number == 2)
                    throw InputError("The disk is full.");
                written.push_back(number);
            });
        }
        activity.cancelAll();
        Driver::await([&] { return activity.idle(); });
        QCOMPARE(written, (std::vector{0, 1, 3}));
        QCOMPARE(failures.value(0).value(0).toString(), "The disk is full.");
    }
};
WA_WINDOW_SUITE(JobLaneTest)

} // namespace wa

#include "job_lane_test.moc"
