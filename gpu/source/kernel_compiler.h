#pragma once

#include "gpu/source/free_names.h"

namespace wa::source {

/// One build of the chosen kernel.
struct Built {
    std::shared_ptr<Compilation> compilation;
    std::string entry;
};

/// Compiles the chosen kernel, again and again while its errors tell of something that can be supplied.
class KernelCompiler {
public:
    KernelCompiler(Preparation& preparation, const Program& program, const Target& target, DeviceCode& code,
                   Values& values);

    /// Nothing if there are errors, which it reports. Throws InputError.
    /// If `compiledFollows`, that build is begun meanwhile.
    std::optional<Built> written(bool compiledFollows);
    /// After written() has succeeded.
    std::optional<Built> compiled();

    const FreeNames& names() const { return m_names; }

private:
    struct Spot {
        const SourceFile* file = nullptr; ///< null outside the user's files
        std::size_t token = 0;
    };
    Spot locate(const LogEntry& entry) const;
    CompileRequest requestFor(Build build) const;
    bool learnFrom(const std::vector<LogEntry>& log);
    bool learn(const LogEntry& error);
    std::optional<Diagnostic> whyNotFree(const std::string& name, const Spot& spot) const;
    Diagnostic explain(const LogEntry& entry) const;
    void report(const Compilation& compilation);
    void checkReach() const;
    std::string entryOf(const Compilation& compilation);

    Preparation& m_preparation;
    const Program& m_program;
    const Target& m_target;
    DeviceCode& m_code;
    Values& m_values;
    FreeNames m_names;
    CompileRequest m_request;
    std::string m_entry;
    /// The error for which each name's declaration was left out.
    std::map<std::string_view, Diagnostic> m_broken;
};

} // namespace wa::source
