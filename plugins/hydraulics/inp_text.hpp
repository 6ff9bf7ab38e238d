#pragma once

#include <vtb/error.hpp>

#include <map>
#include <optional>
#include <span>

namespace vtb::hydraulics {

/// A line of an .inp file that holds more than a comment. Whatever reads it throws with its place.
class InpLine {
public:
    InpLine(const std::string& file, int number, std::string_view text);

    std::size_t size() const { return words_.size(); }
    /// Empty beyond the last.
    std::string_view operator[](std::size_t at) const { return at < size() ? words_[at] : std::string_view(); }
    /// Whether that word starts with the keyword, in any case.
    bool says(std::size_t at, std::string_view keyword) const;
    /// Which of the choices that word is, in any case.
    std::optional<std::size_t> find(std::size_t at, std::span<const std::string_view> choices) const;
    std::size_t choose(std::size_t at, std::string_view what, std::span<const std::string_view> choices) const;

    std::string_view word(std::size_t at, std::string_view what) const;
    double number(std::size_t at, std::string_view what) const;
    double numberOr(std::size_t at, std::string_view what, double otherwise) const {
        return at < size() ? number(at, what) : otherwise;
    }
    double positive(std::size_t at, std::string_view what) const;
    double atLeastZero(std::size_t at, std::string_view what) const;
    /// In whole seconds, from hours or "h:mm:ss", with any unit, AM or PM in the next word.
    double time(std::size_t at, std::string_view what) const;

    [[noreturn]] void refuse(const std::string& reason) const;
    std::string_view text() const { return text_; }
    int lineNumber() const { return number_; }

private:
    const std::string* file_;
    int number_;
    std::string_view text_;
    std::vector<std::string_view> words_;
};

/// An .inp file, cut into its sections.
class InpText {
public:
    /// Takes any common encoding and line end.
    explicit InpText(std::string file);
    InpText(std::string file, std::string text);
    ~InpText() = default;
    InpText(const InpText&) = delete;
    InpText& operator=(const InpText&) = delete;

    /// By their names in capitals, without brackets.
    std::map<std::string, std::vector<InpLine>> sections;

private:
    void cut();

    std::string file_;
    std::string text_;
};

}  // namespace vtb::hydraulics
