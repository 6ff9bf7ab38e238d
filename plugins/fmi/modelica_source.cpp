#include "modelica_source.hpp"

#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

namespace vtb::fmi {
namespace {

namespace fs = std::filesystem;

using Words = std::span<const std::string_view>;

bool isAnyOf(std::string_view word, std::string_view list) {
    const std::vector<std::string_view> words = split(list);
    return std::find(words.begin(), words.end(), word) != words.end();
}

bool isNamePart(char c) {
    return isDigit(c) || c == '_' || c == '.' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Names with their dots, numbers, strings with their quotes, and single signs; no comments.
std::vector<std::string_view> wordsOf(std::string_view text) {
    std::vector<std::string_view> words;
    while (!(text = trim(text)).empty()) {
        std::size_t length = 1;
        const bool isComment = text.starts_with("//") || text.starts_with("/*");
        if (isComment) {
            length = text[1] == '/' ? text.find_first_of("\r\n") : std::min(text.find("*/", 2), text.size()) + 2;
        } else if (text[0] == '"' || text[0] == '\'') {
            while (length < text.size() && text[length] != text[0]) length += text[length] == '\\' ? 2 : 1;
            ++length;
        } else if (std::string_view rest = text; isDigit(text[0]) && takeNumber(rest)) {
            length = text.size() - rest.size();
        } else if (isNamePart(text[0])) {
            while (length < text.size() && isNamePart(text[length])) ++length;
        }
        if (!isComment) words.push_back(text.substr(0, length));
        text.remove_prefix(std::min(length, text.size()));
    }
    return words;
}

/// How many words come before the first `sign` outside brackets, or before the bracket that closes around them.
std::size_t lengthUntil(Words words, std::string_view sign) {
    int depth = 0;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (depth == 0 && words[i] == sign) return i;
        if (words[i] == "(" || words[i] == "[" || words[i] == "{") ++depth;
        if ((words[i] == ")" || words[i] == "]" || words[i] == "}") && --depth < 0) return i;
    }
    return words.size();
}

/// Takes the words up to that sign, and drops the sign.
Words takeUntil(Words& words, std::string_view sign) {
    const Words taken = words.first(lengthUntil(words, sign));
    words = words.subspan(std::min(taken.size() + 1, words.size()));
    return taken;
}

std::string_view takeWord(Words& words) {
    if (words.empty()) return {};
    return std::exchange(words, words.subspan(1)).front();
}

/// What stands in those brackets, if they come next.
Words takeEnclosed(Words& words, std::string_view opening) {
    if (words.empty() || words.front() != opening) return {};
    takeWord(words);
    return takeUntil(words, "");
}

/// The text of a number, Boolean or string that is all of `words`.
std::optional<std::string> literalOf(Words words) {
    if (words.size() > 1 && words.back() == "annotation") words = words.first(words.size() - 1);
    if (words.size() > 1 && words.back().starts_with('"')) words = words.first(words.size() - 1);  // its description
    std::string text;
    for (const std::string_view word : words) text += word;
    if (words.size() == 1 && text.size() > 1 && text.starts_with('"')) return text.substr(1, text.size() - 2);
    return parseNumber(text) || text == "true" || text == "false" ? std::optional(text) : std::nullopt;
}

/// Of `name = value` in a list of modifications; `name` may follow `final` or `each`.
Words modifierOf(Words list, std::string_view name) {
    while (!list.empty()) {
        Words one = takeUntil(list, ",");
        const Words target = takeUntil(one, "=");
        const auto named = std::find_if(target.begin(), target.end(),
                                        [](std::string_view word) { return !isAnyOf(word, "final each"); });
        if (named != target.end() && *named == name) return one;
    }
    return {};
}

struct ModelicaClass {
    std::string_view kind;
    Words alias;                    // of `type A = B(...)`
    std::vector<Words> statements;  // its public declarations
    Words annotation;
};

class ModelicaReader {
public:
    explicit ModelicaReader(const std::string& file) : file_(file) {
        scope_ = load(fs::absolute(file).lexically_normal());
        ownModel_ = outermost_;
        if (const fs::path top = outermostFileOf(file); top.filename() == "package.mo")
            library_ = top.parent_path().parent_path();
    }

    ModelicaSource read(const std::string& wanted) {
        const auto found = find(wanted.empty() ? ownModel_ : wanted, scope_);
        if (found == classes_.end() || !isAnyOf(found->second.kind, "model block class")) {
            std::vector<std::string> names;
            for (const auto& [name, each] : classes_) {
                if (isAnyOf(each.kind, "model block class")) names.push_back(name);
            }
            throw Error({file_}, (wanted.empty() ? "has no model at its top" : "has no model '" + wanted + "'") +
                                     (names.empty() ? "" : "; set 'model' to one of " + join(names, ", ")));
        }
        result_.model = found->first;
        addMembers(found, {}, 0);
        const Words notes = found->second.annotation;
        Words experiment(std::find(notes.begin(), notes.end(), "experiment"), notes.end());
        takeWord(experiment);
        const Words settings = takeEnclosed(experiment, "(");
        const auto setting = [&](const char* name) {
            return parseNumber(literalOf(modifierOf(settings, name)).value_or(""));
        };
        result_.stepSize = setting("Interval");
        result_.startTime = setting("StartTime").value_or(0);
        result_.stopTime = setting("StopTime");
        return std::move(result_);
    }

private:
    using Classes = std::map<std::string, ModelicaClass>;
    struct File {
        std::string text;
        std::vector<std::string_view> words;
    };
    static constexpr int deepest = 50;

    /// Returns the scope that it is within.
    std::string load(const fs::path& file) {
        const auto [place, isNew] = files_.try_emplace(file);
        if (!isNew) return {};
        place->second.text = decodeText(readFile(file.string()), file.string()).text;
        Words rest = place->second.words = wordsOf(place->second.text);
        std::string scope;
        if (!rest.empty() && rest.front() == "within") {
            const Words within = takeUntil(rest, ";");
            if (within.size() > 1) scope = std::string(within[1]) + ".";
        }
        while (!rest.empty()) {
            if (!readClass(rest, scope, 0)) takeUntil(rest, ";");
        }
        return scope;
    }

    /// In a package that is stored as a folder: the files that may hold a class of that full name.
    void loadFilesOf(std::string_view name) {
        if (library_.empty()) return;
        fs::path place = library_;
        for (const std::string_view part : split(name, ".")) {
            place /= part;
            for (const fs::path& file : {place / "package.mo", fs::path(place.string() + ".mo")}) {
                if (fs::exists(file)) load(file);
            }
        }
    }

    /// False if no class starts here.
    bool readClass(Words& rest, const std::string& scope, int depth) {
        Words words = rest;
        std::string_view kind = takeWord(words);
        while (isAnyOf(kind, "encapsulated partial final replaceable redeclare inner outer expandable pure impure") ||
               (kind == "operator" && !words.empty() && isAnyOf(words.front(), "record function")))
            kind = takeWord(words);
        if (!isAnyOf(kind, "model block class package record connector type function operator") || depth > deepest)
            return false;
        std::string_view name = takeWord(words);
        if (name == "extends") name = takeWord(words);
        const std::string full = scope + std::string(name);
        ModelicaClass& read = classes_[full] = {kind};
        if (depth == 0 && isAnyOf(kind, "model block class")) outermost_ = full;
        if (!words.empty() && words.front() == "=") {
            read.alias = takeUntil(words, ";").subspan(1);
        } else {
            readBody(words, name, full, read, depth);
        }
        rest = words;
        return true;
    }

    void readBody(Words& words, std::string_view name, const std::string& full, ModelicaClass& read, int depth) {
        std::string_view section = "public";
        while (!words.empty()) {
            const std::string_view first = words.front();
            if (isAnyOf(first, "public protected equation algorithm external")) {
                section = takeWord(words);
            } else if (first.starts_with('"') || first == "+" || first == "initial") {
                takeWord(words);
            } else if (!readClass(words, full + ".", depth + 1)) {
                const Words statement = takeUntil(words, ";");
                if (first == "end" && statement.size() == 2 && statement[1] == name) return;
                if (first == "annotation") read.annotation = statement;
                if (section == "public" && !statement.empty() && !isAnyOf(first, "annotation import"))
                    read.statements.push_back(statement);
            }
        }
    }

    /// From the inside of `scope` outwards.
    Classes::const_iterator find(std::string_view name, std::string scope) {
        while (true) {
            loadFilesOf(scope + std::string(name));
            const auto found = classes_.find(scope + std::string(name));
            if (found != classes_.end() || scope.empty()) return found;
            scope.pop_back();
            scope.erase(scope.rfind('.') + 1);
        }
    }

    void addMembers(Classes::const_iterator owner, const std::vector<Words>& modifiers, int depth) {
        // What is inherited twice counts once.
        if (owner == classes_.end() || !inherited_.insert(owner->first).second) return;
        if (depth > deepest)
            return warnOfUnseen(fmt::format("{}, which is more than {} base classes away", owner->first, deepest));
        const auto inherit = [&](Words clause) {
            const std::string_view name = takeWord(clause);
            const auto base = find(name, owner->first + ".");
            if (base == classes_.end() && name.find("Icons.") == std::string_view::npos)
                warnOfUnseen(fmt::format("what {} inherits from {}, which is in a library", owner->first, name));
            std::vector<Words> all = modifiers;
            all.push_back(takeEnclosed(clause, "("));
            addMembers(base, all, depth + 1);
        };
        if (!owner->second.alias.empty()) inherit(owner->second.alias);
        for (Words statement : owner->second.statements) {
            if (statement.front() == "extends") {
                inherit(statement.subspan(1));
                continue;
            }
            Variable common{.causality = "local", .variability = "continuous"};
            if (!readType(statement, owner->first + ".", common, 0)) continue;
            const Words size = takeEnclosed(statement, "[");
            while (!statement.empty()) addComponent(takeUntil(statement, ","), common, size, modifiers);
        }
    }

    /// Takes the prefixes and the type's name. False for what is no plain variable, such as a component.
    bool readType(Words& words, const std::string& scope, Variable& variable, int depth) {
        std::string_view type = takeWord(words);
        bool isFinal = false;
        for (; isAnyOf(type,
                       "input output parameter constant discrete final flow stream replaceable redeclare inner outer");
             type = takeWord(words)) {
            if (isAnyOf(type, "input output parameter")) variable.causality = type;
            if (type == "parameter") variable.variability = "fixed";
            if (type == "constant") return false;
            isFinal = isFinal || type == "final";
        }
        if (isFinal && variable.causality == "parameter") variable.causality = "calculatedParameter";
        if (const auto defined = find(type, scope); defined != classes_.end()) {
            Words alias = defined->second.alias;
            if (alias.empty() || depth > deepest || !readType(alias, defined->first + ".", variable, depth + 1))
                return false;
            readAttributes(takeEnclosed(alias, "("), variable);
            return true;
        }
        // Of a library's types, only the signal connectors and SI units are known, by their names.
        const bool isQuantity = type.starts_with("SI.") || type.find(".SI.") != std::string_view::npos ||
                                type.find("SIunits.") != std::string_view::npos;
        type = type.substr(type.rfind('.') + 1);
        for (const auto& [name, passing] : {std::pair("Real", Passing::Float64),
                                            {"Integer", Passing::Int32},
                                            {"enumeration", Passing::Int32},
                                            {"Boolean", Passing::Boolean},
                                            {"String", Passing::String}}) {
            const std::string_view suffix =
                type.starts_with(name) ? type.substr(std::string_view(name).size()) : "none";
            if (suffix.empty() || isAnyOf(suffix, "Input Output")) variable.passing = passing;
            if (isAnyOf(suffix, "Input Output")) variable.causality = lowerCase(suffix);
        }
        if (type == "enumeration") {
            for (Words items = takeEnclosed(words, "("); !items.empty();) {
                Words item = takeUntil(items, ",");
                variable.format.choices.push_back(
                    {std::string(takeWord(item)), std::ssize(variable.format.choices) + 1});
            }
        }
        if (isQuantity) variable.passing = Passing::Float64;
        return variable.passing != Passing::Unknown;
    }

    static void readAttributes(Words list, Variable& variable) {
        if (const auto unit = literalOf(modifierOf(list, "unit"))) variable.format.unit = Unit(*unit);
        if (const auto start = literalOf(modifierOf(list, "start")); start && variable.causality == "input")
            variable.starts = {*start};
    }

    void addComponent(Words words, Variable variable, Words commonSize, const std::vector<Words>& modifiers) {
        words = takeUntil(words, "annotation");
        variable.name = takeWord(words);
        const Words ownSize = takeEnclosed(words, "[");
        readAttributes(takeEnclosed(words, "("), variable);
        const bool isBound = !words.empty() && words.front() == "=";
        if (words.size() > (isBound ? 2 : 0) && words.back().starts_with('"'))
            variable.description = literalOf(words.last(1)).value_or("");
        Words value = isBound ? words.subspan(1) : Words();
        for (auto list = modifiers.rbegin(); list != modifiers.rend(); ++list) {
            if (!modifierOf(*list, variable.name).empty()) value = modifierOf(*list, variable.name);
        }
        std::vector<std::string> indexes{""};
        for (Words sizes = ownSize.empty() ? commonSize : ownSize; !sizes.empty();)
            indexes = extended(indexes, takeUntil(sizes, ","));
        if (indexes.empty() && variable.causality != "local")
            warnOfUnseen(fmt::format("the elements of '{}', whose size is computed", variable.name));
        const bool hasValue = !value.empty() && variable.variability == "fixed";
        Words elements = indexes.size() > 1 ? takeEnclosed(value, "{") : value;
        for (const std::string& index : indexes) {
            Variable& added = result_.variables.emplace_back(variable);
            if (!index.empty()) added.name += "[" + index.substr(1) + "]";
            if (hasValue) takeValue(added, takeUntil(elements, ","));
            if (added.causality == "calculatedParameter") added.initial = "calculated";
        }
    }

    static void takeValue(Variable& parameter, Words value) {
        if (const auto literal = literalOf(value)) parameter.starts = {*literal};
        const bool isName = value.size() == 1 || (value.size() == 2 && value.back().starts_with('"'));
        for (const Choice& choice : parameter.format.choices) {
            if (isName && value.front().ends_with("." + choice.name)) parameter.starts = {std::to_string(choice.value)};
        }
        // Only a real can be undefined. Any other would show a value that it does not have.
        if (parameter.starts.empty() && parameter.passing != Passing::Float64)
            parameter.causality = "calculatedParameter";
    }

    void warnOfUnseen(const std::string& what) {
        result_.warnings.push_back(fmt::format(
            "there are no members for {}; name those that you need in 'inputs', 'outputs' or 'parameters'", what));
    }

    /// Each index with each of one more dimension; none if its size is neither a number nor a parameter that is one.
    std::vector<std::string> extended(const std::vector<std::string>& indexes, Words size) const {
        constexpr double mostElements = 10'000;
        double count = size.size() == 1 ? parseNumber(size.front()).value_or(0) : 0;
        for (const Variable& each : result_.variables) {
            if (size.size() == 1 && each.name == size.front() && !each.starts.empty())
                count = parseNumber(each.starts.front()).value_or(0);
        }
        std::vector<std::string> longer;
        if (count * static_cast<double>(indexes.size()) > mostElements) return longer;
        for (const std::string& index : indexes) {
            for (int i = 1; i <= count; ++i) longer.push_back(fmt::format("{},{}", index, i));
        }
        return longer;
    }

    std::string file_;
    fs::path library_;
    std::map<fs::path, File> files_;
    std::string ownModel_;
    std::string scope_;
    std::string outermost_;
    Classes classes_;
    std::set<std::string> inherited_;
    ModelicaSource result_;
};

}  // namespace

std::filesystem::path outermostFileOf(const std::string& file) {
    fs::path top = fs::absolute(file).lexically_normal();
    for (fs::path folder = top.parent_path(); folder.has_relative_path() && fs::exists(folder / "package.mo");
         folder = folder.parent_path())
        top = folder / "package.mo";
    return top;
}

ModelicaSource readModelica(const std::string& file, const std::string& model) {
    return ModelicaReader(file).read(model);
}

}  // namespace vtb::fmi
