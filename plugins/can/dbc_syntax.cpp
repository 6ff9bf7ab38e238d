#include "dbc_syntax.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace vtb::can {
namespace {

constexpr std::string_view marks = ":|@(),[];";
constexpr std::string_view noBreakSpace = "\xC2\xA0";

class Lexer {
public:
    explicit Lexer(std::string_view text) : rest_(text) {}

    std::vector<Statement> statements() {
        std::vector<Statement> all;
        bool closed = true;
        while (skipSpace()) {
            Token token = read(!closed && all.back().keyword() == "CM_");
            if (token.kind == Token::Kind::Mark && token.text == ";") {
                closed = true;
            } else if (closed || (token.startsLine && token.kind == Token::Kind::Word && isDbcKeyword(token.text))) {
                all.emplace_back(std::move(token));
                closed = false;
            } else {
                all.back().add(std::move(token));
            }
        }
        return all;
    }

private:
    void advance(std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            const std::string_view here = rest_.substr(i);
            const bool loneReturn = here[0] == '\r' && !here.starts_with("\r\n") && !here.starts_with("\r\r\n");
            if (here[0] == '\n' || loneReturn) ++line_;
        }
        rest_.remove_prefix(count);
    }

    void noteMessageIn(std::string_view comment) {
        const std::vector<std::string_view> words = split(comment, "/ \t:");
        const auto head = std::ranges::find(words, "BO_");
        // Behind a statement it is a remark on that; after other words, only a label such as "off:" makes it a head.
        if (line_ == lastLine_ || words.end() - head < 3) return;
        if (head != words.begin() && !trim(comment.substr(0, head->data() - comment.data())).ends_with(':')) return;
        if (const auto id = parseInteger(head[1])) commentedMessage_ = {line_, *id, std::string(head[2])};
    }

    /// False at the end of the file.
    bool skipSpace() {
        while (!rest_.empty()) {
            if (rest_.starts_with("//")) {
                const std::string_view comment = rest_.substr(0, rest_.find_first_of("\r\n"));
                noteMessageIn(comment);
                advance(comment.size());
            } else if (rest_.starts_with(noBreakSpace)) {
                advance(noBreakSpace.size());
            } else if (static_cast<unsigned char>(rest_.front()) <= ' ') {
                advance(1);
            } else {
                return true;
            }
        }
        return false;
    }

    bool endsWord(std::size_t at) const {
        return static_cast<unsigned char>(rest_[at]) <= ' ' || rest_[at] == '"' ||
               marks.find(rest_[at]) != std::string_view::npos || rest_.substr(at).starts_with(noBreakSpace);
    }

    Token read(bool inComment) {
        Token token{.line = line_, .startsLine = line_ != lastLine_};
        token.commentedMessage = std::exchange(commentedMessage_, std::nullopt);
        std::size_t length = 1;
        if (rest_.front() == '"') {
            token.kind = Token::Kind::Text;
            const std::size_t end = endOfText(inComment);
            for (std::size_t i = 1; i < end; ++i) {
                if (rest_[i] != '\r' && (rest_[i] != '\\' || i + 1 == end || rest_[i + 1] != '"'))
                    token.text += rest_[i];
            }
            token.unclosed = !rest_.substr(end).starts_with('"');
            length = token.unclosed ? end : end + 1;
        } else {
            token.kind = endsWord(0) ? Token::Kind::Mark : Token::Kind::Word;
            while (token.kind == Token::Kind::Word && length < rest_.size() && !endsWord(length)) ++length;
            token.text = rest_.substr(0, length);
        }
        advance(length - 1);
        lastLine_ = line_;
        advance(1);
        return token;
    }

    /// Whether the file ends there, or a line that starts with a keyword follows.
    bool statementFollows(std::size_t at) const {
        const std::size_t word = rest_.find_first_not_of(" \t\r\n", at);
        if (word == std::string_view::npos) return true;
        return rest_.find_first_of("\r\n", at) < word &&
               isDbcKeyword(rest_.substr(word, rest_.find_first_of(" \t\r\n:", word) - word));
    }

    /// Whether a line of a comment ends like a statement, and the next one is a statement with its own quotes.
    bool lacksClosingQuote(std::size_t lineEnd) const {
        if (!trim(rest_.substr(0, lineEnd)).ends_with(';') || !statementFollows(lineEnd)) return false;
        const std::string_view next = trim(rest_.substr(lineEnd));
        return std::ranges::count(next.substr(0, next.find_first_of("\r\n")), '"') % 2 == 0;
    }

    /// Comments hold line breaks and bare quotes, so only a quote at the end of the statement closes one. Another
    /// text that is never closed ends before the next statement.
    std::size_t endOfText(bool inComment) const {
        for (std::size_t i = 1; i < rest_.size(); ++i) {
            if ((rest_[i] == '\n' || rest_[i] == '\r') && (inComment ? lacksClosingQuote(i) : statementFollows(i)))
                return i;
            if (rest_[i] != '"') continue;
            const std::size_t after = std::min(rest_.find_first_not_of(" \t\r\n", i + 1), rest_.size());
            const bool semicolon = rest_.substr(after).starts_with(';');
            if (rest_[i - 1] == '\\') {
                if (semicolon && statementFollows(after + 1)) return i;  // the text ends in a backslash
            } else if (!inComment || semicolon || statementFollows(i + 1)) {
                return i;
            }
        }
        return rest_.size();
    }

    std::string_view rest_;
    int line_ = 1;
    int lastLine_ = 0;
    std::optional<CommentedMessage> commentedMessage_;
};

}  // namespace

bool isDbcKeyword(std::string_view word) {
    static const std::vector<std::string_view> keywords = split(
        "BO_ SG_ CM_ BA_ VAL_ VERSION NS_ NS_DESC_ BS_ BU_ EV_ BA_DEF_ BA_DEF_DEF_ CAT_DEF_ CAT_ FILTER EV_DATA_ "
        "ENVVAR_DATA_ SGTYPE_ SGTYPE_VAL_ BA_DEF_SGTYPE_ BA_SGTYPE_ SIG_TYPE_REF_ VAL_TABLE_ SIG_GROUP_ SIG_VALTYPE_ "
        "SIGTYPE_VALTYPE_ BO_TX_BU_ BA_DEF_REL_ BA_REL_ BA_DEF_DEF_REL_ BU_SG_REL_ BU_EV_REL_ BU_BO_REL_ SG_MUL_VAL_");
    return std::ranges::find(keywords, word) != keywords.end();
}

std::vector<Statement> statementsOf(std::string_view text) {
    return Lexer(text).statements();
}

std::optional<std::int64_t> parseInteger(std::string_view text) {
    if (const std::optional<std::uint64_t> whole = parseWhole(text)) return static_cast<std::int64_t>(*whole);
    const std::optional<double> real = parseNumber(text);
    if (!real || *real != std::trunc(*real) || *real < -0x1p63 || *real >= 0x1p63) return {};
    return static_cast<std::int64_t>(*real);
}

Error Statement::unexpected(std::string_view what) const {
    return Error(next() == nullptr ? fmt::format("{} is missing", what)
                                   : fmt::format("expected {}, not '{}'", what, next()->text.substr(0, 40)));
}

bool Statement::skip(std::string_view text) {
    if (next() == nullptr || next()->kind == Token::Kind::Text || next()->text != text) return false;
    ++at_;
    return true;
}

const std::string& Statement::take(Token::Kind kind, std::string_view what) {
    if (!nextIs(kind)) throw unexpected(what);
    return tokens_[at_++].text;
}

void Statement::mark(std::string_view text) {
    if (!skip(text)) throw unexpected(fmt::format("'{}'", text));
}

const std::string& Statement::word(std::string_view what) {
    return take(Token::Kind::Word, what);
}

const std::string& Statement::text(std::string_view what) {
    return take(Token::Kind::Text, fmt::format("{} in quotes", what));
}

const std::string& Statement::value() {
    return take(nextIs(Token::Kind::Text) ? Token::Kind::Text : Token::Kind::Word, "a value");
}

double Statement::number(std::string_view what) {
    std::optional<double> number;
    if (nextIs(Token::Kind::Word)) number = parseNumber(next()->text);
    // Editors round the largest double up, to 1.79769313486232E+308.
    if (!number && nextIs(Token::Kind::Word) && lowerCase(next()->text).ends_with("e+308"))
        number = next()->text.starts_with('-') ? -HUGE_VAL : HUGE_VAL;
    if (!number) throw unexpected(what);
    ++at_;
    return *number;
}

std::int64_t Statement::integer(std::string_view what, std::int64_t lowest, std::int64_t highest) {
    const std::optional<std::int64_t> number = nextIs(Token::Kind::Word) ? parseInteger(next()->text) : std::nullopt;
    if (!number) throw unexpected(what);
    if (*number < lowest || *number > highest) throw unexpected(fmt::format("{} from {} to {}", what, lowest, highest));
    ++at_;
    return *number;
}

std::vector<std::string> Statement::names() {
    std::vector<std::string> found;
    for (bool goesOn = false; nextIs(Token::Kind::Word) && (goesOn || !next()->startsLine); goesOn = skip(",")) {
        if (const std::string& name = word("a name"); !name.starts_with("Vector__XXX")) found.push_back(name);
    }
    return found;
}

}  // namespace vtb::can
