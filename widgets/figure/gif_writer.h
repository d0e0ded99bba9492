#pragma once

#include <QByteArray>
#include <QImage>

struct GifFileType;

namespace wa {

/// Builds a GIF that loops. Each frame holds only the part that changed.
class GifWriter {
public:
    explicit GifWriter(QSize size);
    GifWriter(const GifWriter&) = delete;
    GifWriter& operator=(const GifWriter&) = delete;
    ~GifWriter();

    void add(const QImage& frame, double seconds);
    QByteArray finish();

private:
    QByteArray m_bytes;
    GifFileType* m_file;
    QImage m_previous;
};

} // namespace wa
