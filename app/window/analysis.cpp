#include "app/window/analysis.h"

#include "app/worker/worker_process.h"
#include "gpu/launch/error.h"
#include "gpu/record/comparison.h"
#include "gpu/record/identity.h"
#include "widgets/diagram/wording.h"
#include "widgets/panel/editor_line.h"
#include "widgets/panel/view_model.h"

namespace wa {

namespace {

/// Fixes cost a whole run each, so they wait for a pause in the typing.
constexpr int kFixesAfterMs = 250;

} // namespace

Analysis::Analysis(ViewModel& model, Activity& activity)
    : m_model(model), m_compiler(makeWorker()), m_secondCompiler(makeWorker()),
      m_preparer(*m_compiler, m_secondCompiler.get()), m_main(activity), m_preview(model, activity),
      m_detail(activity) {
    connect(&m_preview, &Preview::made, this, &Analysis::publish);
    m_detailDelay.setSingleShot(true);
    // Gathers what all the diagrams ask for in one turn of the event loop.
    connect(&m_detailDelay, &QTimer::timeout, this, &Analysis::fetchDetail);
    const auto askSoon = [this] { m_detailDelay.start(0); };
    for (const auto signal : {&ViewModel::wantedChanged, &ViewModel::resultChanged, &ViewModel::stateChanged})
        connect(&model, signal, this, askSoon);
    connect(&m_detail, &JobLane::finished, this, &Analysis::fetchDetail);
    connect(&m_main, &JobLane::interrupted, this, [this] {
        m_preview.stop();
        if (std::exchange(m_working, false))
            emit interrupted();
    });
}

Analysis::~Analysis() = default;

void Analysis::analyse(const Input& input, Recordings recordings, const std::optional<ViewState>& state) {
    m_preview.stop();
    m_detail.cancel();
    m_finished = false;
    m_working = true;
    m_model.setInput(input);
    if (state)
        m_model.setState(*state);
    m_main.start(
        "Compiling",
        [this, input, selection = m_model.chosenState().selection, recordings = std::move(recordings)](
            const JobLane::Ticket& ticket) { run(ticket, input, selection, recordings); },
        [this](const QString& message) { takeFailure(message); });
}

void Analysis::run(const JobLane::Ticket& ticket, const Input& input, const Selection& selection,
                   const Recordings& recordings) {
    const std::stop_token& stop = ticket.stop();
    Result result{.input = input, .prepared = m_preparer.prepare(input, Missing::Guess, stop)};
    ticket.post([this, result] { takePrepared(result); });
    if (!result.job())
        return;

    ticket.rename("Simulating");
    try {
        result.prediction = std::make_shared<const Prediction>(predict(
            *result.job(),
            {.footprint = true, .stop = stop, .progress = [&](double share) { ticket.progress(share); }}));
    } catch (const InputError& error) {
        ticket.post([this, result, message = qt(error.what()), line = editorLine(result, error.line)] {
            takeFailure(message, line);
            m_preview.startAlone(result);
        });
        return;
    }
    result = withSelectedBlock(std::move(result), selection, stop);
    ticket.post([this, result] {
        m_preview.stop();
        m_finished = true;
        publish(result);
        settle();
    });

    const Job& job = *result.job();
    for (const auto& recording : recordings) {
        if (!matches(*recording, job))
            continue;
        ticket.rename("Comparing with the recording");
        ticket.post(
            [this, comparison = std::make_shared<const GpuComparison>(compare(job, recording, stop))] {
                if (!m_model.result()->comparison)
                    overlay(comparison);
            });
        break;
    }
    if (std::ranges::any_of(result.prediction->findings,
                            [](const Finding& found) { return !found.remedies.empty(); })) {
        ticket.rename({});
        ticket.sleep(kFixesAfterMs);
        ticket.rename("Trying fixes");
        ticket.post([this, fixes = findFixes(input, job, *result.prediction, m_preparer, Missing::Guess,
                                             stop)] { m_model.setFixes(fixes); });
    }
}

void Analysis::takePrepared(const Result& result) {
    m_model.setPrepared(result.prepared);
    if (result.job())
        return m_preview.start(result);
    // With no good picture to keep, the threads alone are better than nothing.
    if (result.prepared.refusal() || !m_sameScene || !m_model.result()->job())
        publish(result);
    settle();
}

void Analysis::takeFailure(const QString& message, int line) {
    m_preview.stop();
    Prepared prepared = m_model.preparedIsCurrent() ? m_model.prepared() : Prepared{};
    prepared.diagnostics.push_back({.error = !m_finished, .line = line, .message = message.toStdString()});
    m_model.setPrepared(prepared);
    if (!m_sameScene)
        publish({.input = m_model.input(), .prepared = prepared});
    settle();
}

void Analysis::settle() {
    m_working = false;
    emit settled();
}

void Analysis::overlay(const std::shared_ptr<const GpuComparison>& comparison) {
    m_model.amendResult([&](Result& shown) { shown.comparison = comparison; });
}

void Analysis::publish(Result result) {
    m_detail.cancel();
    m_lastAsked = {};
    m_sameScene = true;
    m_model.setResult(std::move(result));
}

void Analysis::adopt(const Result& result) {
    reset();
    m_model.setInput(result.input);
    m_model.setPrepared(result.prepared);
    m_finished = true;
    publish(result);
}

void Analysis::reset() {
    m_preview.stop();
    m_main.cancel();
    m_detail.cancel();
    m_finished = m_working = m_sameScene = false;
}

void Analysis::fetchDetail() {
    const ResultPtr& result = m_model.result();
    // A stale picture can still be explored, but not at the cost of the one that replaces it.
    if (m_detail.busy() || (result->stale && m_main.busy()))
        return;
    const Wanted wanted = m_model.wanted(), lacks = lacking(*result, wanted);
    // What failed or was cancelled is not asked for again until something changes.
    if (std::exchange(m_lastAsked, lacks) == lacks || lacks.empty())
        return;
    m_detail.start("Replaying blocks", [this, result, wanted](const JobLane::Ticket& ticket) {
        ticket.post([this, detailed = withDetail(result, wanted, ticket.stop())] {
            m_model.amendResult([&](Result& shown) {
                shown.traces = detailed->traces;
                shown.variableTraces = detailed->variableTraces;
            });
        });
    });
}

} // namespace wa
