#pragma once

#include "app/command/command_line.h"

namespace wa {

inline constexpr int kExitClean = 0, kExitErrors = 1, kExitNotAnalysed = 2;

struct Result;
int exitStatusOf(const Result& result);

/// Each gives the exit status, and throws CodeError, InputError or GpuError if it cannot do its work.
int runCheck(const CommandLine& line);
int runRender(const CommandLine& line);
int runSweep(const CommandLine& line);
int runExport(const CommandLine& line);
int runSave(const CommandLine& line);
int runLessons(const CommandLine& line);

std::string helpText(Command command);

} // namespace wa
