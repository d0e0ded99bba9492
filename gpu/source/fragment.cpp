#include "gpu/source/fragment.h"

#include "gpu/source/usage.h"

namespace wa::source {
namespace {

bool readsThread(const Tokens& tokens, Span span) {
    return tokens.mentions(span, {"threadIdx", "blockIdx", "blockDim", "gridDim"});
}

bool callsHost(const Tokens& tokens, Span span) {
    for (std::size_t at = span.begin; at < span.end; ++at)
        if (tokens[at].among({"<<<", "malloc", "cout"}) || (tokens[at] == "<<" && tokens[at + 1] == "<") ||
            (tokens[at].text.starts_with("cuda") && tokens[at + 1] == "("))
            return true;
    return false;
}

Span withoutSemicolon(const Tokens& tokens, const Item& item) {
    return {item.span.begin, tokens.find(item.span, {";"})};
}

std::vector<const Item*> looseDeviceItems(const Program& program) {
    const SourceFile& file = program.main();
    const Tokens& tokens = file.tokens;
    std::vector<const Item*> items;
    if (tokens.mentions(tokens.all(), {"<<<", "dim3"}) &&
        !tokens.mentions(tokens.all(), {"threadIdx", "blockIdx"}))
        return items;
    Words dimensions;
    for (const Item& item : file.items) {
        const bool variable = item.kind == Item::Kind::Variable;
        if (variable && tokens.mentions(item.head, {"dim3"}) && !readsThread(tokens, item.span))
            dimensions.insert(item.names.begin(), item.names.end());
        else if ((item.kind == Item::Kind::Statement ||
                  (variable &&
                   !program.has(tokens, item.head, {"__device__", "__constant__", "__managed__"}))) &&
                 !callsHost(tokens, item.span) && !dimensions.contains(tokens[item.span.begin].text))
            items.push_back(&item);
    }
    return items;
}

/// A constant or a __shared__ variable that a function or a type names.
bool neededOutside(const Program& program, const Item& item, const std::vector<const Item*>& hoisted) {
    const SourceFile& file = program.main();
    const Tokens& tokens = file.tokens;
    if (item.kind != Item::Kind::Variable || readsThread(tokens, item.span) ||
        !(tokens.mentions(item.head, {"__shared__"}) ||
          (isConstant({&file, &item}) && !tokens.mentions({item.head.end, item.span.end}, {"["}))))
        return false;
    for (const Item& other : file.items) {
        const bool outside = other.kind == Item::Kind::Function || other.kind == Item::Kind::Type ||
                             tokens.mentions(other.head, {"__device__", "__constant__"}) ||
                             std::find(hoisted.begin(), hoisted.end(), &other) != hoisted.end();
        for (const std::string_view name : item.names)
            if (outside && &other != &item && tokens.mentions(other.span, {name}) &&
                !tokens.mentions(other.parameters, {name}))
                return true;
    }
    return false;
}

/// Empty unless every name of the declaration is open.
std::vector<OpenDeclaration> openNames(const Tokens& tokens, const Item& item,
                                       const std::vector<const Item*>& statements) {
    std::vector<OpenDeclaration> names;
    if (item.kind != Item::Kind::Variable || tokens.mentions(item.head, {"__shared__"}))
        return names;
    for (const Declarator& declarator : declarators(tokens, withoutSemicolon(tokens, item))) {
        const Span value = declarator.initialiser;
        if (declarator.array ||
            !(value.empty() || (declarator.pointer && value.size() == 2 && tokens[value.end - 1].ellipsis())))
            return {};
        for (const Item* other : statements)
            for (std::size_t at = other->span.begin; other != &item && at < other->span.end; ++at)
                if (tokens[at] == tokens[declarator.name].text && tokens.isName(at) &&
                    ((isModified(tokens, at) && tokens[at - 1] != "*") ||
                     (tokens[at - 1] == "&" && !declarator.pointer)))
                    return {};
        names.push_back(
            {std::string(tokens[declarator.name].text),
             tokens.text(declarator.specifiers) + ' ' + tokens.text({declarator.whole.begin, value.begin}),
             declarator.specifiers});
    }
    return names;
}

} // namespace

Fragment sortFragment(const Program& program) {
    // Each item is compared with every other, and no one pastes thousands of loose declarations.
    constexpr std::size_t kMostItemsToCompare = 500;
    const std::vector<const Item*> loose = looseDeviceItems(program);
    if (program.main().items.size() > kMostItemsToCompare)
        return {loose};
    Fragment fragment;
    for (auto item = loose.rbegin(); item != loose.rend(); ++item) {
        if (neededOutside(program, **item, fragment.hoisted))
            fragment.hoisted.push_back(*item);
        else if (const auto open = openNames(program.main().tokens, **item, loose); !open.empty())
            fragment.open.insert(fragment.open.begin(), open.begin(), open.end());
        else
            fragment.statements.push_back(*item);
    }
    std::reverse(fragment.statements.begin(), fragment.statements.end());
    return fragment;
}

} // namespace wa::source
