#pragma once

#include "app/window/job_lane.h"

#include <QLockFile>
#include <QTimer>

namespace wa {

class SceneFiles;
class Workbench;

/// Keeps a copy of unsaved work while the window is open, and offers any copy that a crash left behind.
/// Each window holds a lock on its copy, so a copy whose lock can be taken has no window.
class Recovery : public QObject {
public:
    Recovery(Workbench& workbench, SceneFiles& files);

    void offerLeftovers();
    /// The work is saved, or the user has given it up.
    void discard();

private:
    void keep();
    void restore(const QString& path, const std::shared_ptr<QLockFile>& lock);

    Workbench& m_workbench;
    SceneFiles& m_files;
    QString m_path;
    QLockFile m_lock;
    QTimer m_delay;
    JobLane m_lane;
};

} // namespace wa
