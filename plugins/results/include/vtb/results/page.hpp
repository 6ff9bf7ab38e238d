#pragma once

#include <vtb/results/trace.hpp>

#include <optional>

/// Internal. The parts that all reports share. Arguments called `html` are markup; all others are text.
namespace vtb::results {

struct Plot {
    struct Line {
        std::string name;
        const Trace* trace = nullptr;
        bool isLimit = false;          ///< Drawn dashed and grey.
        const Trace* upper = nullptr;  ///< Makes it a band, from `trace` up to this.
        std::optional<bool> passed;    ///< Colours it as a verdict.
    };

    std::string title;
    std::string unit;
    std::vector<Line> lines;
    std::vector<std::string> levels;  ///< Names for the values 0, 1, ...
};

/// A moment that every plot marks.
struct Marker {
    std::string label;
    Time time;
    bool isBad = true;
};

class VTB_EXPORT Page {
public:
    /// `passed` colours the head; nothing for neither.
    Page(const std::string& title, const std::string& subtitle, const std::string& verdict, std::optional<bool> passed);

    void addFigures(const std::vector<std::pair<std::string, std::string>>& labelsAndValues);
    void addSection(const std::string& heading, const std::string& html);
    void addPlots(const std::vector<Plot>& plots, Time start, Time end, const std::vector<Marker>& markers,
                  const std::string& note);
    /// One file that needs no other.
    std::string text() const;

    /// A table of cells that are markup already.
    static std::string table(const std::vector<std::string>& heads, const std::vector<std::vector<std::string>>& html);
    static std::string code(const std::string& text);
    /// A bar for a table's cell, filled to `share` of its width.
    static std::string bar(double share, std::optional<bool> passed);
    static std::string badge(const std::string& word, std::optional<bool> passed);
    /// A time that zooms the plots to itself when it is clicked.
    static std::string timeLink(Time time);

private:
    std::string title_;
    std::string head_;
    std::string links_;
    std::string body_;
};

}  // namespace vtb::results
