#include "dbc_checks.hpp"
#include "dbc_syntax.hpp"
#include "frame.hpp"

#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

namespace vtb::can {
namespace {

using Attributes = std::map<std::string, std::string>;

/// Editors keep the signals that belong to no message in one of this name.
constexpr std::string_view orphanage = "VECTOR__INDEPENDENT_SIG_MSG";

class DbcReader {
public:
    explicit DbcReader(const std::string& file) : file_(file) {}

    Dbc read() {
        std::vector<Statement> statements = statementsOf(decodeText(readFile(file_), file_).text);
        // What is referred to comes first, wherever it stands.
        for (const bool defining : {true, false}) {
            for (Statement& statement : statements) {
                const std::string& keyword = statement.keyword();
                const bool defines = keyword == "BO_" || keyword == "SG_" || keyword == "BU_" || keyword == "BA_DEF_" ||
                                     keyword == "VAL_TABLE_";
                if (statement.commentedMessage()) commented_ = statement.commentedMessage();
                if (defines == defining) readLeniently(statement);
                if (!isDbcKeyword(keyword)) unreadLine_ = statement.line();
            }
        }
        if (std::ranges::none_of(statements, [](const Statement& each) { return isDbcKeyword(each.keyword()); }))
            throw Error({file_, statements.empty() ? 0 : statements.front().line()}, "this is no DBC file");
        std::erase_if(dbc_.messages, [](const DbcMessage& message) { return message.name == orphanage; });
        applyAttributes();
        completeAndCheck(dbc_, file_);
        return std::move(dbc_);
    }

private:
    struct Definition {
        std::string object;  ///< The keyword of what it belongs to.
        std::vector<std::string> choices;
        std::optional<std::string> fallback;
    };
    /// A statement is about a message or signal that the file lacks.
    struct Dangling : Error {
        using Error::Error;
    };

    void warn(int line, std::string message) {
        dbc_.warnings.push_back({Severity::Warning, {file_, line}, std::move(message)});
    }

    void readLeniently(Statement& statement) {
        const std::string& keyword = statement.keyword();
        if (statement.next() == nullptr && keyword != "BO_" && keyword != "SG_" && isDbcKeyword(keyword)) return;
        try {
            dispatch(statement);
            if (const Token* rest = statement.next()) {
                warn(rest->line, fmt::format("'{}' cannot be read, and is left out", rest->text.substr(0, 40)));
                if (rest->startsLine) unreadLine_ = rest->line;
            }
        } catch (const Dangling& error) {
            warn(statement.line(), fmt::format("this {} is left out: {}", keyword, error.message()));
        } catch (const Error& error) {
            // Without one of these, frames would be misread.
            if (keyword == "BO_" || keyword == "SG_" || keyword == "SIG_VALTYPE_" || keyword == "SG_MUL_VAL_")
                throw Error({file_, statement.line()},
                            fmt::format("this {} cannot be read: {}", keyword, error.what()));
            warn(statement.line(), fmt::format("this line cannot be read, and is left out: {}", error.what()));
        }
    }

    void dispatch(Statement& statement) {
        using Read = void (DbcReader::*)(Statement&);
        static const std::map<std::string_view, Read> readers{
            {"BU_", &DbcReader::readNodes},           {"BO_", &DbcReader::readMessage},
            {"SG_", &DbcReader::readSignal},          {"BO_TX_BU_", &DbcReader::readSenders},
            {"CM_", &DbcReader::readComment},         {"BA_DEF_", &DbcReader::readDefinition},
            {"BA_DEF_DEF_", &DbcReader::readDefault}, {"BA_", &DbcReader::readAttribute},
            {"VAL_TABLE_", &DbcReader::readTable},    {"VAL_", &DbcReader::readLabels},
            {"SIG_VALTYPE_", &DbcReader::readCoding}, {"SG_MUL_VAL_", &DbcReader::readPages}};
        if (const auto reader = readers.find(statement.keyword()); reader != readers.end()) {
            (this->*reader->second)(statement);
        } else if (!isDbcKeyword(statement.keyword())) {
            throw Error(fmt::format("'{}' is no keyword", statement.keyword().substr(0, 40)));
        } else {
            statement.skipRest();
        }
    }

    void readNodes(Statement& statement) {
        statement.skip(":");
        while (statement.skip(",") || statement.nextIs(Token::Kind::Word)) {
            if (statement.nextIs(Token::Kind::Word)) dbc_.nodes[statement.word("a node")];
        }
    }

    static std::uint32_t readId(Statement& statement) {
        return static_cast<std::uint32_t>(statement.integer("a message's id", INT32_MIN, UINT32_MAX));
    }

    void readMessage(Statement& statement) {
        const std::uint32_t id = readId(statement);
        DbcMessage message{.name = statement.word("the message's name"), .line = statement.line()};
        statement.mark(":");
        message.length = statement.integer("a length in bytes", 0, 65535);
        message.senders = statement.names();
        message.id = id & largestExtendedId;
        message.extended = id > largestStandardId;
        if (message.extended && (id & ~largestExtendedId) != Filter::extendedFlag && message.name != orphanage) {
            warn(message.line, fmt::format(fmt::runtime(id <= largestExtendedId
                                                            ? "the id of '{}' lacks bit 31, but is taken for 29 bits"
                                                            : "the id of '{}' is too long, and is cut to 29 bits"),
                                           message.name));
        }
        unreadLine_ = 0;
        commented_.reset();
        byWrittenId_[id] = dbc_.messages.size();
        dbc_.messages.push_back(std::move(message));
    }

    static void readMultiplexing(std::string_view indicator, DbcSignal& signal) {
        const std::string written(indicator);
        signal.isMultiplexer = indicator.ends_with('M') || indicator == "m";
        if (signal.isMultiplexer) indicator.remove_suffix(1);
        if (indicator.empty()) return;
        const std::optional<std::int64_t> page = parseInteger(indicator.substr(1));
        if (!indicator.starts_with('m') || !page)
            throw Error(fmt::format("expected ':', or multiplexing such as M or m3, not '{}'", written));
        signal.pages.emplace_back(*page, *page);
    }

    /// People keep a message's old line beneath the new one.
    bool isFormerHead(const CommentedMessage& commented) const {
        const auto sameId = byWrittenId_.find(static_cast<std::uint32_t>(commented.id));
        return commented.name == dbc_.messages.back().name ||
               (sameId != byWrittenId_.end() && sameId->second + 1 == dbc_.messages.size());
    }

    void readSignal(Statement& statement) {
        if (dbc_.messages.empty()) throw Error("no BO_ comes before it");
        if (unreadLine_ != 0)
            throw Error(fmt::format("its message is in doubt, as line {} has no keyword", unreadLine_));
        if (commented_ && !isFormerHead(*commented_)) {
            throw Error(
                fmt::format("its message is commented out in line {}; comment out its signals too", commented_->line));
        }
        DbcSignal signal{.name = statement.word("the signal's name"), .line = statement.line()};
        if (statement.nextIs(Token::Kind::Word)) readMultiplexing(statement.word(""), signal);
        statement.mark(":");
        signal.start = static_cast<int>(statement.integer("a start bit", 0, 524'287));
        statement.mark("|");
        const std::int64_t length = statement.integer("a length in bits", 0, 524'288);
        statement.mark("@");
        std::string form = statement.word("the byte order and sign");
        if (form.size() == 1 && statement.nextIs(Token::Kind::Word)) form += statement.word("");
        if (form != "0+" && form != "0-" && form != "1+" && form != "1-")
            throw Error(fmt::format("expected 0+, 0-, 1+ or 1- after '@', not '{}'", form));
        signal.bigEndian = form[0] == '0';
        signal.coding = form[1] == '-' ? DbcSignal::Coding::Signed : DbcSignal::Coding::Unsigned;
        statement.mark("(");
        signal.factor = statement.number("a factor");
        statement.mark(",");
        signal.offset = statement.number("an offset");
        statement.mark(")");
        if (statement.skip("[")) {
            signal.minimum = statement.number("a minimum");
            statement.mark("|");
            signal.maximum = statement.number("a maximum");
            statement.mark("]");
        }
        signal.unit = trim(statement.text("a unit"));
        signal.receivers = statement.names();
        signal.length = static_cast<int>(length);
        dbc_.messages.back().signals.push_back(std::move(signal));
    }

    DbcMessage& messageIn(Statement& statement) {
        const std::uint32_t id = readId(statement);
        auto found = byWrittenId_.find(id);
        if (found == byWrittenId_.end()) found = byWrittenId_.find(id ^ Filter::extendedFlag);
        if (found == byWrittenId_.end()) throw Dangling(fmt::format("there is no message {}", id));
        return dbc_.messages[found->second];
    }

    static DbcSignal& signalIn(Statement& statement, DbcMessage& message) {
        const std::string& name = statement.word("a signal's name");
        const auto found = std::ranges::find(message.signals, name, &DbcSignal::name);
        if (found == message.signals.end()) throw Dangling(fmt::format("'{}' has no signal '{}'", message.name, name));
        return *found;
    }
    DbcSignal& signalIn(Statement& statement) { return signalIn(statement, messageIn(statement)); }

    void readSenders(Statement& statement) {
        DbcMessage& message = messageIn(statement);
        statement.skip(":");
        for (std::string& name : statement.names()) message.senders.push_back(std::move(name));
    }

    void readComment(Statement& statement) {
        std::string* comment = nullptr;
        if (statement.skip("BO_")) {
            comment = &messageIn(statement).comment;
        } else if (statement.skip("SG_")) {
            comment = &signalIn(statement).comment;
        } else if (statement.skip("BU_") || statement.skip("EV_")) {
            statement.word("a name");
        }
        if (statement.next() != nullptr && statement.next()->unclosed)
            warn(statement.line(), "this comment lacks its closing quote");
        const std::string& text = statement.text("a comment");
        if (comment != nullptr) *comment = text;
    }

    void readDefinition(Statement& statement) {
        const std::string object = statement.nextIs(Token::Kind::Word) ? statement.word("") : "";
        Definition& definition = definitions_[statement.text("the attribute's name")] = {object};
        for (bool more = statement.skip("ENUM"); more && statement.next() != nullptr; more = statement.skip(","))
            definition.choices.push_back(statement.value());
        statement.skipRest();
    }

    /// An enumeration's value is given by its number or its name.
    std::string attributeValue(const std::string& name, Statement& statement) {
        const bool numbered = statement.nextIs(Token::Kind::Word);
        const std::string& value = statement.value();
        const std::vector<std::string>& choices = definitions_[name].choices;
        const std::int64_t index = numbered ? parseInteger(value).value_or(-1) : -1;
        return index >= 0 && index < std::ssize(choices) ? choices[index] : value;
    }

    void readDefault(Statement& statement) {
        const std::string& name = statement.text("the attribute's name");
        definitions_[name].fallback = attributeValue(name, statement);
    }

    void readAttribute(Statement& statement) {
        const std::string& name = statement.text("the attribute's name");
        Attributes* attributes = &network_;
        if (statement.skip("EV_")) {
            statement.skipRest();
            return;
        }
        if (statement.skip("BO_")) {
            attributes = &messageIn(statement).attributes;
        } else if (statement.skip("SG_")) {
            attributes = &signalIn(statement).attributes;
        } else if (statement.skip("BU_")) {
            attributes = &dbc_.nodes[statement.word("a node")];
        }
        (*attributes)[name] = attributeValue(name, statement);
    }

    static std::map<std::int64_t, std::string> labelsIn(Statement& statement) {
        std::map<std::int64_t, std::string> labels;
        while (statement.nextIs(Token::Kind::Word)) {
            const std::int64_t value = statement.integer("a whole number", INT64_MIN, INT64_MAX);
            labels[value] = statement.text("a label");
        }
        return labels;
    }

    void readTable(Statement& statement) {
        const std::string& name = statement.word("the table's name");
        tables_[name] = labelsIn(statement);
    }

    void readLabels(Statement& statement) {
        if (!parseInteger(statement.next()->text)) {  // of an environment variable
            statement.skipRest();
            return;
        }
        DbcSignal& signal = signalIn(statement);
        const auto table = statement.next() != nullptr ? tables_.find(statement.next()->text) : tables_.end();
        signal.labels = table != tables_.end() && statement.skip(table->first) ? table->second : labelsIn(statement);
    }

    void readCoding(Statement& statement) {
        DbcSignal& signal = signalIn(statement);
        statement.skip(":");
        if (statement.integer("a type", 0, 2) == 0) return;
        if (signal.length != 32 && signal.length != 64)
            throw Dangling(fmt::format("'{}' has {} bits, so it cannot be a float", signal.name, signal.length));
        signal.coding = DbcSignal::Coding::Float;
    }

    void readPages(Statement& statement) {
        DbcMessage& message = messageIn(statement);
        DbcSignal& signal = signalIn(statement, message);
        DbcSignal& multiplexer = signalIn(statement, message);
        multiplexer.isMultiplexer = true;
        if (signal.multiplexer < 0) signal.pages.clear();
        signal.multiplexer = static_cast<int>(&multiplexer - message.signals.data());
        do {
            std::string range = statement.word("a range such as 2-5");
            while (statement.nextIs(Token::Kind::Word) && (range.ends_with('-') || statement.next()->text[0] == '-'))
                range += statement.word("");
            const std::size_t dash = range.find('-');
            const auto first = parseInteger(range.substr(0, dash));
            const auto last = dash == std::string::npos ? first : parseInteger(range.substr(dash + 1));
            if (!first || !last) throw Error(fmt::format("expected a range such as 2-5, not '{}'", range));
            signal.pages.emplace_back(*first, *last);
        } while (statement.skip(",") || (statement.nextIs(Token::Kind::Word) && !statement.next()->startsLine));
    }

    void fillDefaults(Attributes& attributes, std::string_view object) const {
        for (const auto& [name, definition] : definitions_) {
            if (definition.object == object && definition.fallback) attributes.emplace(name, *definition.fallback);
        }
    }

    static void takeLongName(std::string& name, const Attributes& attributes, const std::string& attribute) {
        if (const std::string_view full = attributeOf(attributes, attribute); !full.empty()) name = full;
    }

    void applyAttributes() {
        fillDefaults(network_, "");
        const auto lengthen = [&](std::vector<std::string>& names) {
            for (std::string& name : names) takeLongName(name, dbc_.nodes[name], "SystemNodeLongSymbol");
        };
        for (DbcMessage& message : dbc_.messages) {
            fillDefaults(message.attributes, "BO_");
            takeLongName(message.name, message.attributes, "SystemMessageLongSymbol");
            lengthen(message.senders);
            const std::string_view format = attributeOf(message.attributes, "VFrameFormat");
            message.fd = format.ends_with("_FD") || format == "14" || format == "15";
            message.j1939 =
                message.extended && (format == "J1939PG" || attributeOf(network_, "ProtocolType") == "J1939");
            for (DbcSignal& signal : message.signals) {
                fillDefaults(signal.attributes, "SG_");
                takeLongName(signal.name, signal.attributes, "SystemSignalLongSymbol");
                lengthen(signal.receivers);
            }
        }
        for (auto [name, attributes] : std::exchange(dbc_.nodes, {})) {
            std::string full = name;
            fillDefaults(attributes, "BU_");
            takeLongName(full, attributes, "SystemNodeLongSymbol");
            dbc_.nodes[full].merge(attributes);
        }
    }

    const std::string& file_;
    Dbc dbc_;
    std::map<std::uint32_t, std::size_t> byWrittenId_;
    std::map<std::string, Definition> definitions_;
    std::map<std::string, std::map<std::int64_t, std::string>> tables_;
    Attributes network_;
    int unreadLine_ = 0;                         // since the last BO_; it may be a misspelt one
    std::optional<CommentedMessage> commented_;  // since the last BO_
};

}  // namespace

Dbc Dbc::read(const std::string& file) {
    return DbcReader(file).read();
}

}  // namespace vtb::can
