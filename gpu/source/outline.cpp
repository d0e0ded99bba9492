#include "gpu/source/outline.h"

namespace wa::source {
namespace {

/// A word whose brackets hold no parameters.
bool isAttribute(const Token& token) {
    return token.among({"__launch_bounds__", "__attribute__", "__align__", "alignas", "decltype",
                        "__declspec", "__cluster_dims__", "__maxnreg__", "noexcept", "throw",
                        "__builtin_align__"});
}

bool startsStatement(const Token& token) {
    return token.among({"{", "if", "else", "for", "while", "do", "switch", "try", "return", "break",
                        "continue", "goto", "case", "delete", "throw", "asm"});
}

bool isCapitals(const Token& token) {
    return token.word() && token.text.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
}

Declarator readDeclarator(const Tokens& tokens, Span part) {
    Declarator found{.whole = part};
    std::size_t at = part.begin;
    while (at < part.end) {
        const Token& token = tokens[at];
        if (isAttribute(token)) {
            at = tokens.next(at + 1);
        } else if (token == "<" && tokens.afterAngles(at) < part.end) {
            at = tokens.afterAngles(at);
        } else if (token == "(" && tokens[at + 1] == "*" && tokens[tokens.next(at)].among({"[", "("})) {
            found.pointer = true;
            found.name = tokens.find(tokens.inside(at), {"["}) - 1;
            at = tokens.next(tokens.next(at));
        } else if (token == "[") {
            found.array = true;
            at = tokens.next(at);
        } else if (token.word() || token.among({"*", "&", "&&", "::"})) {
            found.pointer = found.pointer || token == "*";
            if (token.word() && !isKeyword(token.text))
                found.name = at;
            ++at;
        } else {
            break;
        }
    }
    found.initialiser = {at, part.end};
    if (at < part.end && !tokens[at].among({"=", "(", "{", ":"}))
        found.name = kNoToken;
    return found;
}

/// Tells "float f(int n)" from "dim3 b(n, n)".
bool looksLikeParameters(const Tokens& tokens, Span span) {
    if (span.empty() || isTypeKeyword(tokens[span.begin].text))
        return tokens[span.begin + 1] != "(";
    const Span first = tokens.split(span).front();
    const std::vector<Declarator> declared = declarators(tokens, first);
    return tokens[first.end - 1].among({"*", "&"}) || (!declared.empty() && !declared[0].pointer);
}

class Outliner {
public:
    explicit Outliner(const Tokens& tokens) : m_tokens(tokens) {}

    void read(Span span, const std::string& scope, bool inClass, std::vector<Item>& items) const {
        for (std::size_t at = span.begin; at < span.end;) {
            const Token& token = m_tokens[at];
            const bool opensScope = token == "namespace" ||
                                    (token == "inline" && m_tokens[at + 1] == "namespace") ||
                                    (token == "extern" && m_tokens[at + 2] == "{");
            const std::size_t brace = opensScope ? m_tokens.find({at, span.end}, {"{", ";"}) : kNoToken;
            if (m_tokens[brace] == "{") {
                const std::string name = token == "namespace" ? m_tokens.text({at + 1, brace}) : "";
                read(m_tokens.inside(brace), name.empty() ? scope : scope + name + "::", false, items);
                at = m_tokens.next(brace);
            } else if (token.among({"public", "private", "protected"}) && m_tokens[at + 1] == ":") {
                at += 2;
            } else {
                items.push_back(item({at, span.end}, inClass));
                items.back().scope = scope;
                at = std::max(items.back().span.end, at + 1);
            }
        }
    }

private:
    Item item(Span rest, bool inClass) const {
        const Tokens& tokens = m_tokens;
        std::size_t first = rest.begin;
        if (tokens[first].closes())
            return {.span = {first, first + 1}};
        if (startsStatement(tokens[first]) || !(tokens[first].word() || tokens[first].among({"~", "["})))
            return {.span = {first, statementEnd(tokens, rest)}};
        // A macro that stands for whole declarations needs no semicolon.
        if (const std::size_t after = tokens.next(first + 1);
            isCapitals(tokens[first]) && tokens[first + 1] == "(" &&
            (after >= rest.end || tokens[after].word()) && tokens[after].line != tokens[after - 1].line)
            return {.span = {first, after}, .head = {first, after}};

        Item item{.span = {first, first}};
        while (tokens[first] == "template" && tokens.afterAngles(first + 1) < rest.end) {
            item.templateParameters = {first + 2, tokens.afterAngles(first + 1) - 1};
            first = item.templateParameters.end + 1;
        }
        const Head head = readHead({first, rest.end});
        item.head = {item.span.begin, head.end};
        const bool braced = tokens[head.end] == "{" && head.end < rest.end;
        if (braced && head.parameters != kNoToken) {
            item.span.end = std::min(tokens.next(head.end), rest.end);
            item.body = head.end;
        } else {
            item.span.end = std::min(tokens.find({head.end, rest.end}, {";"}) + 1, rest.end);
        }
        const Span declaration{first, item.span.end - (tokens[item.span.end - 1] == ";" ? 1 : 0)};
        const bool typed = head.parameters != first + 1 || inClass || tokens[first] == "main";
        if (tokens.find({first, head.end}, {"typedef", "using", "namespace"}) < head.end ||
            (head.parameters == kNoToken && (braced || declaration.size() == 2) && head.tagged))
            describeType(item, declaration, braced ? head.end : kNoToken);
        else if (head.parameters != kNoToken && typed && !head.call &&
                 (braced || inClass || tokens.mentions(item.head, {"__global__", "void", "operator"}) ||
                  looksLikeParameters(tokens, tokens.inside(head.parameters))))
            describeFunction(item, head.parameters);
        else
            describeVariable(item, declaration);
        return item;
    }

    struct Head {
        std::size_t end = 0, parameters = kNoToken;
        bool tagged = false; ///< struct, class, union or enum
        bool call = false;
    };

    Head readHead(Span rest) const {
        const Tokens& tokens = m_tokens;
        Head head;
        bool trailing = false; // member initialisers or a return type
        std::size_t at = rest.begin;
        for (; at < rest.end; at = tokens.next(at)) {
            const Token& token = tokens[at];
            if (token == "operator") {
                at = tokens.find({at + 2, rest.end}, {"(", ";"});
                head.parameters = tokens[at] == "(" ? at : kNoToken;
            } else if (token.among({";", "="}) ||
                       (token == "{" &&
                        !(trailing && tokens[at - 1].word() && tokens[tokens.next(at)].among({",", "{"})))) {
                break;
            } else if (token == "(" && !trailing && !isAttribute(tokens[at - 1]) && tokens[at + 1] != "*" &&
                       !(tokens[at - 1] == ")" && tokens[tokens[at - 1].partner + 1] == "*") &&
                       !(head.tagged && tokens[tokens.next(at)].word() && isCapitals(tokens[at - 1]))) {
                head.parameters = at;
            } else if (token.among({":", "->"}) && head.parameters != kNoToken) {
                trailing = true;
            } else if (token.among({"struct", "class", "union", "enum"})) {
                head.tagged = true;
            } else if (token.among({".", "->", "<<<", "<<"}) && head.parameters == kNoToken) {
                head.call = true;
            }
        }
        head.end = std::min(at, rest.end);
        return head;
    }

    void describeFunction(Item& item, std::size_t open) const {
        const Tokens& tokens = m_tokens;
        item.kind = Item::Kind::Function;
        item.parameters = tokens.inside(open);
        item.name = open - 1;
        if (tokens[item.name].text.ends_with('>'))
            for (std::size_t at = item.head.begin; at < open; ++at)
                if (tokens[at] == "<" && tokens.afterAngles(at) == open)
                    item.name = at - 1;
        if (tokens.mentions({item.head.begin, open}, {"operator"}) &&
            !tokens.mentions({item.head.begin, open}, {"::"}))
            return;
        item.names.push_back(tokens[item.name].text);
        // A member that is defined outside its class comes with the class.
        const std::size_t qualifier = tokens.find({item.head.begin, open}, {"::"});
        if (qualifier < open && tokens[qualifier - 1].word())
            item.names.push_back(tokens[qualifier - 1].text);
    }

    void describeType(Item& item, Span declaration, std::size_t brace) const {
        const Tokens& tokens = m_tokens;
        item.kind = Item::Kind::Type;
        const std::size_t first = declaration.begin;
        if (tokens[first].among({"using", "namespace"})) {
            if (tokens[first + 1] != "namespace")
                item.names.push_back(tokens[tokens.find(declaration, {"="}) - 1].text);
            return;
        }
        if (brace != kNoToken) {
            item.body = brace;
            const std::size_t tag = tokens.find({first, brace}, {":", "<", "final"}) - 1;
            if (tokens.isName(tag))
                item.names.push_back(tokens[tag].text);
            if (tokens.mentions({first, brace}, {"enum"}))
                for (const Span enumerator : tokens.split(tokens.inside(brace)))
                    item.names.push_back(tokens[enumerator.begin].text);
            else
                read(tokens.inside(brace), "", true, item.members);
            declaration.begin = tokens.next(brace);
        }
        for (const Span part : tokens.split(declaration))
            if (const std::size_t name = readDeclarator(tokens, part).name; name != kNoToken)
                item.names.push_back(tokens[name].text);
    }

    void describeVariable(Item& item, Span declaration) const {
        item.body = kNoToken;
        for (const Declarator& declarator : declarators(m_tokens, declaration)) {
            item.kind = Item::Kind::Variable;
            item.names.push_back(m_tokens[declarator.name].text);
        }
    }

    const Tokens& m_tokens;
};

} // namespace

std::vector<Declarator> declarators(const Tokens& tokens, Span span) {
    std::vector<Declarator> found;
    if (!tokens[span.begin].word() || startsStatement(tokens[span.begin]))
        return found;
    for (const Span part : tokens.split(span)) {
        Declarator declarator = readDeclarator(tokens, part);
        if (declarator.name == kNoToken)
            break;
        if (found.empty()) {
            // The specifiers end at the first * or &, or at the name with its qualifiers.
            std::size_t end = declarator.name;
            while (end > part.begin + 1 && tokens[end - 1] == "::")
                end -= 2;
            for (std::size_t at = part.begin; at < end;) {
                if (tokens[at].among({"*", "&", "&&"}) || (tokens[at] == "(" && !isAttribute(tokens[at - 1])))
                    end = at;
                at = tokens[at] == "<" ? tokens.afterAngles(at) : tokens.next(at);
            }
            if (end <= part.begin)
                break;
            declarator.specifiers = {part.begin, end};
            declarator.whole.begin = end;
        } else {
            declarator.specifiers = found.front().specifiers;
        }
        found.push_back(declarator);
    }
    return found;
}

std::size_t statementEnd(const Tokens& tokens, Span span) {
    std::size_t at = span.begin;
    if (tokens[at].ellipsis())
        return at + 1;
    bool awaitsWhile = false;
    while (at < span.end) {
        const Token& token = tokens[at];
        if (token.among({"if", "for", "while", "switch", "catch"})) {
            at = tokens.next(at + (tokens[at + 1] == "constexpr" ? 2 : 1));
        } else if (token.among({"else", "try", "do"})) {
            awaitsWhile = awaitsWhile || token == "do";
            ++at;
        } else {
            at = token == "{" ? tokens.next(at) : tokens.find({at, span.end}, {";"}) + 1;
            if (!tokens[at].among({"else", "catch"}) && !(awaitsWhile && tokens[at] == "while"))
                break;
            awaitsWhile = awaitsWhile && tokens[at] != "while";
        }
    }
    return std::min(at, span.end);
}

std::vector<Item> outline(const Tokens& tokens) {
    std::vector<Item> items;
    Outliner(tokens).read(tokens.all(), "", false, items);
    return items;
}

} // namespace wa::source
