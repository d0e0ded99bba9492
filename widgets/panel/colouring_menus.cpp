#include "widgets/panel/colouring_menus.h"

#include "widgets/panel/controls.h"
#include "widgets/panel/view_model.h"

#include <QMenu>

namespace wa {

namespace {

constexpr std::array kThreadNames{"warp",     "block",    "lane",     "sector", "bank",
                                  "activity", "variable", "duration", "SM",     "load latency"};
constexpr std::array kMemoryNames{"who touches it", "how often", "loop pass"};

/// Triggers the enabled choice after the checked one, among the menu's first `count`.
void triggerNext(const QMenu& menu, qsizetype count) {
    const QList<QAction*> actions = menu.actions().first(count);
    const qsizetype checked = std::ranges::find_if(actions, &QAction::isChecked) - actions.begin();
    for (qsizetype by = 1; by <= count; ++by) {
        if (QAction* action = actions[(checked + by) % count]; action->isEnabled() && action->isCheckable()) {
            action->trigger();
            return;
        }
    }
}

} // namespace

void fillThreadColourings(QMenu& menu, ViewModel& model) {
    const ViewState& state = model.state();
    const Result& result = *model.result();
    const auto offer = [&](ThreadColouring colouring, const QString& text, const std::string& variable = {}) {
        const bool chosen =
            state.threadColouring == colouring && (variable.empty() || variable == state.variable);
        addChoice(menu, text, chosen, [&model, colouring, variable] {
            model.changeState([&](ViewState& changed) {
                changed.threadColouring = colouring;
                changed.variable = variable;
            });
        });
    };
    const auto nameAt = [](ThreadColouring colouring) {
        return kThreadNames[static_cast<std::size_t>(colouring)];
    };
    using enum ThreadColouring;
    for (const ThreadColouring colouring : {Warp, Block, Lane, Sector, Bank, Activity})
        offer(colouring, QString("By %1").arg(nameAt(colouring)));
    menu.addSeparator();
    for (const KernelVariable& variable : result.prepared.variables)
        offer(Variable, "By the value of " + qt(variable.name), variable.name);
    menu.addSeparator();
    for (const ThreadColouring colouring : {Duration, Sm, Latency}) {
        offer(colouring, QString("By measured %1").arg(nameAt(colouring)));
        menu.actions().back()->setEnabled(result.comparison != nullptr);
    }
}

void fillMemoryColourings(QMenu& menu, ViewModel& model) {
    for (std::size_t index = 0; index < kMemoryNames.size(); ++index) {
        const auto colouring = static_cast<MemoryColouring>(index);
        addChoice(menu, QString("By %1").arg(kMemoryNames[index]), model.state().memoryColouring == colouring,
                  [&model, colouring] {
                      model.changeState([&](ViewState& state) { state.memoryColouring = colouring; });
                  });
    }
    menu.addSeparator();
    const auto offer = [&](const QString& text, const std::string& name) {
        addChoice(menu, text, model.state().buffer == name,
                  [&model, name] { model.changeState([&](ViewState& state) { state.buffer = name; }); });
    };
    offer("All buffers", {});
    if (const Job* job = model.result()->job())
        for (const Buffer& buffer : job->buffers)
            if (!buffer.hidden)
                offer("Only " + qt(buffer.name), buffer.name);
}

void nextThreadColouring(ViewModel& model) {
    QMenu menu;
    fillThreadColourings(menu, model);
    triggerNext(menu, menu.actions().size());
}

void nextMemoryColouring(ViewModel& model) {
    QMenu menu;
    fillMemoryColourings(menu, model);
    triggerNext(menu, kMemoryNames.size());
}

void toggleIsometric(ViewModel& model) {
    model.changeState([](ViewState& state) { state.isometric = !state.isometric; });
}

const char* threadColouringName(const ViewModel& model) {
    const ViewState& state = model.state();
    return state.threadColouring == ThreadColouring::Variable && !state.variable.empty()
               ? state.variable.c_str()
               : kThreadNames[static_cast<std::size_t>(state.threadColouring)];
}

const char* memoryColouringName(const ViewModel& model) {
    return kMemoryNames[static_cast<std::size_t>(model.state().memoryColouring)];
}

} // namespace wa
