#pragma once

#include "gpu/worker/transport.h"

#include <QStringList>
#include <memory>

namespace wa {

struct WorkerCommand {
    QString program;
    QStringList arguments;
    std::string host; ///< where the worker runs, if the program is ssh
};

/// The worker beside the running program, or ssh to a host. Throws InputError for a host that is no host
/// name.
WorkerCommand workerCommand(const std::string& remoteHost);

std::unique_ptr<Transport> makeProcessTransport(WorkerCommand command);

} // namespace wa
