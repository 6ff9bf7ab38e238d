#pragma once

/// Cuts a DBC file into statements, as leniently as files that were edited by hand need.

#include <vtb/error.hpp>

#include <optional>

namespace vtb::can {

/// A BO_ in a // comment.
struct CommentedMessage {
    int line = 0;
    std::int64_t id = 0;
    std::string name;
};

struct Token {
    enum class Kind : std::uint8_t { Word, Text, Mark };

    Kind kind = Kind::Word;
    std::string text;
    int line = 0;
    bool startsLine = false;
    bool unclosed = false;                             ///< A text without its closing quote.
    std::optional<CommentedMessage> commentedMessage;  ///< Just before it.
};

/// A keyword and what follows it, up to a semicolon or the next line that starts with a keyword. Its functions take
/// the tokens one by one, and throw an Error that says what was expected.
class Statement {
public:
    explicit Statement(Token first) : keyword_(std::move(first)) {}
    void add(Token token) { tokens_.push_back(std::move(token)); }

    const std::string& keyword() const { return keyword_.text; }
    int line() const { return keyword_.line; }
    const std::optional<CommentedMessage>& commentedMessage() const { return keyword_.commentedMessage; }
    /// Null at the end.
    const Token* next() const { return at_ < tokens_.size() ? &tokens_[at_] : nullptr; }
    bool nextIs(Token::Kind kind) const { return next() != nullptr && next()->kind == kind; }
    /// Takes this word or mark, if it comes next.
    bool skip(std::string_view text);
    void skipRest() { at_ = tokens_.size(); }

    void mark(std::string_view text);
    const std::string& word(std::string_view what);
    const std::string& text(std::string_view what);
    /// A word or a text.
    const std::string& value();
    double number(std::string_view what);
    std::int64_t integer(std::string_view what, std::int64_t lowest, std::int64_t highest);
    /// Names between commas or spaces, to the end of the line.
    std::vector<std::string> names();

private:
    const std::string& take(Token::Kind kind, std::string_view what);
    Error unexpected(std::string_view what) const;

    Token keyword_;
    std::vector<Token> tokens_;
    std::size_t at_ = 0;
};

std::vector<Statement> statementsOf(std::string_view text);
bool isDbcKeyword(std::string_view word);
/// In decimal or hex. One above the signed range wraps around.
std::optional<std::int64_t> parseInteger(std::string_view text);

}  // namespace vtb::can
