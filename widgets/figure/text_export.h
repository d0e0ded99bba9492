#pragma once

#include "widgets/diagram/result.h"

#include <QByteArray>
#include <QStringList>

namespace wa {

/// A finding with its line of code and its launch, for answering a question.
QString findingMarkdown(const Result& result, std::size_t finding);

/// One line of CSV. A field that a spreadsheet would take for a formula gets an apostrophe before it.
QByteArray csvRow(const QStringList& fields);

/// A row for each access, with its counts.
QByteArray accessTableCsv(const Result& result);

/// A row for each access that one thread made. Replays its block if need be.
QByteArray threadTraceCsv(const ResultPtr& result, ThreadId thread);

/// The recorded blocks and warps in the trace-event format that Perfetto opens.
/// Throws InputError if there is no recording.
QByteArray timelineJson(const Result& result);

} // namespace wa
