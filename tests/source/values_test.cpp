#include "tests/source/support.h"

#include <set>

using namespace wa;
using namespace wa::test;

namespace {

/// A kernel that leaves its buffer alone.
Input filled(const std::string& type, const BufferInput& buffer) {
    Input input = code("__global__ void k(" + type + "* a) { a[0] = a[0]; }", "1", "1");
    input.buffers["a"] = buffer;
    return input;
}

template <typename T>
std::string bytesOf(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string npy(const std::string& header, const std::string& data) {
    return std::string("\x93NUMPY\x01\x00", 8) +
           bytesOf<std::uint16_t>({static_cast<std::uint16_t>(header.size())}) + header + data;
}

} // namespace

class ValuesTest : public QObject {
    Q_OBJECT

private slots:
    void valuesAreExpressionsOfEachOther() {
        Input input = code("#define TILE 8\n__global__ void k(long long* a, long long big, int W, int H, "
                           "float f) { a[0] = big; a[1] = W * H * f; }",
                           "(W + TILE - 1) / TILE, 1", "TILE");
        input.values = {{"big", "1 << 40"}, {"W", "2 * H + 1"}, {"H", "1e1"}, {"f", "sqrt(4.0)"}};
        input.buffers["a"].shape = "H x W";
        const Outcome outcome = prepare(input);
        WA_SAME(outcome.dimensions() + ' ' + outcome.shape("a"), "(3, 1, 1) (8, 1, 1) 10x21");
        WA_SAME(outcome.after("a", 2), "1099511627776 420");
        WA_SAME(outcome.setting("W").value, "2 * H + 1");
    }

    void theGridCoversASize() {
        Input input = expression("y * W + x", "", "8,8,8");
        input.values["W"] = "30";
        input.cover = splitDim("W x 20 x 8");
        WA_SAME(prepare(input).dimensions(), "(4, 3, 1) (8, 8, 8)");
    }

    void badValuesAreNamed_data() {
        QTest::addColumn<QString>("value");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* value, const char* message) {
            QTest::newRow(value) << value << message;
        };
        row("n + 1", "depends on itself");
        row("other", "other needs a value");
        row("3000000000", "its type, int, cannot hold");
        row("2.5", "its type, int, cannot hold");
        row("1,000", "numbers take no separators");
        row("2^20", "exclusive or");
        row("4 / 0", "by zero");
        row("4 / zero", "divides by zero");
        row("huge * huge * huge", "does not fit in 64 bits");
        row("99999999999999999999", "does not fit in 64 bits");
        row("(1", "brackets do not match");
        row("3 +", "expected an expression");
        row("threadIdx.x", "cannot use threadIdx.x");
    }
    void badValuesAreNamed() {
        QFETCH(QString, value);
        QFETCH(QString, message);
        Input input = code("__global__ void k(int* a, int n) { *a = n; }", "1", "1");
        input.values = {{"n", value.toStdString()}, {"zero", "0"}, {"huge", "4294967296"}};
        const Outcome outcome = prepare(input);
        WA_CONTAINS(outcome.errors(), message.toStdString());
        WA_SAME(outcome.setting("n").value, value.toStdString());
    }

    void strayNamesAreWarnedOf() {
        Input input = filled("int", {});
        input.buffers["A"].shape = "4";
        WA_CONTAINS(prepare(input).diagnostics.at(0).message, "no buffer named A");
        QVERIFY(prepare(input, Missing::Guess).diagnostics.empty());
    }

    void fillsAreExpressionsOfThePosition() {
        WA_SAME(prepare(filled("unsigned char", {"4", "i * 100"})).after("a", 4), "0 100 200 44");
        WA_SAME(prepare(filled("float", {"", "i / 2 + 0.5"})).after("a", 3), "0.5 0.5 1.5");
        WA_SAME(prepare(filled("int2", {"2", "-3"})).after("a", 1), "{x: -3, y: -3}");
        Input input = filled("int", {"2xW", "i % W"});
        input.values["W"] = "3";
        WA_SAME(prepare(input).after("a", 6), "0 1 2 0 1 2");
    }

    void aFillReachesFarPages() {
        Input input =
            code("__global__ void k(long long* a, long long* out) { *out = a[3000000001]; }", "1", "1");
        input.buffers["a"] = {"4000000000", "i * 3"};
        WA_SAME(prepare(input).after("out", 1), "9000000003");
    }

    void randomFillsFollowTheirSeed() {
        const auto drawn = [](const char* type, const char* fill) {
            return prepare(filled(type, {"200", fill})).after("a", 200);
        };
        WA_SAME(drawn("float", "random"), drawn("float", "random(0)"));
        QVERIFY(drawn("float", "random(1)") != drawn("float", "random(2)"));
        const QStringList dice = QString::fromStdString(drawn("int", "random(5, 6)")).split(' ');
        QCOMPARE(std::set(dice.begin(), dice.end()), (std::set<QString>{"0", "1", "2", "3", "4", "5"}));
    }

    void filesFillAndSize() {
        Input input = filled("short", {"", "@a.bin"});
        input.files = {
            {"a.bin", bytesOf<short>({1, -2, 3})},
            {"a.npy", npy("{'descr': '<f8', 'fortran_order': False, 'shape': (2, 2), }\n",
                          bytesOf<double>({1, 2, 3, 4.5}))},
            {"short.npy", npy("{'descr': '<i4', 'fortran_order': False, 'shape': (9,), }\n", "1234")},
            {"fortran.npy", npy("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 2), }\n", "1234")},
            {"pickle.npy", npy("{'descr': '|O', 'fortran_order': False, 'shape': (1,), }\n", "1234")}};
        WA_SAME(prepare(input).after("a", 3), "1 -2 3");
        input.buffers["a"].fill = "@a.npy";
        WA_SAME(prepare(input).shape("a") + ' ' + prepare(input).after("a", 4), "2x2 1 2 3 4");
        for (const auto& [fill, message] : {std::pair("@a.npy", "holds 4 elements of short, and a has 5"),
                                            {"@short.npy", "should have 36 bytes"},
                                            {"@fortran.npy", "Fortran order"},
                                            {"@pickle.npy", "must hold plain"},
                                            {"@none", "cannot be found"}}) {
            input.buffers["a"] = {"5", fill};
            WA_CONTAINS(prepare(input).errors(), message);
        }
    }
};

WA_SUITE(ValuesTest)
#include "values_test.moc"
