#pragma once

#include <vtb/error.hpp>
#include <vtb/text.hpp>

/// What the plugin and its host program say to each other: messages of lines, whose fields are apart by tabs. SUMO
/// allows neither in an id.
///
///     to the host     detector ID | light ID | control ID PHASE STATE | step
///     from the host   error TEXT | totals ... | detector ... | light ... | vehicle ID ...
///
/// Each answer is the whole picture, with detectors and lights in the order in which they were named.
namespace vtb::sumo {

class Line {
public:
    explicit Line(std::string_view text) : rest_(text) {}

    std::string text() {
        const std::string_view field = rest_.substr(0, rest_.find('\t'));
        rest_.remove_prefix(std::min(field.size() + 1, rest_.size()));
        return std::string(field);
    }
    double number() { return parseNumber(text()).value_or(0); }
    int integer() { return static_cast<int>(number()); }

private:
    std::string_view rest_;
};

inline void appendField(std::string& message, const std::string& text) {
    message.append("\t").append(text);
}
inline void appendField(std::string& message, double number) {
    appendNumber(message += '\t', number);
}

template <class... Fields>
void appendLine(std::string& message, std::string_view verb, const Fields&... fields) {
    message += verb;
    (appendField(message, fields), ...);
    message += '\n';
}

}  // namespace vtb::sumo
