#include "app/scene/packed_text.h"

#include "gpu/launch/error.h"

#include <QByteArray>
#include <QtEndian>
#include <zlib.h>

namespace wa {

std::string packBytes(std::string_view bytes) {
    constexpr qsizetype kLineLength = 100;
    const QByteArray text =
        qCompress(reinterpret_cast<const uchar*>(bytes.data()), std::ssize(bytes)).toBase64();
    std::string lines;
    for (qsizetype at = 0; at < text.size(); at += kLineLength)
        lines += text.mid(at, kLineLength).toStdString() + '\n';
    return lines;
}

std::string unpackBytes(std::string_view text, std::size_t mostBytes) {
    const QByteArray packed = QByteArray::fromBase64(QByteArray::fromRawData(text.data(), std::ssize(text)));
    constexpr qsizetype kHeader = sizeof(quint32);
    if (packed.size() < kHeader)
        throw InputError("its packed bytes are damaged");
    const uLongf stated = qFromBigEndian<quint32>(packed.data());
    if (stated > mostBytes)
        throw InputError("its packed bytes are damaged, or longer than a scene may hold");
    // Not qUncompress, which goes on growing past the stated length.
    std::string bytes(stated, '\0');
    uLongf length = stated;
    if (uncompress(reinterpret_cast<Bytef*>(bytes.data()), &length,
                   reinterpret_cast<const Bytef*>(packed.data() + kHeader),
                   static_cast<uLong>(packed.size() - kHeader)) != Z_OK ||
        length != stated)
        throw InputError("its packed bytes are damaged");
    return bytes;
}

} // namespace wa
