#pragma once

#include "app/window/preview.h"

namespace wa {

class ViewModel;
class WorkerClient;
struct Recording;

using Recordings = std::vector<std::shared_ptr<const Recording>>;

/// Keeps a view model's result in step with its input: compiles, simulates, replays what the diagrams want
/// and tries fixes, all in the background.
class Analysis : public QObject {
    Q_OBJECT

public:
    Analysis(ViewModel& model, Activity& activity);
    ~Analysis() override;

    /// The first of `recordings` that matches the job is laid over the prediction.
    /// `state` replaces the model's, if it is given.
    void analyse(const Input& input, Recordings recordings, const std::optional<ViewState>& state = {});
    /// Lays a new recording over the finished result, in place of any other.
    void overlay(const std::shared_ptr<const GpuComparison>& comparison);
    /// Takes over a finished result.
    void adopt(const Result& result);
    /// Stops all work. The picture is then that of another scene, and will not stand in for one with an
    /// error.
    void reset();
    /// The whole launch of the current input has been simulated.
    bool finished() const { return m_finished; }
    /// It has not, and still may be.
    bool working() const { return m_working; }

signals:
    /// The input has its final result, or an error.
    void settled();
    void interrupted();

private:
    void run(const JobLane::Ticket& ticket, const Input& input, const Selection& selection,
             const Recordings& recordings);
    void takePrepared(const Result& result);
    void takeFailure(const QString& message, int line = 0);
    void settle();
    void publish(Result result);
    void fetchDetail();

    ViewModel& m_model;
    std::unique_ptr<WorkerClient> m_compiler, m_secondCompiler;
    Preparer m_preparer; ///< used on m_main alone
    bool m_finished = false, m_working = false, m_sameScene = false;
    Wanted m_lastAsked;
    QTimer m_detailDelay;
    JobLane m_main;
    Preview m_preview;
    JobLane m_detail;
};

} // namespace wa
