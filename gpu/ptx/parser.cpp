#include "gpu/launch/error.h"
#include "gpu/ptx/lexer.h"
#include "gpu/ptx/locations.h"
#include "gpu/ptx/module.h"
#include "gpu/ptx/syntax.h"

#include <algorithm>
#include <set>

namespace wa::ptx {
namespace {

constexpr std::size_t kMaxTextBytes = std::size_t{64} << 20;
constexpr std::size_t kMaxScopeDepth = 256;

/// The names that one pair of braces declares.
struct Scope {
    std::size_t firstStatement = 0;
    std::string suffix;
    std::set<std::string> names;
    std::map<std::string, std::uint32_t> families; ///< "%r" and 5, for "%r<5>"

    void rename(std::string& name) const {
        const RegisterName parts = splitRegister(name);
        const auto family = parts.index ? families.find(parts.family) : families.end();
        if (names.contains(name) || (family != families.end() && *parts.index < family->second))
            name += suffix;
    }
    void rename(Operand& operand) const {
        rename(operand.name);
        for (Operand& part : operand.parts)
            rename(part);
    }
};

class Parser {
public:
    Parser(Module& module, std::string_view userFile)
        : m_module(module), m_lexer(module.text, userFile.empty()), m_userFile(userFile) {}

    void parseModule() {
        bool external = false;
        while (m_lexer.peek().kind != Token::Kind::End) {
            const Token token = m_lexer.peek();
            if (token.text == ".extern" || token.text == ".visible" || token.text == ".weak" ||
                token.text == ".common") {
                external = m_lexer.next().text == ".extern";
                continue;
            }
            if (token.text == ".entry" || token.text == ".func")
                parseFunction();
            else if (stateSpace(token.text))
                parseVariables(m_module.variables, external);
            else
                parseDirective();
            external = false;
        }
        m_locations.resolve(m_module, m_userFile);
    }

private:
    void skipStatement() {
        while (m_lexer.next().text != ";") {
        }
    }

    void parseDirective() {
        const int line = m_lexer.peek().line;
        if (m_lexer.accept(".version")) {
            m_module.version = m_lexer.next().text;
        } else if (m_lexer.accept(".target")) {
            m_module.target = m_lexer.word();
            while (m_lexer.accept(","))
                m_module.debug |= m_lexer.word() == "debug";
        } else if (m_lexer.accept(".address_size")) {
            m_lexer.expect("64");
        } else if (m_lexer.accept(".file")) {
            const int number = static_cast<int>(parseInteger(m_lexer));
            std::string& path = m_module.files[number] = parseString(m_lexer);
            if (m_lexer.peek().kind == Token::Kind::String)
                path += "/" + parseString(m_lexer);
            m_lexer.skipLine(line);
        } else if (m_lexer.accept(".section")) {
            const std::string name(m_lexer.word());
            const std::uint32_t begin = m_lexer.peek().offset + 1;
            m_module.sections[name] = {begin, m_lexer.skipSection()};
        } else if (m_lexer.accept(".pragma") || m_lexer.accept(".alias")) {
            skipStatement();
        } else {
            m_lexer.fail("a directive");
        }
    }

    void parseVariables(std::vector<Variable>& into, bool external) {
        Variable common = parseAttributes(m_lexer);
        common.external = external;
        do
            into.push_back(parseDeclarator(m_lexer, common));
        while (m_lexer.accept(","));
        m_lexer.expect(";");
    }

    TextRange parseParameters(std::vector<Variable>& into) {
        const std::uint32_t begin = m_lexer.expect("(").offset + 1;
        if (m_lexer.peek().text != ")") {
            do
                into.push_back(parseDeclarator(m_lexer, parseAttributes(m_lexer)));
            while (m_lexer.accept(","));
        }
        return {begin, m_lexer.expect(")").offset};
    }

    void parseFunction() {
        Function function;
        function.kernel = m_lexer.next().text == ".entry";
        if (m_lexer.peek().text == "(")
            parseParameters(function.results);
        function.name = m_lexer.word();
        if (m_lexer.peek().text == "(")
            function.parameterText = parseParameters(function.parameters);
        while (m_lexer.peek().text.starts_with('.')) {
            if (m_lexer.accept(".pragma")) {
                skipStatement();
                continue;
            }
            auto& numbers = function.directives[std::string(m_lexer.word().substr(1))];
            while (m_lexer.peek().kind == Token::Kind::Number || m_lexer.accept(","))
                numbers.push_back(static_cast<std::uint64_t>(parseInteger(m_lexer)));
        }
        if (!m_lexer.accept(";"))
            parseBody(function);
        const auto [known, added] = m_functions.emplace(function.name, m_module.functions.size());
        if (added)
            m_module.functions.push_back(std::move(function));
        else if (function.defined)
            m_module.functions[known->second] = std::move(function);
    }

    void parseBody(Function& function) {
        function.defined = true;
        function.bodyText.begin = m_lexer.expect("{").offset + 1;
        m_locations.beginFunction();
        std::vector<Scope> scopes(1);
        while (!scopes.empty()) {
            const Token token = m_lexer.peek();
            if (m_lexer.accept("{")) {
                if (scopes.size() > kMaxScopeDepth)
                    m_lexer.fail("less nesting");
                scopes.push_back({function.body.size(), "#" + std::to_string(++m_scopes)});
            } else if (m_lexer.accept("}")) {
                closeScope(function, scopes.back());
                scopes.pop_back();
                function.bodyText.end = token.offset;
            } else if (m_lexer.accept(".loc")) {
                m_locations.parse(m_lexer);
            } else if (m_lexer.accept(".pragma")) {
                skipStatement();
            } else if (const bool external = m_lexer.accept(".extern"); external || stateSpace(token.text)) {
                declare(function, scopes.back(), external);
            } else {
                parseStatement(function, scopes.back());
            }
        }
    }

    void declare(Function& function, Scope& scope, bool external) {
        const std::size_t first = function.variables.size();
        parseVariables(function.variables, external);
        for (std::size_t n = first; n < function.variables.size(); ++n) {
            Variable& variable = function.variables[n];
            if (variable.registers > 0)
                scope.families[variable.name] = variable.registers;
            else
                scope.names.insert(variable.name);
            variable.name += scope.suffix;
        }
    }

    /// Renaming waits until here because a label may be used before it is declared.
    static void closeScope(Function& function, const Scope& scope) {
        for (std::size_t n = scope.firstStatement; !scope.suffix.empty() && n < function.body.size(); ++n) {
            Statement& statement = function.body[n];
            scope.rename(statement.label);
            scope.rename(statement.guard);
            for (Operand& operand : statement.operands)
                scope.rename(operand);
        }
    }

    void parseStatement(Function& function, Scope& scope) {
        Statement statement;
        const Token first = m_lexer.peek();
        if (m_lexer.accept("@")) {
            statement.guardNegated = m_lexer.accept("!");
            statement.guard = m_lexer.word();
        }
        std::string_view word = m_lexer.word();
        statement.text = {first.offset, m_lexer.peek().offset + 1};
        if (m_lexer.accept(":")) {
            if (m_lexer.accept(".callprototype") || m_lexer.accept(".calltargets"))
                return skipStatement();
            if (m_lexer.accept(".branchtargets")) {
                do
                    function.branchTargets[std::string(word)].emplace_back(m_lexer.word());
                while (m_lexer.accept(","));
                m_lexer.expect(";");
                return;
            }
            statement.label = word;
            scope.names.insert(statement.label);
        } else {
            statement.opcode = word.substr(0, word.find('.'));
            if (statement.opcode.empty())
                m_lexer.fail("an instruction");
            for (word.remove_prefix(statement.opcode.size()); !word.empty();) {
                statement.modifiers.emplace_back(word.substr(1, word.find('.', 1) - 1));
                word.remove_prefix(statement.modifiers.back().size() + 1);
            }
            while (m_lexer.peek().text.starts_with('.'))
                statement.modifiers.emplace_back(m_lexer.word().substr(1));
            if (m_lexer.peek().text != ";") {
                do
                    statement.operands.push_back(parseOperand(m_lexer));
                while (m_lexer.accept(","));
            }
            statement.text.end = m_lexer.expect(";").offset + 1;
        }
        statement.id = m_locations.addStatement(first.line);
        function.body.push_back(std::move(statement));
    }

    Module& m_module;
    Lexer m_lexer;
    std::string_view m_userFile;
    Locations m_locations;
    std::map<std::string, std::size_t> m_functions;
    unsigned m_scopes = 0;
};

} // namespace

std::shared_ptr<const Module> parse(std::string text, std::string_view userFile) {
    if (text.size() > kMaxTextBytes)
        throw InputError("The PTX is larger than the limit of 64 MiB.");
    auto module = std::make_shared<Module>();
    module->text = std::move(text);
    Parser(*module, userFile).parseModule();
    return module;
}

} // namespace wa::ptx
