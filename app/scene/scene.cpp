#include "app/scene/scene.h"

#include <QRegularExpression>

namespace wa {
namespace {

const QRegularExpression& claimPattern() {
    // The first alternative passes over code, where braces and bars are the language's own.
    static const QRegularExpression kPattern(R"((`[^`]*`)|\{([^{}|]+)\|([^{}]+)\})");
    return kPattern;
}

QString toQString(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

} // namespace

std::vector<Claim> claimsOf(std::string_view text) {
    std::vector<Claim> claims;
    const QString subject = toQString(text);
    for (const auto& match : claimPattern().globalMatch(subject))
        if (match.hasCaptured(2))
            claims.push_back({match.captured(2).toStdString(), match.captured(3).simplified().toStdString()});
    return claims;
}

std::string readable(std::string_view text) {
    static const QRegularExpression kSoftBreak(R"((?<!\n)\n(?!\n))");
    return toQString(text)
        .trimmed()
        .replace(claimPattern(), R"(\1\2)")
        .replace(kSoftBreak, " ")
        .toStdString();
}

} // namespace wa
