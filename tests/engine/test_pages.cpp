#include "gpu/launch/contents.h"
#include "gpu/launch/error.h"
#include "gpu/launch/sparse_array.h"

#include <QTest>

#include <cstring>
#include <random>
#include <thread>

using namespace wa;

namespace {

/// With no trust and no room, every form of page comes up within a few pages.
std::shared_ptr<Budget> meanBudget() {
    return std::make_shared<Budget>(0, 0);
}

template <std::size_t Words>
using Cell = std::array<std::uint32_t, Words>;
using Model = std::map<std::uint64_t, std::uint32_t>;

/// Adds to cells in strided runs, some dense and some a page apart, and to the model alike.
template <std::size_t Words>
void scribble(SparseArray<Cell<Words>>& array, Model& model, std::mt19937& random) {
    constexpr std::uint64_t kPerPage = SparseArray<Cell<Words>>::kPerPage;
    for (int run = 0; run < 120; ++run) {
        const std::uint64_t stride =
            std::array<std::uint64_t, 6>{1, 2, 7, 100, kPerPage, 3 * kPerPage + 1}[random() % 6];
        const bool noisy = random() % 8 == 0;
        std::uint64_t index = random() % (600 * kPerPage);
        for (std::uint64_t left = random() % (stride < 7 ? kPerPage : 150); left > 0;
             --left, index += stride) {
            const auto added = static_cast<std::uint32_t>(noisy ? random() % 1000000 + 1 : left);
            model[index] += added;
            array.update(index, [&](Cell<Words>& cell) { cell.front() = cell.back() += added; });
        }
    }
}

template <std::size_t Words>
bool agrees(const SparseArray<Cell<Words>>& array, const Model& model) {
    Model seen;
    bool same = true;
    array.read([&](std::uint64_t first, std::span<const Cell<Words>> cells) {
        same = same && (seen.empty() || seen.rbegin()->first < first);
        for (std::size_t at = 0; at < cells.size(); ++at)
            if (cells[at].back() != 0)
                seen.emplace_hint(seen.end(), first + at, cells[at].back());
    });
    for (const auto& [index, value] : model)
        same = same && array.at(index).front() == value &&
               (array.at(index + 1).front() != 0) == model.contains(index + 1);
    return same && seen == model;
}

template <std::size_t Words>
void behavesAsAMap(Pages::Packs packs) {
    std::mt19937 random(Words);
    const auto budget = meanBudget();
    {
        SparseArray<Cell<Words>> ours(budget, packs), theirs(budget, packs);
        Model model, theirModel;
        scribble(ours, model, random);
        scribble(theirs, theirModel, random);
        QVERIFY(agrees(ours, model) && agrees(theirs, theirModel));

        ours.absorb(theirs, [](Cell<Words>* into, std::span<const Cell<Words>> from) {
            for (const Cell<Words>& cell : from) {
                into->front() = into->back() += cell.back();
                ++into;
            }
        });
        for (const auto& [index, value] : theirModel)
            model[index] += value;
        QVERIFY(agrees(ours, model) && agrees(theirs, {}));

        ours.change([](std::uint64_t, std::span<Cell<Words>> cells) {
            for (Cell<Words>& cell : cells)
                cell.front() = cell.back() *= 3;
        });
        for (auto& [index, value] : model)
            value *= 3;
        QVERIFY(agrees(ours, model));
    }
    QCOMPARE(budget->committed(), 0U);
    QVERIFY(!budget->wantsPacking());
}

} // namespace

class PagesTest : public QObject {
    Q_OBJECT

private slots:
    void behavesAsAMapInEveryForm() {
        for (const Pages::Packs packs : {Pages::Packs::No, Pages::Packs::Yes}) {
            behavesAsAMap<1>(packs);
            behavesAsAMap<2>(packs);
            behavesAsAMap<14>(packs);
        }
    }

    void costsLittleMoreThanItsCells_data() {
        QTest::addColumn<unsigned>("stride");
        QTest::addColumn<bool>("packs");
        QTest::addColumn<unsigned>("mostBytesForACell");
        QTest::newRow("dense") << 1U << false << 6U;
        QTest::newRow("dense and regular, packed") << 1U << true << 3U;
        QTest::newRow("every other cell, packed") << 2U << true << 3U;
        QTest::newRow("a cell in each line") << 32U << false << 9U;
        QTest::newRow("a cell in each page") << 4096U << false << 44U;
    }
    void costsLittleMoreThanItsCells() {
        QFETCH(unsigned, stride);
        QFETCH(bool, packs);
        QFETCH(unsigned, mostBytesForACell);
        constexpr std::uint32_t kCells = 1 << 20;
        const auto budget = meanBudget();
        SparseArray<std::uint32_t> array(budget, packs ? Pages::Packs::Yes : Pages::Packs::No);
        for (std::uint32_t n = 0; n < kCells; ++n)
            array.update(std::uint64_t{n} * stride, [n](std::uint32_t& cell) { cell = n; });
        QVERIFY2(budget->committed() <= std::uint64_t{kCells} * mostBytesForACell,
                 qPrintable(QString::number(budget->committed())));
        QCOMPARE(array.at(std::uint64_t{kCells / 2} * stride), kCells / 2);
    }

    /// Pages turn from lone to thin to whole while other threads are adding to them.
    void losesNoWriteBetweenThreads() {
        constexpr std::uint32_t kThreads = 3, kWords = 60 * kPageBytes / kWordBytes;
        Pages pages(meanBudget(), kWordBytes);
        const Pages::Initialise numbered = [](std::uint64_t offset, std::span<std::byte> bytes) {
            for (std::size_t at = 0; at < bytes.size(); at += kWordBytes) {
                const auto word = static_cast<std::uint32_t>((offset + at) / kWordBytes);
                std::memcpy(&bytes[at], &word, sizeof word);
            }
        };
        const auto addToAll = [&](std::uint32_t step) {
            for (std::uint64_t n = 0; n < kWords; ++n) {
                const Pages::Held held =
                    holdWords(pages, n * step % kWords * kWordBytes, kWordBytes, numbered);
                ++std::atomic_ref(*reinterpret_cast<std::uint32_t*>(held.cells()));
            }
        };
        {
            std::vector<std::jthread> threads;
            for (const std::uint32_t step : {4099U, 4099U, 7919U})
                threads.emplace_back(addToAll, step);
        }
        for (std::uint32_t word = 0; word < kWords; ++word) {
            std::uint32_t value = 0;
            pages.peek(word * kWordBytes / kPageBytes, word % (kPageBytes / kWordBytes),
                       reinterpret_cast<std::byte*>(&value));
            QCOMPARE(value, word + kThreads);
        }
    }

    void aZeroIsACellToo() {
        Pages pages(meanBudget(), kWordBytes);
        for (std::uint64_t page = 0; page < 40; ++page) {
            QVERIFY(!pages.look(page).exists);
            pages.hold(page, 0, 1);
            QVERIFY(pages.look(page).exists);
        }
    }

    void staysUsableAfterTheLimit() {
        const auto budget = meanBudget();
        SparseArray<std::uint64_t> array(budget, Pages::Packs::No);
        array.update(0, [](std::uint64_t& cell) { cell = 5; });
        const std::uint64_t rest = kMaxCommittedBytes - budget->committed();
        budget->commit(rest);
        QVERIFY_THROWS_EXCEPTION(InputError, array.inWholePage(1 << 12));
        budget->release(rest);
        QVERIFY(array.inWholePage(1 << 12) != nullptr);
        QCOMPARE(array.at(0), 5U);
    }
};

QTEST_GUILESS_MAIN(PagesTest)
#include "test_pages.moc"
