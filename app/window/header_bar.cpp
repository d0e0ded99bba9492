#include "app/window/header_bar.h"

#include "app/window/menus.h"
#include "app/window/workbench.h"

#include <QBoxLayout>
#include <QMenuBar>
#include <QProgressBar>

namespace wa {

namespace {

/// Work that ends sooner is never mentioned.
constexpr int kPatienceMs = 400;

} // namespace

HeaderBar::HeaderBar(Workbench& workbench, QMenuBar* menus, const MainActions& actions)
    : m_workbench(workbench), m_name(new Label(workbench.model(), Label::Weight::Muted)), m_work(new QWidget),
      m_task(new Label(workbench.model(), Label::Weight::Muted)), m_progress(new QProgressBar),
      m_device(new Label(workbench.model(), Label::Weight::Muted)),
      m_run(makeActionButton(actions.run, Look::Framed)) {
    setObjectName("header");
    menus->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    m_name->setAlignment(Qt::AlignCenter);
    m_name->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_progress->setTextVisible(false);
    m_progress->setFixedWidth(90);
    m_progress->setAccessibleName("Progress");
    m_device->setAccessibleName("GPU");
    m_device->setMaximumWidth(220);
    m_run->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    m_work->setSizePolicy(m_name->sizePolicy());
    m_work->hide();
    QBoxLayout* work = makeRow(m_work, kGap);
    work->addStretch();
    work->addWidget(m_task);
    work->addWidget(m_progress);
    work->addWidget(makeActionButton(actions.cancel, Look::Flat, "Cancel"));
    work->addStretch();

    const auto copyOf = [](QMenu* source) {
        return [source](QMenu& menu) { menu.addActions(source->actions()); };
    };
    QBoxLayout* row = makeRow(this);
    row->setContentsMargins(kGap, 6, kGap, 7);
    row->addWidget(menus, 0, Qt::AlignVCenter);
    row->addWidget(m_name, 1);
    row->addWidget(m_work, 1);
    for (QToolButton* button : {makeActionButton(actions.compare, Look::Framed, "Compare"),
                                makeMenuButton("Export", copyOf(actions.exports), Look::Framed),
                                makeActionButton(actions.present, Look::Framed)}) {
        button->setFixedHeight(30);
        row->addWidget(button);
    }
    row->addSpacing(kPadding);
    row->addWidget(m_device);
    row->addSpacing(2);
    m_run->setFixedHeight(30);
    row->addWidget(m_run);

    m_patience.setSingleShot(true);
    m_patience.setInterval(kPatienceMs);
    connect(&m_patience, &QTimer::timeout, this, [this] {
        m_name->hide();
        m_work->show();
        showActivity();
    });
    connect(&workbench.activity(), &Activity::changed, this, &HeaderBar::showActivity);
    connect(&workbench.gpu(), &GpuRuns::devicesChanged, this, &HeaderBar::showDevice);
    connect(&workbench.document(), &Document::changed, this, [this] {
        const Document& document = m_workbench.document();
        m_name->set(document.name() + (document.modified() ? " (edited)" : ""));
    });
    showDevice();
}

void HeaderBar::showDevice() {
    const GpuRuns& gpu = m_workbench.gpu();
    const QString host = gpu.host().empty() ? QString() : " on " + qt(gpu.host());
    const DeviceInfo* device = gpu.device();
    m_device->set(device ? qt(device->name) + host : gpu.absence().isEmpty() ? QString() : "No GPU" + host);
    m_device->setToolTip(tip(gpu.absence()));
    QAction* run = m_run->defaultAction();
    run->setIcon(iconOf(Glyph::Play, device != nullptr));
    run->setToolTip(gpu.absence().isEmpty() ? "Record this launch on the GPU (F5)" : tip(gpu.absence()));
    m_run->setAccessibleDescription(gpu.absence());
    setLook(m_run, "look", device ? "primary" : "quiet");
}

void HeaderBar::showActivity() {
    const JobLane* lane = m_workbench.activity().foremost();
    if (!lane) {
        m_patience.stop();
        m_work->hide();
        m_name->show();
    } else if (m_work->isHidden()) {
        if (!m_patience.isActive())
            m_patience.start();
    } else {
        m_task->set(lane->label() + "…");
        m_progress->setMaximum(lane->progress() ? 100 : 0);
        m_progress->setValue(qRound(lane->progress().value_or(0) * 100));
    }
}

} // namespace wa
