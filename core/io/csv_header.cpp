#include "csv_header.hpp"

#include <vtb/text.hpp>
#include <vtb/unit.hpp>

#include <algorithm>
#include <utility>

namespace vtb {
namespace {

bool isAmong(std::string_view word, std::string_view list) {
    const std::vector<std::string_view> words = split(list);
    return std::find(words.begin(), words.end(), word) != words.end();
}

/// The symbol for a unit of time, as people spell it in any letter case; otherwise empty.
std::string timeWord(std::string_view word) {
    for (const std::string_view spellings :
         {"ns nsec nsecs nano nanos nanosec nanosecs nanosecond nanoseconds",
          "us \u00b5s \u03bcs usec usecs \u00b5sec \u03bcsec micro micros microsec microsecs microsecond microseconds",
          "ms msec msecs milli millis millisec millisecs millisecond milliseconds", "s sec secs second seconds",
          "min mins minute minutes", "h hr hrs hour hours", "d day days"}) {
        if (isAmong(lowerCase(word), spellings)) return std::string(split(spellings).front());
    }
    return {};
}

std::string timeUnit(std::string_view text) {
    if (std::string symbol = timeWord(text); !symbol.empty()) return symbol;
    return Unit(text).convertsTo(Unit("s")) ? std::string(text) : "";
}

bool isLetter(char c) {
    return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80;
}

/// Cuts at anything but letters, and where a capital follows a small letter: "timeMs" is two words.
std::vector<std::string_view> wordsOf(std::string_view name) {
    std::vector<std::string_view> words;
    for (std::size_t start = 0, at = 0; at <= name.size(); ++at) {
        const bool letter = at < name.size() && isLetter(name[at]);
        const bool hump = letter && at > start + 1 && name[at] <= 'Z' && name[at] >= 'A' && name[at - 1] >= 'a' &&
                          name[at - 1] <= 'z';
        if (letter && !hump) continue;
        if (at > start) words.push_back(name.substr(start, at - start));
        start = letter ? at : at + 1;
    }
    return words;
}

std::string_view unbracketed(std::string_view text) {
    const bool enclosed = text.size() >= 2 &&
                          ((text.front() == '[' && text.back() == ']') || (text.front() == '(' && text.back() == ')'));
    return enclosed ? trim(text.substr(1, text.size() - 2)) : text;
}

/// Where the bracket opens that closes at the end of the name; 0 if there is none.
std::size_t lastBracket(std::string_view name) {
    int depth = 0;
    for (std::size_t at = name.size(); at-- > 0;) {
        if (name[at] == ')' || name[at] == ']') ++depth;
        if (name[at] == '(' || name[at] == '[') --depth;
        if (depth <= 0) return at + 1 < name.size() ? at : 0;
    }
    return 0;
}

/// "T [K]" or "P(kW)", but not the array element "x[1]" nor the functions "der(h)" and "y(t)".
std::string unitOfValues(std::string_view name) {
    const std::size_t open = lastBracket(name);
    const std::string_view unit = open != 0 ? unbracketed(name.substr(open)) : "";
    if (unit.empty() || (isDigit(unit.front()) && !unit.starts_with("1/"))) return {};
    const bool isApart = name[open - 1] == ' ' || name[open] == '[';
    const bool isCall = unit == "t" || isAmong(name.substr(0, open), "der pre previous abs sin cos log exp sqrt f");
    return isApart || (!isCall && Unit(unit).definition()) ? std::string(unit) : "";
}

/// "ms" of "timems" and "uptimems". A single letter is left on, as in "timed".
std::string_view withoutTime(std::string_view word) {
    for (const std::string_view start : {"timestamp", "time", "elapsed"}) {
        const std::size_t at = lowerCase(word).rfind(start);
        if (at != std::string::npos && word.size() > at + start.size() + 1) return word.substr(at + start.size());
    }
    return word;
}

/// Whether the text before a unit ends in a factor, as in "t_10ms" and "Time 25 us", but not "t_1ms" or "rx0_ms".
bool endsInFactor(std::string_view text) {
    const std::size_t end = text.find_last_not_of(" _-*") + 1;
    if (end == 0 || !isDigit(text[end - 1])) return false;
    const std::size_t start = text.find_first_not_of("_,", text.find_last_not_of("0123456789.,_", end - 1) + 1);
    const bool isIndex = end < text.size() && start > 0 && isLetter(text[start - 1]);
    return !isIndex && (text.substr(start, end - start) != "1" || text.substr(0, start).ends_with("e-"));
}

/// "time [ms]", "time_ms", "timeMs", "Time (ms) since start", "seconds_of_day" or just "minutes". Where that is in
/// doubt it returns the name, so that the file is refused.
std::string unitOfTimes(std::string_view name) {
    const std::size_t open = lastBracket(name);
    const std::string_view bracketed = open != 0 ? unbracketed(name.substr(open)) : "";
    if (std::string unit = timeUnit(bracketed); !unit.empty()) return unit;
    std::string found;
    std::string word;
    bool isInDoubt = false;
    for (const std::string_view written : wordsOf(name)) {
        const std::string previous = std::exchange(word, lowerCase(withoutTime(written)));
        const std::string_view left = name.substr(0, written.data() - name.data());
        const std::string_view right = name.substr(left.size() + written.size());
        const std::size_t next = right.find_first_not_of(" _-");
        const bool isNumbered = next != std::string_view::npos && isDigit(right[next]);
        isInDoubt = isInDoubt || (isNumbered && isAmong(word, "x day")) ||
                    isAmong(word, "deci centi tenth tenths hundredth hundredths thousandths tens hundreds thousands");
        std::string unit = timeWord(word);
        const bool namesOrigin = isAmong(previous, "of the since per") && (word == "day" || !found.empty());
        if (unit.empty() || namesOrigin) continue;
        if (unit == "s" && isAmong(previous, "milli micro nano")) unit = timeWord(previous);
        const bool mayHavePrefix = unit == "s" && isAmong(previous, "m u n \u00b5 \u03bc");
        isInDoubt = isInDoubt || mayHavePrefix || endsInFactor(left) || (!found.empty() && found != unit);
        found = unit;
    }
    if (found.empty()) return std::string(bracketed);
    return isInDoubt ? std::string(name) : found;
}

bool namesTime(const CsvRecord& record) {
    const std::vector<std::string_view> words = wordsOf(record.first());
    const bool givesClock = record.cells.size() == 2 && record.cells[1].size() > 2 && isDigit(record.cells[1][0]) &&
                            record.cells[1].find(':') != std::string::npos;  // the title "Time,12:30"
    return record.filled() >= 2 && !givesClock && !words.empty() &&
           isAmong(lowerCase(words.front()), "time t timestamp zeit temps tiempo");
}

bool givesUnits(const CsvRecord& row, const CsvRecord& names) {
    if (row.cells.size() > names.cells.size()) return false;
    if (row.firstFilled() > names.firstFilled()) return true;
    const bool restAreUnits =
        std::all_of(row.cells.begin() + static_cast<std::ptrdiff_t>(row.firstFilled()) + 1, row.cells.end(),
                    [](const std::string& cell) {
                        const std::string_view unit = unbracketed(cell);
                        return unit.empty() || unit == "-" || unit != cell || Unit(unit).definition();
                    });
    const std::string_view first = unbracketed(row.first());
    if (namesTime(names)) return !timeUnit(first).empty() || (restAreUnits && row.filled() >= 2 && !isNumber(first));
    // Beneath anything else, "Hour,Load" and "seconds,T" are rather names under a title.
    const bool isSymbol = first != row.first() || (first.size() <= 4 && !isAmong(lowerCase(first), "hour day days"));
    return isSymbol && !timeUnit(first).empty();
}

/// The rows above the numbers, with the # taken off comments, and the index of the one that names the columns.
struct Candidates {
    std::vector<CsvRecord> rows;
    std::size_t names = 0;
};

Candidates findNames(const Head& head) {
    Candidates found;
    std::vector<bool> commented;
    for (CsvRecord row : head.above) {
        const bool isComment = row.isComment();
        if (isComment) row.cells.front() = std::string(trim(std::string_view(row.cells.front()).substr(1)));
        if (row.filled() == 0 || (isComment && isNumber(row.first()))) continue;
        found.rows.push_back(std::move(row));
        commented.push_back(isComment);
    }
    // The last row of the highest rank wins.
    int best = -1;
    for (std::size_t i = 0; i < found.rows.size(); ++i) {
        const CsvRecord& row = found.rows[i];
        if (row.filled() < 2 || (best >= 0 && i == found.names + 1 && givesUnits(row, found.rows[i - 1]))) continue;
        const bool wide = row.cells.size() >= head.numbers.front().cells.size();
        const int rank = (wide ? 4 : 0) + (commented[i] ? 0 : 2) + (namesTime(row) ? 1 : 0);
        const bool describes = best >= 0 && i == found.names + 2 && givesUnits(found.rows[i - 1], found.rows[i - 2]) &&
                               (!namesTime(row) || namesTime(found.rows[found.names]));
        if (rank < best || (describes && rank <= best + 1)) continue;
        best = rank;
        found.names = i;
    }
    return found;
}

}  // namespace

bool Head::hasNames() const {
    return std::any_of(above.begin(), above.end(), [](const CsvRecord& row) {
        return row.filled() >= 2 && !(row.isComment() && isNumber(trim(row.first().substr(1)))) && row.first() != "#";
    });
}

Head readHead(RecordReader& reader) {
    constexpr std::size_t mostNumbersInTitle = 2;
    Head head;
    std::size_t headerWidth = 0;
    while (auto record = reader.next()) {
        if (isNumber(record->first())) {
            const bool isRow = head.numbers.emplace_back(std::move(*record)).filled() >= 2;
            if (isRow && (head.hasNames() || head.numbers.size() > mostNumbersInTitle)) return head;
            continue;
        }
        if (record->isComment()) {
            if (record->filled() >= 2) head.above.push_back(std::move(*record));
            continue;
        }
        const auto numbers =
            static_cast<std::size_t>(std::count_if(record->cells.begin(), record->cells.end(), isNumber));
        if (2 * numbers >= record->filled() && record->cells.size() <= headerWidth && !namesTime(*record)) {
            head.numbers.push_back(std::move(*record));  // a row with a wrong time, unless a header still follows
            continue;
        }
        head.numbers.clear();  // numbers above text are part of a title, such as a year
        if (record->filled() >= 2) headerWidth = record->cells.size();
        head.above.push_back(std::move(*record));
    }
    return !head.numbers.empty() && head.numbers.front().filled() >= 2 ? head : Head();
}

void takeHeader(CsvTable& table, const Head& head) {
    const Candidates found = findNames(head);
    const CsvRecord& names = found.rows.at(found.names);
    std::vector<std::string> units;
    for (std::size_t i = found.names + 1; i < found.rows.size() && units.empty(); ++i) {
        if (givesUnits(found.rows[i], names)) units = found.rows[i].cells;
    }
    table.headerLine = names.line;
    table.header = names.cells;
    units.resize(table.header.size());
    for (std::size_t i = 0; i < units.size(); ++i) {
        const bool isTime = i == names.firstFilled();
        std::string unit(unbracketed(units[i]));
        if (unit.empty()) unit = isTime ? unitOfTimes(table.header[i]) : unitOfValues(table.header[i]);
        if (isTime && !timeWord(unit).empty()) unit = timeWord(unit);
        table.units.push_back(unit == "-" ? "" : unit);
    }
}

}  // namespace vtb
