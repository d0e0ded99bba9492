#include "gpu/source/access_text.h"
#include "gpu/source/compiler.h"
#include "gpu/source/prepare.h"
#include "gpu/source/tokens.h"

#include <fmt/core.h>

namespace {

/// Stands in for NVRTC, which is slow and not ours. It calls some word of each line undefined, so that the
/// code that answers the compiler's errors runs too.
class ComplainingCompiler : public wa::Compiler {
public:
    explicit ComplainingCompiler(std::string_view text) {
        for (std::size_t begin = 0, end = 0, line = 1; begin < text.size(); begin = end + 1, ++line) {
            end = std::min(text.find('\n', begin), text.size());
            const std::string_view words = text.substr(begin, end - begin);
            const std::size_t column = words.rfind(' ', words.size() / 2) + 1;
            const auto last = std::find_if_not(words.begin() + static_cast<std::ptrdiff_t>(column),
                                               words.end(), wa::source::isWordCharacter);
            const std::string word(words.begin() + static_cast<std::ptrdiff_t>(column), last);
            m_log += fmt::format("input.cu({}): error: {}\n  {}^\n", line,
                                 word.empty() ? std::string(words)
                                              : fmt::format("identifier \"{}\" is undefined", word),
                                 std::string(column, ' '));
        }
    }

    wa::CompileResult compile(const wa::CompileRequest&, std::stop_token) override { return {.log = m_log}; }

private:
    std::string m_log;
};

} // namespace

/// The text is code. Form feeds part it from a header, a value, a shape, a fill file and a kernel's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    std::string_view rest(reinterpret_cast<const char*>(data), size);
    const auto take = [&rest] {
        const std::string part(rest.substr(0, rest.find('\f')));
        rest.remove_prefix(std::min(part.size() + 1, rest.size()));
        return part;
    };
    wa::Input input{.form = size % 8 == 0 ? wa::Input::Form::Expression : wa::Input::Form::Code};
    input.expression = input.code = take();
    input.files["a.h"] = take();
    input.values["n"] = input.grid[0] = take();
    input.buffers["a"] = input.buffers["param_0"] = {take(), "@a.npy"};
    input.files["a.npy"] = take();
    input.kernel = take();

    ComplainingCompiler compiler(input.code);
    wa::Preparer(compiler).prepare(input, size % 2 == 0 ? wa::Missing::Guess : wa::Missing::Refuse);
    wa::AccessText(input).at(2, 1, "a", wa::AccessKind::Load);
    return 0;
}
