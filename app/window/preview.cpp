#include "app/window/preview.h"

#include "gpu/launch/arithmetic.h"
#include "widgets/diagram/selection.h"
#include "widgets/panel/view_model.h"

namespace wa {
namespace {

/// A launch that takes longer shows some blocks meanwhile, and if even they are slow, its bare layout.
constexpr int kPreviewAfterMs = 90, kLayoutAfterMs = 300;
/// While the view moves, the blocks in it are run this often.
constexpr int kFollowAfterMs = 40;
/// More than this is never done by then, so there is nothing to wait for.
constexpr std::uint64_t kSurelySlowThreads = 1 << 23;
/// Each preview has this many times the blocks of the last, so together they add at most a fifteenth to the
/// work.
constexpr std::uint64_t kGrowth = 16, kFirstThreads = 4096;
/// With more threads on screen, no pixel shows one of them.
constexpr std::uint64_t kMostThreadsOnScreen = 1 << 24, kMostBlocksOnScreen = 1 << 18;

/// The blocks of each preview in turn.
class Stages {
public:
    Stages(const Launch& launch, const std::optional<BlockWindow>& window, const Selection& selection,
           bool alone)
        : m_most(std::max<std::uint64_t>(launch.blocks() / kGrowth, 1)),
          m_least(std::min(divideUp(kFirstThreads, launch.threadsPerBlock()), m_most)) {
        if (selection.warp)
            m_urgent = {selection.warp->block};
        if (window) {
            const auto onScreen = window->blocks(
                std::min(kMostThreadsOnScreen / launch.threadsPerBlock(), kMostBlocksOnScreen));
            m_urgent.insert(m_urgent.end(), onScreen.begin(), onScreen.end());
        }
        if (alone)
            m_most = std::max<std::uint64_t>(m_least, m_urgent.size());
    }

    /// A picture that has `shown` blocks should not lose those that stay on screen.
    std::uint64_t first(std::uint64_t shown) const {
        return std::clamp(m_urgent.size() > 1 ? std::min<std::uint64_t>(shown, m_urgent.size()) : shown,
                          m_least, m_most);
    }
    /// 0 after the last.
    std::uint64_t after(std::uint64_t size) const {
        const std::uint64_t next = saturatingProduct(size, kGrowth);
        if (size < std::min<std::uint64_t>(m_urgent.size(), m_most))
            return std::min<std::uint64_t>({next, m_urgent.size(), m_most});
        return next <= m_most ? next : 0;
    }
    BlockSet blocks(std::uint64_t size) const {
        const auto urgent = std::span(m_urgent).first(std::min<std::uint64_t>(size, m_urgent.size()));
        return BlockSet(size > m_urgent.size() ? size : m_least, {urgent.begin(), urgent.end()});
    }

private:
    std::uint64_t m_most, m_least;
    std::vector<std::uint64_t> m_urgent;
};

} // namespace

Result withSelectedBlock(Result result, const Selection& chosen, const std::stop_token& stop) {
    const Selection selection = validSelection(result, chosen);
    if (!selection.warp || result.prediction->blocksCommunicate ||
        result.prediction->has(FindingKind::NonTerminating))
        return result;
    return *withDetail(std::make_shared<const Result>(std::move(result)), {.traces = {selection.warp->block}},
                       stop);
}

Preview::Preview(const ViewModel& model, Activity& activity) : m_model(model), m_lane(activity) {
    m_runDelay.setSingleShot(true);
    m_layoutDelay.setSingleShot(true);
    connect(&m_runDelay, &QTimer::timeout, this, &Preview::run);
    connect(&m_layoutDelay, &QTimer::timeout, this, [this] { emit made(*m_prepared); });
    connect(&model, &ViewModel::wantedChanged, this, [this] {
        if (m_prepared && !m_runDelay.isActive() && lacksBlocksOnScreen())
            m_runDelay.start(kFollowAfterMs);
    });
}

void Preview::start(const Result& prepared) {
    stop();
    m_prepared = prepared;
    m_runDelay.start(prepared.launch()->threads() > kSurelySlowThreads ? 0 : kPreviewAfterMs);
    m_layoutDelay.start(kLayoutAfterMs);
}

void Preview::startAlone(const Result& prepared) {
    stop();
    m_prepared = prepared;
    m_alone = true;
    run();
}

void Preview::stop() {
    m_runDelay.stop();
    m_layoutDelay.stop();
    m_lane.cancel();
    m_prepared.reset();
    m_alone = false;
    m_shownBlocks = 0;
}

/// The view of another launch says nothing about this one, which starts fitted.
std::optional<BlockWindow> Preview::window() const {
    const Launch* shown = m_model.result()->launch();
    return shown && *shown == *m_prepared->launch() ? m_model.wanted().window : std::nullopt;
}

/// Starting again loses what has been filled in elsewhere, so it takes a block that has not run.
bool Preview::lacksBlocksOnScreen() const {
    constexpr std::uint64_t kMostLookedUp = 4096;
    const std::optional<BlockWindow> now = window();
    if (!now || now == m_window)
        return false;
    const Result& shown = *m_model.result();
    if (shown.stale || !shown.prediction)
        return true;
    const std::vector<std::uint64_t> blocks = now->blocks(kMostLookedUp);
    const auto hasRun = [&](std::uint64_t block) {
        return shown.prediction->blocksRun.positionOf(block).has_value();
    };
    return !std::ranges::all_of(blocks, hasRun) ||
           (blocks.size() == kMostLookedUp && !hasRun(now->grid.number(now->last)));
}

void Preview::run() {
    m_window = window();
    const auto work = [this, prepared = *m_prepared, window = m_window,
                       selection = m_model.chosenState().selection, alone = m_alone,
                       shown = m_shownBlocks](const JobLane::Ticket& ticket) {
        const Stages stages(*prepared.launch(), window, selection, alone);
        for (std::uint64_t size = stages.first(shown); size != 0; size = stages.after(size)) {
            const BlockSet blocks = stages.blocks(size).below(prepared.launch()->blocks());
            if (!alone && blocks.size() == prepared.launch()->blocks())
                return;
            Result partial = prepared;
            partial.prediction = std::make_shared<const Prediction>(predict(
                *prepared.job(),
                {.footprint = true, .blocks = blocks, .cores = alone ? 0U : 1U, .stop = ticket.stop()}));
            ticket.post([this, size, partial = withSelectedBlock(partial, selection, ticket.stop())] {
                m_layoutDelay.stop();
                m_shownBlocks = size;
                emit made(partial);
            });
        }
    };
    // The whole run meets the same fault, and reports it.
    const auto failure = [this](const QString&) {
        if (!m_alone || m_shownBlocks != 0)
            return;
        Result bare = *m_prepared;
        bare.prepared.job.reset();
        stop();
        emit made(bare);
    };
    if (!m_prepared->prepared.refusal())
        m_lane.start(m_alone ? "Simulating the blocks on screen" : "", work, failure);
}

} // namespace wa
