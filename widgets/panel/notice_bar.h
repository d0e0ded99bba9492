#pragma once

#include "widgets/panel/controls.h"

#include <QTimer>

namespace wa {

/// Something to tell the user, with what can be done about it.
struct Notice {
    struct Offer {
        QString label;
        std::function<void()> take;
    };
    enum class Life : std::uint8_t { Brief, UntilEdit, UntilAnswered };

    QString text;
    Tone tone = Tone::Plain;
    std::vector<Offer> offers;
    Life life = Life::UntilEdit;
};

/// Shows notices, the newest first, without stopping the user's work. Only those that wait for an answer
/// outlast the next.
class NoticeBar : public QFrame {
public:
    explicit NoticeBar(const ViewModel& model);
    void post(Notice notice);

private:
    void dropPassing();
    void refresh();

    std::vector<Notice> m_notices;
    QTimer m_briefly;
    Label* m_text;
    QBoxLayout* m_offers;
};

} // namespace wa
