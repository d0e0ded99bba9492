#pragma once

#include "gpu/worker/client.h"

namespace wa {

/// A client of the warpatlas-worker beside the running program or, given a host, of the one that the user's
/// own ssh reaches there. No process starts before the first call. It needs a QCoreApplication.
/// Throws InputError for a host that is no host name.
std::unique_ptr<WorkerClient> makeWorker(const std::string& remoteHost = {});

} // namespace wa
