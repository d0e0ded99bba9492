#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <vector>

namespace wa {

struct CompileRequest {
    std::string fileName, source;
    std::map<std::string, std::string> headers; ///< by include name
    std::vector<std::string> options;           ///< NVRTC's; the toolkit's own include paths are added
    std::vector<std::string> nameExpressions;
};

struct CompileResult {
    bool succeeded = false;
    std::string ptx, log;
    std::vector<std::string> loweredNames; ///< one for each name expression
};

/// NVRTC, wherever it runs.
class Compiler {
public:
    virtual ~Compiler() = default;
    /// Blocks. Throws Cancelled, and InputError if there is no NVRTC or a limit is passed.
    virtual CompileResult compile(const CompileRequest& request, std::stop_token stop) = 0;
};

} // namespace wa
