// First, because the moc of Qt 6.4 cannot read <compare> before it.
#include <QTest>

#include "gpu/launch/limits.h"
#include "widgets/diagram/thread_layout.h"

#include <QRandomGenerator>

using namespace wa;

namespace {

double distance(QPointF a, QPointF b) {
    return (a - b).manhattanLength();
}

std::array<double, 3> linear(const QColor& colour) {
    const auto channel = [](double c) {
        return c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4);
    };
    return {channel(colour.redF()), channel(colour.greenF()), channel(colour.blueF())};
}

/// WCAG's ratio of luminances.
double contrast(const QColor& a, const QColor& b) {
    const auto luminance = [](const QColor& colour) {
        const auto [red, green, blue] = linear(colour);
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    return std::max(luminance(a), luminance(b)) / std::min(luminance(a), luminance(b));
}

} // namespace

class GeometryTest : public QObject {
    Q_OBJECT

private slots:
    void fitCentresTheContent() {
        Viewport viewport;
        viewport.frame({10, 20, 400, 200}, {50, 50}, {});
        QCOMPARE(viewport.scale(), 4.0);
        QCOMPARE(viewport.toPixels(QRectF(0, 0, 50, 50)), QRectF(110, 20, 200, 200));
        viewport.frame({10, 20, 400, 200}, {2, 2}, {.largestFit = 30});
        QCOMPARE(viewport.scale(), 30.0);
    }

    void zoomKeepsThePointUnderTheCursor() {
        Viewport viewport;
        viewport.frame({0, 0, 500, 500}, {1e6, 1e6}, {});
        const QPointF cursor(123, 321), content = viewport.toContent(cursor);
        for (int i = 0; i < 40; ++i)
            viewport.zoomAbout(cursor, 1.5);
        QCOMPARE(viewport.scale(), Viewport::Limits{}.largest);
        QVERIFY(distance(viewport.toPixels(content), cursor) < 0.01);
        viewport.zoomAbout(cursor, 1e-12);
        QVERIFY(viewport.fitted());
    }

    void panStopsAtTheEdgesAndSurvivesAResize() {
        Viewport viewport;
        viewport.frame({0, 0, 100, 100}, {100, 100}, {});
        viewport.look({50, 50}, 10);
        viewport.panBy({1e9, -1e9});
        QCOMPARE(viewport.visible(), QRectF(0, 90, 10, 10));
        viewport.reveal({40, 40, 2, 2});
        QCOMPARE(viewport.visible(), QRectF(32, 40, 10, 10));
        viewport.frame({0, 0, 200, 100}, {100, 100}, {});
        QCOMPARE(viewport.visible(), QRectF(27, 40, 20, 10));
    }

    void timeAxisStretches() {
        Viewport viewport;
        viewport.frame({0, 0, 100, 100}, {1e4, 50}, {.stretchedY = true, .largestY = 8});
        QCOMPARE(viewport.toPixels(QRectF(0, 0, 1e4, 50)), QRectF(0, 0, 100, 100));
        viewport.zoomAbout({50, 50}, 100);
        QCOMPARE(viewport.scale(), 1.0);
        QCOMPARE(viewport.scaleY(), 8.0);
    }

    void everyThreadIsFoundWhereItIsDrawn() {
        QRandomGenerator64 random(7);
        const auto upTo = [&](std::uint64_t most) {
            return 1 + random() % std::max<std::uint64_t>(most >> random() % std::bit_width(most), 1);
        };
        for (int round = 0; round < 400; ++round) {
            Launch launch{.grid = round == 0 ? kMaxGrid
                                             : Dim3{upTo(kMaxGrid.x), upTo(kMaxGrid.y), upTo(kMaxGrid.z)}};
            launch.block.x = round == 0 ? 1024 : upTo(1024);
            launch.block.y = upTo(1024 / launch.block.x);
            launch.block.z = upTo(std::min<std::uint64_t>(64, 1024 / launch.block.x / launch.block.y));
            const QSizeF room(double(200 + random() % 1700), double(150 + random() % 900));
            const ThreadLayout layout = ThreadLayout::choose(launch, room, 48);
            Viewport viewport;
            viewport.frame({{0, 0}, room}, layout.lattice.bounds().size(), {});
            const ThreadId last{launch.blocks() - 1, std::uint32_t(launch.threadsPerBlock() - 1)};
            for (const ThreadId thread :
                 {ThreadId{},
                  last,
                  {random() % launch.blocks(), std::uint32_t(random() % launch.threadsPerBlock())}}) {
                viewport.look(layout.cell(thread).center(), 100);
                const auto place =
                    layout.lattice.at(viewport.toContent(viewport.toPixels(layout.cell(thread)).center()));
                QVERIFY2(place && layout.threadAt(*place) == thread,
                         (toString(launch.grid, 3) + toString(launch.block, 3)).c_str());
            }
        }
    }

    void smallLaunchesKeepTheirShape() {
        const ThreadLayout square = ThreadLayout::choose({.grid = {2, 2}, .block = {17, 17}}, {600, 600}, 48);
        QVERIFY(square.place({3, 18}) == (Place{18, 18}));
        const ThreadLayout line = ThreadLayout::choose({.block = {256}}, {600, 600}, 48);
        QVERIFY(line.place({0, 33}) == (Place{1, 1}));
    }

    /// Lightness is what is left of a colour in greyscale and in every kind of colour blindness.
    void neighbouringFillsDifferInLightness() {
        for (const Palette palette : {Palette::Light, Palette::Dark, Palette::Greyscale}) {
            const Theme theme = Theme::of(palette);
            for (std::size_t i = 0; i < Theme::kFills; ++i) {
                const QString name = theme.fill(i).name();
                QVERIFY2(contrast(theme.fill(i), theme.fill(i + 1)) > 1.2, qPrintable(name));
                for (const QColor& fill : {theme.fill(i), theme.strong(theme.fill(i))})
                    QVERIFY2(contrast(fill, theme.inkOn(fill)) > 4, qPrintable(fill.name()));
            }
            for (std::size_t i = 1; i < theme.ramp.size(); ++i)
                QVERIFY(contrast(theme.ramp[i], theme.paper) >
                        1.2 * contrast(theme.ramp[i - 1], theme.paper));
            for (const QColor& text :
                 {theme.ink, theme.muted, theme.accent, theme.good, theme.warning, theme.error})
                QVERIFY2(contrast(text, theme.paper) > 4.5, qPrintable(text.name()));
        }
    }
};

QTEST_APPLESS_MAIN(GeometryTest)
#include "geometry_test.moc"
