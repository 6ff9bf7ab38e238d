#include "timeline.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

namespace vtb::gui {
namespace {

constexpr double labelWidth = 58;
constexpr double endRoom = 20;
constexpr double rowHeight = 13;
constexpr double axisHeight = 16;

}  // namespace

Timeline::Timeline(Session& session) : session_(session) {
    setObjectName("timeline");
    setFixedHeight(static_cast<int>(axisHeight + (3 * rowHeight)) + 3);
    setCursor(Qt::PointingHandCursor);
    QFont small = font();
    small.setPixelSize(10);
    setFont(small);
    session.listen([this](Changes changes) {
        if (changes.file) zoomed_.reset();
        if (changes.run || changes.model) update();
    });
}

Range Timeline::whole() const {
    const RunPresent& present = session_.record().present;
    const Time stop = present.state != RunState::None ? present.stop : session_.model().root().stop();
    const double end = seconds(stop != Time::never() ? stop : present.frontier);
    return {0, end > 0 ? end : 1};
}

double Timeline::xOf(double seconds) const {
    return labelWidth + ((seconds - span().low) / span().size() * (width() - labelWidth - endRoom));
}

double Timeline::secondsAt(double x) const {
    return span().low + ((x - labelWidth) / (width() - labelWidth - endRoom) * span().size());
}

QRectF Timeline::row(int index) const {
    return {labelWidth, axisHeight + (index * rowHeight), width() - labelWidth - endRoom, rowHeight - 2};
}

/// A tick for each step, of every period whose steps can be told apart. The others merge into a band.
void Timeline::paintSteps(QPainter& painter, const Theme& theme) const {
    const Time reached = std::min(session_.record().present.frontier, Time() + fromSeconds(span().high));
    QColor band = theme.outline;
    band.setAlpha(110);
    bool banded = false;
    for (const Period period : session_.record().periods) {
        if (xOf(seconds(period)) - xOf(0) < 3) {
            if (!std::exchange(banded, true))
                painter.fillRect(
                    row(0).intersected(QRectF(0, 0, xOf(seconds(reached)), height())).adjusted(0, 3, 0, -3), band);
            continue;
        }
        for (std::int64_t k = period.ticksUntil(Time() + fromSeconds(span().low)); period.tick(k) <= reached; ++k)
            painter.fillRect(QRectF(xOf(seconds(period.tick(k))), row(0).top(), 1, row(0).height()), theme.faint);
    }
}

/// How many events and steps there were in each second.
void Timeline::paintEvents(QPainter& painter, const Theme& theme) const {
    const Trace& counts = session_.record().eventCounts;
    const auto rate = [&](std::size_t i) {
        return (counts[i].value - counts[i - 1].value) / (counts[i].time - counts[i - 1].time);
    };
    double highest = 0;
    for (std::size_t i = 1; i < counts.size(); ++i) highest = std::max(highest, rate(i));
    const QColor colour = theme.dark ? theme.accent.darker(190) : theme.accent.lighter(185);
    for (std::size_t i = 1; i < counts.size() && highest > 0; ++i) {
        const double size = std::ceil(row(1).height() * std::sqrt(std::max(rate(i), 0.0) / highest));
        painter.fillRect(row(1).intersected(QRectF(QPointF(xOf(counts[i - 1].time), row(1).bottom() - size),
                                                   QPointF(xOf(counts[i].time), row(1).bottom()))),
                         colour);
    }
}

void Timeline::paintMarks(QPainter& painter, const Theme& theme) const {
    const std::array colours{theme.text, theme.warning, theme.good, theme.bad};
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(theme.canvas);
    std::vector<Mark> marks = session_.record().marks;
    std::stable_sort(marks.begin(), marks.end(),
                     [](const Mark& a, const Mark& b) { return a.type < b.type; });  // failures on top
    for (const Mark& mark : marks) {
        const bool isCheck = mark.type >= Mark::Type::Passed;
        const QPointF at(xOf(seconds(mark.time)), row(isCheck ? 2 : 1).center().y());
        painter.setBrush(colours.at(static_cast<std::size_t>(mark.type)));
        if (isCheck) painter.drawEllipse(at, 5, 5);
        if (!isCheck)
            painter.drawPolygon(
                QPolygonF({at + QPointF(-5, 0), at + QPointF(0, -5), at + QPointF(5, 0), at + QPointF(0, 5)}));
    }
}

void Timeline::paintEvent(QPaintEvent* /*event*/) {
    const Theme theme = Theme::current();
    QPainter painter(this);
    painter.setPen(theme.faint);
    int index = 0;
    for (const char* label : {"Steps", "Events", "Checks"}) {
        painter.fillRect(row(index), theme.canvas);
        painter.drawText(QRectF(0, row(index++).top() - 1, labelWidth - 8, rowHeight),
                         Qt::AlignRight | Qt::AlignVCenter, label);
    }
    for (const double tick : ticksIn(span(), width() / 70)) {
        painter.fillRect(QRectF(xOf(tick), axisHeight - 3, 1, 3), theme.faint);
        painter.drawText(QRectF(xOf(tick) - 50, 0, 100, axisHeight - 3), Qt::AlignCenter, secondsText(tick));
    }
    painter.setClipRect(QRectF(labelWidth - 6, 0, width(), height()));
    paintSteps(painter, theme);
    paintEvents(painter, theme);
    const double x = xOf(seconds(dragged_.value_or(session_.now())));
    painter.fillRect(QRectF(x - 1, axisHeight, 2, height()), theme.accent);
    paintMarks(painter, theme);
    painter.setBrush(theme.accent);
    painter.drawPolygon(QPolygonF({{x - 6, axisHeight - 4}, {x + 6, axisHeight - 4}, {x, axisHeight + 5}}));
}

bool Timeline::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto* const help = static_cast<QHelpEvent*>(event);
    std::string text;
    for (const Mark& mark : session_.record().marks) {
        if (std::abs(xOf(seconds(mark.time)) - help->x()) < 6 && text.size() < 2000)
            text += toString(mark.time) + "  " + mark.text + "\n";
    }
    QToolTip::showText(
        help->globalPos(),
        asMarkup(text.empty() ? "Drag to rewind; turn the wheel to zoom" : text.substr(0, text.size() - 1)), this);
    return true;
}

void Timeline::dragTo(double x) {
    const double grain = std::pow(10, std::floor(std::log10(secondsAt(2) - secondsAt(0))));  // so that times are round
    dragged_ = Time() + fromSeconds(std::clamp(std::round(secondsAt(x) / grain) * grain, 0.0, whole().high));
    if (Run* run = session_.run()) run->rewind(*dragged_);
    update();
}

void Timeline::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton) return;
    if (Run* run = session_.run()) run->pause();
    dragTo(event->position().x());
}

void Timeline::mouseMoveEvent(QMouseEvent* event) {
    if (dragged_) dragTo(event->position().x());
}

void Timeline::mouseReleaseEvent(QMouseEvent* /*event*/) {
    const std::optional<Time> time = std::exchange(dragged_, std::nullopt);
    if (time && *time > session_.record().present.frontier) session_.runUntil(*time);
    update();
}

void Timeline::wheelEvent(QWheelEvent* event) {
    const double factor = std::pow(1.003, -event->angleDelta().y());
    const double centre = std::clamp(secondsAt(event->position().x()), span().low, span().high);
    const Range wanted{std::max(0.0, centre + ((span().low - centre) * factor)),
                       std::min(whole().high, centre + ((span().high - centre) * factor))};
    if (wanted.size() > 1e-7) zoomed_ = wanted.size() < whole().size() ? std::optional(wanted) : std::nullopt;
    update();
}

}  // namespace vtb::gui
