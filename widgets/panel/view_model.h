#pragma once

#include "gpu/source/fixes.h"
#include "widgets/diagram/result.h"
#include "widgets/diagram/theme.h"

#include <QObject>
#include <QTimer>

namespace wa {

/// What all the panels of one scene share: its input, its latest result, the selection and the theme.
/// Panels read it, and ask through it for edits. It does no work of its own.
class ViewModel : public QObject {
    Q_OBJECT

public:
    ViewModel();

    const Input& input() const { return m_input; }
    /// Never null. It is the last good one, marked stale, while the input has an error or is being analysed.
    const ResultPtr& result() const { return m_result; }
    /// Of the latest input that was read, which the result is not if that input has an error.
    const Prepared& prepared() const { return m_prepared; }
    /// False from an edit until it has been read.
    bool preparedIsCurrent() const { return m_preparedIsCurrent; }
    const std::vector<Fix>& fixes() const { return m_fixes; }
    /// Its selection exists in result().
    const ViewState& state() const { return m_state; }
    /// The state as it was asked for. What it leaves unselected follows each new result.
    const ViewState& chosenState() const { return m_chosen; }
    const Selection& selection() const { return m_state.selection; }
    const Theme& theme() const { return m_theme; }
    /// The editor's line of the selected finding, request or barrier; 0 if there is none.
    int selectedLine() const;

    /// Makes the result stale, and takes the recording and the fixes away.
    void setInput(const Input& input);
    void setPrepared(Prepared prepared);
    void setResult(Result result);
    /// Adds to the result, such as detail or a recording.
    void amendResult(const std::function<void(Result&)>& amend);
    /// It stays with each result for as long as the input is `origin` or one of its points.
    void setSweep(const Sweep& sweep, const Input& origin);
    void setFixes(std::vector<Fix> fixes);
    void setState(const ViewState& state);
    void changeState(const std::function<void(ViewState&)>& change);
    /// `reveal` asks the diagrams to scroll to it.
    void select(const Selection& selection, bool reveal = true);
    void hover(const Selection& selection);
    void setTheme(const Theme& theme);

    /// The blocks that the diagrams on screen need replayed.
    Wanted wanted() const;
    void setWanted(const QObject* asker, Wanted wanted);

    /// Asks for a change of the input. `what` names it in the Undo menu, and groups keystrokes.
    void edit(const QString& what, const std::function<void(Input&)>& change);
    /// The same for a change that is a step of its own, such as a fix.
    void apply(const QString& what, const std::function<void(Input&)>& change);

signals:
    void editRequested(const QString& what, const wa::Input& input, bool typing);
    void inputChanged();
    void preparedChanged();
    /// For any new result, even one that only has more detail.
    void resultChanged();
    /// For a result with another prediction or recording, or one that has gone stale.
    void predictionChanged();
    void fixesChanged();
    void stateChanged();
    void hoverChanged();
    void revealRequested();
    /// Another scene or step is being shown, so zoom and pan no longer mean anything.
    void stageEntered();
    void themeChanged();
    void wantedChanged();

private:
    bool resolveState();

    Input m_input;
    ResultPtr m_result;
    Prepared m_prepared;
    bool m_preparedIsCurrent = false;
    std::vector<Fix> m_fixes;
    ViewState m_chosen, m_state;
    Sweep m_sweep;
    Input m_sweepOrigin;
    std::map<const QObject*, Wanted> m_wanted;
    Theme m_theme;
    QTimer m_staleNotice;
};

} // namespace wa
