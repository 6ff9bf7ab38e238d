// Drawing and exporting a plot. plot_gestures.cpp has what the mouse does to it.
#include "plot_view.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/files.hpp>
#include <vtb/results.hpp>

#include <QBuffer>
#include <QPainter>
#include <QSvgGenerator>

namespace vtb::gui {
namespace {

constexpr double leftMargin = 58;
constexpr double rightMargin = 16;
constexpr double legendIndent = 12;
constexpr double keyWidth = 22;
constexpr int earlierAlpha = 80;

Range padded(Range range) {
    if (range.empty()) return {0, 1};
    const double size = std::max(std::abs(range.low), std::abs(range.high));
    const double room = range.size() > 1e-12 * size ? range.size() * 0.08 : size > 0 ? size * 0.01 : 1;
    return {range.low - room, range.high + room};
}

/// With the digits that tell it from the next tick.
QString tickText(double value, Range range) {
    const double size = std::max(std::abs(range.low), std::abs(range.high));
    return QString::number(value, 'g', std::clamp(qCeil(std::log10(size / range.size())) + 3, 5, 15));
}

bool isSeparator(QChar character) {
    return character == '/' || character == ':' || character == '.';
}

/// These two keep what tells the names apart.
void dropCommonStart(QStringList& names) {
    const QString first = names.front();
    qsizetype cut = 0;
    for (qsizetype i = 0; i < first.size(); ++i) {
        if (!std::ranges::all_of(names, [&](const QString& name) { return name.startsWith(first.left(i + 1)); })) break;
        if (isSeparator(first[i])) cut = i + 1;
    }
    for (QString& name : names) name.remove(0, cut);
}

void dropCommonEnd(QStringList& names) {
    const QString first = names.front();
    qsizetype cut = 0;
    for (qsizetype i = 1; i < first.size(); ++i) {
        if (!std::ranges::all_of(names, [&](const QString& name) { return name.endsWith(first.right(i)); })) break;
        if (first[first.size() - i] == '/') cut = i;
    }
    for (QString& name : names) name = cut == 0 ? name : name.chopped(cut) + "…" + name.section(':', -1);
}

QColor faded(QColor colour) {
    colour.setAlpha(earlierAlpha);
    return colour;
}

double heightIn(const QRectF& area, Range up, double value) {
    return std::clamp(area.bottom() - ((value - up.low) / up.size() * area.height()), area.top() - 4,
                      area.bottom() + 4);
}

/// A bar for each column, which costs the same for any number of samples.
void paintColumns(QPainter& painter, std::span<const Column> columns, const QRectF& area, Range up, double width,
                  const QColor& colour) {
    for (std::size_t i = 0, end = 0; i < columns.size(); i = end) {
        const Range range = columns[i].range;
        for (end = i + 1; end < columns.size() && !columns[i].changes && !columns[end].changes;) ++end;
        if (range.empty()) continue;
        const double top = heightIn(area, up, range.high);
        painter.fillRect(QRectF(area.left() + (static_cast<double>(i) * width), top - 0.8,
                                static_cast<double>(end - i) * width, heightIn(area, up, range.low) - top + 1.6),
                         colour);
    }
}

}  // namespace

PlotView::PlotView(const RunRecord& record, bool xy) : record_(record), xy_(xy) {
    setObjectName(xy ? "xy plot" : "plot");
    setAcceptDrops(true);
    setMouseTracking(true);
    setFocusPolicy(Qt::ClickFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(180, 110);
    QFont smaller = font();
    smaller.setPointSizeF(smaller.pointSizeF() * 0.9);
    setFont(smaller);
}

void PlotView::add(const Signal& signal) {
    if (std::any_of(curves_.begin(), curves_.end(), [&](const Signal& each) { return each.path == signal.path; }))
        return;
    curves_.push_back(signal);
    lanes_.clear();
    update();
    if (curvesChanged) curvesChanged();
}

void PlotView::remove(const std::string& path) {
    std::erase_if(curves_, [&](const Signal& each) { return each.path == path; });
    lanes_.clear();
    update();
    if (curvesChanged) curvesChanged();
}

void PlotView::redirect(const std::function<std::string(const std::string&)>& change) {
    for (Signal& curve : curves_) curve.path = change(curve.path);
    update();
}

void PlotView::fit() {
    zoomedAcross_.reset();
    zoomedUp_.clear();
    update();
}

const Trace& PlotView::traceOf(const std::map<std::string, Trace>& traces, std::size_t curve) const {
    static const Trace none;
    const auto found = traces.find(curves_[curve].path);
    return found != traces.end() ? found->second : none;
}

double PlotView::acrossAt(double x) const {
    return across_.low + ((x - leftMargin) / (width() - leftMargin - rightMargin) * across_.size());
}

double PlotView::xOf(double value) const {
    return leftMargin + ((value - across_.low) / across_.size() * (width() - leftMargin - rightMargin));
}

void PlotView::arrangeLanes() {
    lanes_.clear();
    for (std::size_t i = xy_ ? 1 : 0; i < curves_.size(); ++i) {
        auto lane = std::find_if(lanes_.begin(), lanes_.end(),
                                 [&](const Lane& each) { return xy_ || each.unit == curves_[i].unit; });
        if (lane == lanes_.end()) lane = lanes_.insert(lane, {curves_[i].unit});
        lane->curves.push_back(i);
    }
    const int line = fontMetrics().height() + 3;
    const double pitch =
        std::floor((height() - (xy_ ? 2.0 : 1.0) * line) / std::max(1.0, static_cast<double>(lanes_.size())));
    double top = 0;
    for (Lane& lane : lanes_) {
        lane.area = QRectF(leftMargin, top + line, width() - leftMargin - rightMargin, std::max(pitch - line - 2, 4.0));
        top += pitch;
    }
    const RunPresent& present = record_.present;
    Range whole{0, seconds(present.stop != Time::never() ? present.stop : present.frontier)};
    if (xy_ && !curves_.empty()) {
        whole = valuesOf(traceOf(record_.traces, 0));
        for (const RunRecord::Course& course : record_.earlier) {
            const Range other = valuesOf(traceOf(course.traces, 0));
            for (const double end : {other.low, other.high}) whole.take(end);
        }
        whole = padded(whole);
    } else if (whole.high == 0) {
        whole.high = record_.earlier.empty() ? 1 : seconds(record_.earlier.back().end);
    }
    across_ = zoomedAcross_.value_or(whole);
}

void PlotView::settleRange(Lane& lane, Range found) const {
    const auto zoomed = zoomedUp_.find(lane.unit);
    lane.up = zoomed != zoomedUp_.end() ? zoomed->second : padded(found);
}

void PlotView::paintAxes(QPainter& painter, const Theme& theme, const Lane& lane, bool isLowest) const {
    const QRectF& area = lane.area;
    const double line = fontMetrics().height();
    painter.setPen(theme.faint);
    for (const double tick : ticksIn(
             lane.up, std::max(2, static_cast<int>(area.height() / (area.height() < 8 * line ? line : 2 * line))))) {
        const double y = std::round(heightIn(area, lane.up, tick));
        painter.fillRect(QRectF(area.left(), y, area.width(), 1), theme.grid);
        const double middle = std::max(y, area.top() + (0.4 * line));  // clear of the legend
        painter.drawText(QRectF(0, middle - line, leftMargin - 4, 2 * line), Qt::AlignRight | Qt::AlignVCenter,
                         tickText(tick, lane.up));
    }
    for (const double tick : ticksIn(across_, std::max(2, static_cast<int>(area.width() / 65)))) {
        const double x = std::round(xOf(tick));
        painter.fillRect(QRectF(x, area.top(), 1, area.height()), theme.grid);
        const QString text = xy_ ? tickText(tick, across_) : secondsText(tick);
        const double size = fontMetrics().horizontalAdvance(text);
        if (isLowest)
            painter.drawText(QPointF(std::min(x - (size / 2), width() - size - 1), area.bottom() + line), text);
    }
    if (xy_) {
        const Signal& first = curves_.front();
        painter.drawText(QRectF(area.left(), area.bottom() + line + 3, area.width(), line), Qt::AlignCenter,
                         qt(first.path + (first.unit.empty() ? "" : " [" + first.unit + "]")));
    }
    painter.setPen(theme.outline);
    painter.drawRect(area);
}

void PlotView::paintOverTime(QPainter& painter, const Theme& theme, Lane& lane) {
    struct Drawn {
        std::vector<Column> columns;
        QColor colour;
    };
    const double width = 1 / painter.device()->devicePixelRatioF();
    const int count = static_cast<int>(lane.area.width() / width);
    std::vector<Drawn> drawn;
    Range found;
    const auto gather = [&](const std::map<std::string, Trace>& traces, Time end, bool isEarlier) {
        for (const std::size_t curve : lane.curves) {
            std::vector<Column> columns = columnsOf(traceOf(traces, curve), across_, count);
            columns.resize(static_cast<std::size_t>(
                std::clamp(std::ceil((xOf(seconds(end)) - leftMargin) / width), 0.0, 1.0 * count)));
            for (const Column& column : columns) {
                found.take(column.range.low);
                found.take(column.range.high);
            }
            drawn.push_back({std::move(columns), isEarlier ? faded(theme.series(curve)) : theme.series(curve)});
        }
    };
    for (const RunRecord::Course& course : record_.earlier) gather(course.traces, course.end, true);
    gather(record_.traces, record_.present.frontier, false);
    settleRange(lane, found);
    paintAxes(painter, theme, lane, &lane == &lanes_.back());
    painter.setClipRect(lane.area);
    for (const Drawn& each : drawn) paintColumns(painter, each.columns, lane.area, lane.up, width, each.colour);
    if (record_.present.now < record_.present.frontier)
        painter.fillRect(QRectF(xOf(seconds(record_.present.now)) - 1, lane.area.top(), 2, lane.area.height()),
                         theme.accent);
    painter.setClipping(false);
}

void PlotView::paintXy(QPainter& painter, const Theme& theme, Lane& lane) {
    std::vector<std::pair<const std::map<std::string, Trace>*, Time>> courses;
    courses.reserve(record_.earlier.size() + 1);
    for (const RunRecord::Course& course : record_.earlier) courses.emplace_back(&course.traces, course.end);
    courses.emplace_back(&record_.traces, record_.present.now);
    Range found;
    for (const auto& [traces, end] : courses) {
        for (const std::size_t curve : lane.curves) {
            const Range values = valuesOf(traceOf(*traces, curve));
            for (const double value : {values.low, values.high}) found.take(value);
        }
    }
    settleRange(lane, found);
    paintAxes(painter, theme, lane, true);
    painter.save();
    painter.setClipRect(lane.area);
    painter.translate(lane.area.topLeft());
    for (const auto& [traces, end] : courses) {
        for (const std::size_t curve : lane.curves) {
            const std::vector<Point> strokes =
                strokesOf(traceOf(*traces, 0), traceOf(*traces, curve), seconds(end), across_, lane.up,
                          qRound(lane.area.width()), qRound(lane.area.height()));
            static_assert(sizeof(Point) == sizeof(QPointF));
            painter.setRenderHint(QPainter::Antialiasing, strokes.size() < 20'000);
            painter.setPen(traces == &record_.traces ? theme.series(curve) : faded(theme.series(curve)));
            painter.drawLines(reinterpret_cast<const QPointF*>(strokes.data()), static_cast<int>(strokes.size() / 2));
        }
    }
    painter.restore();
}

void PlotView::paintLegend(QPainter& painter, const Theme& theme, const Lane& lane) {
    const double time = pointer_ && !xy_ ? acrossAt(pointer_->x()) : seconds(record_.present.now);
    const bool reached = time <= seconds(record_.present.frontier);
    QStringList names;
    QStringList readings;
    for (const std::size_t curve : lane.curves) {
        const double value = reached ? valueAt(traceOf(record_.traces, curve), time) : NAN;
        const QString unit = qt(curves_[curve].unit);
        names << qt(curves_[curve].path);
        readings << (!std::isnan(value) ? " = " + (QString::number(value, 'g', 5) + " " + unit).trimmed()
                     : unit.isEmpty()   ? ""
                                        : " [" + unit + "]");
        legend_ << names.back() + readings.back();
    }
    double x = legendIndent;
    const auto fits = [&] {
        return fontMetrics().horizontalAdvance(names.join("") + readings.join("")) +
                   (keyWidth * static_cast<double>(names.size())) <
               width() - x;
    };
    if (!fits()) dropCommonStart(names);
    if (!fits()) dropCommonEnd(names);
    for (qsizetype i = 0; i + 1 < readings.size() && !fits() && !xy_ && !lane.unit.empty(); ++i)
        readings[i].remove(readings[i].lastIndexOf(' '), readings[i].size());  // the last one's unit serves for all
    const bool roomy = fits();
    const double middle = lane.area.top() - (fontMetrics().height() / 2.0) - 1;
    for (qsizetype i = 0; i < names.size(); ++i) {
        const double room = roomy ? width() : ((width() - x) / static_cast<double>(names.size() - i)) - keyWidth;
        const QString text =
            fontMetrics().elidedText(names[i], Qt::ElideLeft,
                                     static_cast<int>(room) - fontMetrics().horizontalAdvance(readings[i])) +
            readings[i];
        painter.fillRect(QRectF(x, middle - 1, 10, 3), theme.series(lane.curves[i]));
        painter.setPen(theme.text);
        painter.drawText(QRectF(x + 13, middle - 12, room + 4, 24), Qt::AlignVCenter, text);
        x += fontMetrics().horizontalAdvance(text) + keyWidth;
    }
    if (!pointer_) return;
    painter.fillRect(QRectF(pointer_->x(), lane.area.top(), 1, lane.area.height()), theme.faint);
    if (!lane.area.contains(*pointer_)) return;
    const double up = lane.up.low + ((lane.area.bottom() - pointer_->y()) / lane.area.height() * lane.up.size());
    const QString place = xy_ ? tickText(acrossAt(pointer_->x()), across_) + ", " + tickText(up, lane.up)
                              : tickText(time, across_) + " s";
    painter.drawText(lane.area.adjusted(4, 0, -4, 0),
                     pointer_->x() < lane.area.center().x() ? Qt::AlignRight : Qt::AlignLeft, place);
}

void PlotView::paint(QPainter& painter, const Theme& theme) {
    painter.fillRect(rect(), theme.canvas);
    arrangeLanes();
    legend_.clear();
    for (Lane& lane : lanes_) {
        xy_ ? paintXy(painter, theme, lane) : paintOverTime(painter, theme, lane);
        paintLegend(painter, theme, lane);
    }
    painter.setPen(theme.faint);
    const char* const hint = !xy_              ? "Drag a property or a port here to plot it"
                             : curves_.empty() ? "Drag a property here for the horizontal axis"
                                               : "Now drag one for the vertical axis";
    if (lanes_.empty()) painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap, hint);
    painter.setPen(QPen(theme.accent, 1, Qt::DashLine));
    if (bandFrom_ && pointer_) painter.drawRect(QRectF(*bandFrom_, *pointer_).normalized());
}

void PlotView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paint(painter, Theme::current());
}

void PlotView::exportNumbers(Plugins& plugins, const std::string& file) const {
    std::vector<Member> members(curves_.size());
    std::vector<ResultColumn> columns;
    std::vector<double> times;
    std::vector<double> values(curves_.size());
    std::vector<const void*> cells;
    for (std::size_t i = 0; i < curves_.size(); ++i) {
        members[i].format = {.type = &typeOf<double>(), .unit = Unit(curves_[i].unit)};
        columns.push_back({curves_[i].path, &members[i]});
        cells.push_back(&values[i]);
        for (const Sample& sample : traceOf(record_.traces, i)) times.push_back(sample.time);
        std::inplace_merge(times.begin(), times.end() - std::ssize(traceOf(record_.traces, i)), times.end());
        times.erase(std::unique(times.begin(), times.end()), times.end());
    }
    if (times.empty()) throw Error("this plot has no numbers yet; run the model first");
    const std::unique_ptr<ResultWriter> writer = openResults(plugins, file);
    writer->begin(columns);
    for (const double time : times) {
        for (std::size_t i = 0; i < curves_.size(); ++i) values[i] = valueAt(traceOf(record_.traces, i), time);
        writer->row(Time() + fromSeconds(time), cells);
    }
    writer->finish();
}

void PlotView::exportTo(Plugins& plugins, const std::string& file) {
    QBuffer buffer;
    pointer_.reset();
    if (extensionOf(file) == ".png") {
        grab().save(&buffer, "PNG");
    } else if (extensionOf(file) == ".svg") {
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setResolution(logicalDpiX());
        svg.setViewBox(rect());
        QPainter painter(&svg);
        paint(painter, Theme::of(false));
    } else {
        exportNumbers(plugins, file);
        return;
    }
    writeFileAtomically(file, buffer.data().toStdString());
}

}  // namespace vtb::gui
