#include "widgets/figure/gif_writer.h"

#include "gpu/launch/error.h"

#include <gif_lib.h>

#include <algorithm>
#include <array>
#include <span>
#include <unordered_map>
#include <utility>

namespace wa {
namespace {

constexpr int kColours = 256;

void check(int status) {
    if (status != GIF_OK)
        throw InputError("The GIF could not be encoded.");
}

std::span<const QRgb> lineOf(const QImage& image, int y) {
    return {reinterpret_cast<const QRgb*>(image.constScanLine(y)), std::size_t(image.width())};
}

QRect changedPart(const QImage& before, const QImage& after) {
    if (before.isNull())
        return after.rect();
    QRect changed;
    for (int y = 0; y < after.height(); ++y) {
        const auto a = lineOf(before, y), b = lineOf(after, y);
        if (const auto first = std::ranges::mismatch(a, b).in1; first != a.end())
            changed |=
                QRect(QPoint(int(first - a.begin()), y),
                      QPoint(int(a.rend() - std::mismatch(a.rbegin(), a.rend(), b.rbegin()).first) - 1, y));
    }
    return changed.isEmpty() ? QRect(0, 0, 1, 1) : changed;
}

/// The commonest colours. A diagram has few fills, which stay exact; only the edges of text are approximated.
QList<QRgb> paletteOf(const QImage& image) {
    std::unordered_map<QRgb, int> counts;
    for (int y = 0; y < image.height(); ++y)
        for (const QRgb colour : lineOf(image, y))
            ++counts[colour];
    std::vector<std::pair<QRgb, int>> sorted(counts.begin(), counts.end());
    std::ranges::sort(sorted, {}, [](const auto& entry) { return std::pair(-entry.second, entry.first); });
    QList<QRgb> palette;
    for (std::size_t i = 0; i < sorted.size() && i < kColours; ++i)
        palette << sorted[i].first;
    return palette;
}

} // namespace

GifWriter::GifWriter(QSize size)
    : m_file(EGifOpen(
          &m_bytes,
          [](GifFileType* file, const GifByteType* bytes, int count) {
              static_cast<QByteArray*>(file->UserData)->append(reinterpret_cast<const char*>(bytes), count);
              return count;
          },
          nullptr)) {
    check(m_file ? GIF_OK : GIF_ERROR);
    EGifSetGifVersion(m_file, true);
    check(EGifPutScreenDesc(m_file, size.width(), size.height(), 8, 0, nullptr));
    constexpr std::array<GifByteType, 3> kLoopForEver{1, 0, 0};
    check(EGifPutExtensionLeader(m_file, APPLICATION_EXT_FUNC_CODE));
    check(EGifPutExtensionBlock(m_file, 11, "NETSCAPE2.0"));
    check(EGifPutExtensionBlock(m_file, int(kLoopForEver.size()), kLoopForEver.data()));
    check(EGifPutExtensionTrailer(m_file));
}

GifWriter::~GifWriter() {
    if (m_file)
        EGifCloseFile(m_file, nullptr);
}

void GifWriter::add(const QImage& frame, double seconds) {
    const QImage opaque = frame.convertToFormat(QImage::Format_RGB32);
    const QRect changed = changedPart(std::exchange(m_previous, opaque), opaque);
    const QImage part = opaque.copy(changed);
    const QList<QRgb> palette = paletteOf(part);
    QImage indexed = part.convertToFormat(QImage::Format_Indexed8, palette, Qt::ThresholdDither);
    std::array<GifColorType, kColours> colours{};
    std::ranges::transform(palette, colours.begin(), [](QRgb colour) {
        return GifColorType{GifByteType(qRed(colour)), GifByteType(qGreen(colour)),
                            GifByteType(qBlue(colour))};
    });
    const ColorMapObject map{kColours, 8, false, colours.data()};
    // Browsers slow down any frame of less than two hundredths of a second.
    const GraphicsControlBlock control{DISPOSE_DO_NOT, false, qRound(std::clamp(seconds * 100, 2.0, 65535.0)),
                                       NO_TRANSPARENT_COLOR};
    std::array<GifByteType, 4> extension{};
    check(EGifPutExtension(m_file, GRAPHICS_EXT_FUNC_CODE,
                           int(EGifGCBToExtension(&control, extension.data())), extension.data()));
    check(EGifPutImageDesc(m_file, changed.x(), changed.y(), changed.width(), changed.height(), false, &map));
    for (int y = 0; y < indexed.height(); ++y)
        check(EGifPutLine(m_file, indexed.scanLine(y), indexed.width()));
}

QByteArray GifWriter::finish() {
    check(EGifCloseFile(std::exchange(m_file, nullptr), nullptr));
    return m_bytes;
}

} // namespace wa
