#include "gpu/launch/error.h"
#include "gpu/source/program.h"
#include "tests/source/support.h"

#include <fmt/core.h>

using namespace wa;
using namespace wa::test;

namespace {

std::string repeated(const std::string& text, std::size_t times) {
    return QByteArray::fromStdString(text).repeated(static_cast<qsizetype>(times)).toStdString();
}

std::string refusalOf(const std::string& text) {
    return prepare(code(text, "1", "1")).errors();
}

} // namespace

class LimitsTest : public QObject {
    Q_OBJECT

private slots:
    void sourceSize() {
        WA_CONTAINS(refusalOf(std::string(source::kMaxSourceBytes + 1, ' ')),
                    "larger than the limit of 8 MiB");
        WA_CONTAINS(refusalOf(std::string("i\0n\0t\0", 6)), "not UTF-8");
    }

    void nesting() {
        WA_CONTAINS(refusalOf("\na[0] = " + repeated("(", 100000)), "2:0 Brackets nest more than 256 deep");
        WA_CONTAINS(refusalOf(repeated("#if 1\n", 1000)), "Conditionals nest more than 256 deep");
        WA_SAME(refusalOf("a[0] = " + repeated("(", 200) + "1" + repeated(")", 200) + ";"), "");
    }

    void undeclaredNames() {
        std::string text;
        for (int name = 0; name < 300; ++name)
            text += fmt::format("a{}[0] = 1;\n", name);
        WA_CONTAINS(refusalOf(text), "More than 200 names");
    }

    void anIncludeThatNeverEnds() {
        Input input = code("#include \"self.h\"\n__global__ void k() {}", "1", "1");
        input.files["self.h"] = "#include \"self.h\"\n";
        WA_CONTAINS(prepare(input).errors(), "includes itself");
        for (int header = 0; header < 300; ++header)
            input.files[header == 0 ? "self.h" : fmt::format("{}.h", header)] =
                fmt::format("#include \"{}.h\"\n", header + 1);
        WA_CONTAINS(prepare(input).errors(), "Includes go past the limit");
    }

    void aDeviceIsNoFile() {
        Input input = code("#include \"/dev/zero\"\n__global__ void k(int* a) { *a = 1; }", "1", "1");
        WA_CONTAINS(prepare(input).assumed(), "/dev/zero cannot be found");
        input.buffers["a"].fill = "@/dev/zero";
        WA_CONTAINS(prepare(input).errors(), "cannot be found");
    }

    void aMacroThatExplodes() {
        std::string text = "#define M0 1\n";
        for (int level = 1; level <= 40; ++level)
            text += fmt::format("#define M{0} M{1} + M{1}\n", level, level - 1);
        WA_CONTAINS(refusalOf(text + "a[0] = M40;"), "The macro M");
        WA_SAME(refusalOf(text + "a[0] = M8;"), "");
    }

    void aTemplateThatNeverEnds() {
        WA_CONTAINS(refusalOf("template <int N> struct Up { static const int v = Up<N + 1>::v; };\n"
                              "__global__ void k(int* a) { *a = Up<0>::v; }"),
                    "recursion");
    }

    void sizesThatOverflow() {
        Input input = code("a[0] = 1;", "1", "1");
        for (const char* shape : {"4294967296x4294967296", "4611686018427387904", "1e12"}) {
            input.buffers["a"].shape = shape;
            WA_CONTAINS(prepare(input).errors(), "larger than the limit of 256 GiB");
        }
        input.buffers["a"].shape = "1e30";
        WA_CONTAINS(prepare(input).errors(), "does not fit in 64 bits");
        WA_CONTAINS(prepare(expression("x", "-1")).errors(), "not negative");
        WA_SAME(prepare(expression("x * n", "9223372036854775807,9223372036854775807"), Missing::Guess)
                    .findings(),
                "invalid-launch");
    }

    void hostCodeThatNeverEnds() {
        const Outcome outcome = prepare(
            code("__global__ void k() {}\n"
                 "void run(int n) { run(n + 1); unsigned t = 1; while (t != 0) t += 2 * n; k<<<1, t>>>(); }\n"
                 "int main() { run(1); }"));
        WA_CONTAINS(outcome.errors(), "The block needs a size");
    }

    void cancelling() {
        CountingCompiler compiler;
        std::stop_source stop;
        stop.request_stop();
        QVERIFY_THROWS_EXCEPTION(
            Cancelled, Preparer(compiler).prepare(expression("x"), Missing::Guess, stop.get_token()));
    }
};

WA_SUITE(LimitsTest)
#include "limits_test.moc"
