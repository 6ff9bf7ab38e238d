#include <vtb/escape.hpp>
#include <vtb/files.hpp>
#include <vtb/plugins.hpp>
#include <vtb/results/page.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

namespace vtb::results {
namespace {

std::string_view moodOf(std::optional<bool> passed) {
    return !passed ? "open" : *passed ? "good" : "bad";
}

/// Pairs of time and value, as little-endian doubles in base64.
std::string encodePoints(const Trace& trace) {
    namespace iterators = boost::archive::iterators;
    using Base64 = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
    Array numbers;
    for (const Trace::Point& point : trace.points()) numbers.insert(numbers.end(), {seconds(point.time), point.value});
    const auto* const bytes = reinterpret_cast<const char*>(numbers.data());
    std::string text(Base64(bytes), Base64(bytes + (numbers.size() * sizeof(double))));
    return text.append((4 - (text.size() % 4)) % 4, '=');
}

std::string figureOf(const Plot& plot) {
    std::string html = fmt::format(R"(<figure class="plot" data-unit="{}"><figcaption>)", escapeMarkup(plot.unit));
    if (!plot.title.empty()) html += fmt::format("<b>{}</b>", escapeMarkup(plot.title));
    for (const Plot::Line& line : plot.lines) {
        std::string more = line.passed ? fmt::format(R"( data-colour="--{}")", moodOf(line.passed)) : "";
        if (line.upper != nullptr) more += fmt::format(R"( data-upper="{}")", encodePoints(*line.upper));
        html += fmt::format(
            R"(<button class="line{}" aria-pressed="true" data-points="{}"{}><i></i><span>{}</span><output></output></button>)",
            line.isLimit ? " limit" : "", encodePoints(*line.trace), more, escapeMarkup(line.name));
    }
    html += "</figcaption>";
    for (const std::string& level : plot.levels)
        html += fmt::format(R"(<data class="level" value="{}"></data>)", escapeMarkup(level));
    return html +
           fmt::format(R"(<canvas role="img" aria-label="Plot over time" style="height:{}px"></canvas></figure>)",
                       plot.levels.empty() ? 210 : std::min<std::size_t>(50 + (20 * plot.levels.size()), 290)) +
           "\n";
}

}  // namespace

Page::Page(const std::string& title, const std::string& subtitle, const std::string& verdict,
           std::optional<bool> passed)
    : title_(escapeMarkup(title + ": " + verdict)),
      head_(
          fmt::format(R"(<div class="title {}"><div><h1>{}</h1><p>{}</p></div><strong id="verdict">{}</strong></div>)",
                      moodOf(passed), escapeMarkup(title), escapeMarkup(subtitle), escapeMarkup(verdict))) {}

void Page::addFigures(const std::vector<std::pair<std::string, std::string>>& labelsAndValues) {
    head_ += R"(<dl class="figures">)";
    for (const auto& [label, value] : labelsAndValues)
        head_ += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", escapeMarkup(label), escapeMarkup(value));
    head_ += "</dl>";
}

void Page::addSection(const std::string& heading, const std::string& html) {
    links_ += fmt::format(R"(<a href="#{}">{}</a>)", escapeMarkup(lowerCase(heading)), escapeMarkup(heading));
    body_ += fmt::format("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", escapeMarkup(lowerCase(heading)),
                         escapeMarkup(heading), html);
}

void Page::addPlots(const std::vector<Plot>& plots, Time start, Time end, const std::vector<Marker>& markers,
                    const std::string& note) {
    std::string html = fmt::format(
        R"(<div id="timeline" data-start="{}" data-end="{}"><span>Drag or Ctrl-scroll to zoom, Shift-drag to pan. )"
        R"(Click a name to hide it.</span><output id="cursor"></output><button id="whole" disabled>Whole run</button>)",
        seconds(start), seconds(end));
    for (const Marker& marker : markers)
        html += fmt::format(R"(<data class="marker{}" value="{}" title="{}"></data>)", marker.isBad ? " bad" : "",
                            seconds(marker.time), escapeMarkup(marker.label));
    html += "</div><noscript>The plots need JavaScript.</noscript>\n";
    Duration resolution;
    for (const Plot& plot : plots) {
        html += figureOf(plot);
        for (const Plot::Line& line : plot.lines) resolution = std::max(resolution, line.trace->resolution());
    }
    std::string notes = note;
    if (resolution != Duration()) {
        notes += fmt::format(
            " Busy signals keep their first, lowest, highest and last value in each {:.2g} s, so spikes stay visible.",
            seconds(resolution));
    }
    addSection("Plots", html + fmt::format(R"(<p class="note">{}</p>)", escapeMarkup(notes)));
}

std::string Page::text() const {
    const std::string folder = installationFolder() + "/share/vtb/report/";
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{}</title>
<style>
{}</style></head>
<body><header>{}<nav>{}</nav></header>
<main>
{}</main>
<script type="module">
{}</script></body></html>
)",
                       title_, readFile(folder + "style.css"), head_, links_, body_, readFile(folder + "plots.js"));
}

std::string Page::table(const std::vector<std::string>& heads, const std::vector<std::vector<std::string>>& html) {
    std::string text = R"(<div class="card"><table>)";
    if (!heads.empty()) text += "<tr><th>" + join(heads, "</th><th>") + "</th></tr>\n";
    for (const std::vector<std::string>& row : html) text += "<tr><td>" + join(row, "</td><td>") + "</td></tr>\n";
    return text + "</table></div>\n";
}

std::string Page::code(const std::string& text) {
    return "<code>" + escapeMarkup(text) + "</code>";
}

std::string Page::bar(double share, std::optional<bool> passed) {
    return fmt::format(R"(<span class="gauge"><span class="bar {}" style="width:{:.1f}%"></span></span>)",
                       passed ? moodOf(passed) : "", 100 * share);
}

std::string Page::badge(const std::string& word, std::optional<bool> passed) {
    return fmt::format(R"(<span class="badge {}">{}</span>)", moodOf(passed), escapeMarkup(word));
}

std::string Page::timeLink(Time time) {
    return fmt::format(R"(<a class="time" href="#plots" data-time="{}">{}</a>)", seconds(time), toString(time));
}

}  // namespace vtb::results
