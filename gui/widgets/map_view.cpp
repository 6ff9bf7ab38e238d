#include "map_view.hpp"

#include <vtb/geometry.hpp>
#include <vtb/scene/drawing.hpp>

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>
#include <ranges>

namespace vtb::gui {
namespace {

QColor colourOf(const scene::Colour& colour) {
    return QColor::fromRgbF(static_cast<float>(colour.red), static_cast<float>(colour.green),
                            static_cast<float>(colour.blue));
}

double distanceTo(const QLineF& line, QPointF point) {
    const QPointF along = line.p2() - line.p1();
    const double square = QPointF::dotProduct(along, along);
    const double share = square > 0 ? std::clamp(QPointF::dotProduct(point - line.p1(), along) / square, 0.0, 1.0) : 0;
    return QLineF(point, line.pointAt(share)).length();
}

}  // namespace

void paintScales(QPainter& painter, const std::vector<scene::Scale>& scales, const QRect& area, const Theme& theme) {
    const int line = painter.fontMetrics().height();
    QRect place(area.left() + 10, area.bottom() - 6, 150, (2 * line) + 8);
    for (const scene::Scale& scale : scales | std::views::reverse) {
        place.moveBottom(place.top() - 4);
        painter.fillRect(place.adjusted(-4, -2, 4, 2), theme.canvas);
        const QRect bar(place.left(), place.top() + line, place.width(), 8);
        for (int x = 0; x < bar.width(); ++x)
            painter.fillRect(bar.left() + x, bar.top(), 1, bar.height(),
                             colourOf(scene::colourOnScale(x / (bar.width() - 1.0))));
        const double middle =
            scale.isLogarithmic ? std::sqrt(scale.lowest * scale.highest) : (scale.lowest + scale.highest) / 2;
        painter.setPen(theme.text);
        painter.drawText(place, Qt::AlignLeft | Qt::AlignTop, qt(scale.title));
        painter.drawText(place, Qt::AlignLeft | Qt::AlignBottom, QString::number(scale.lowest));
        painter.drawText(place, Qt::AlignHCenter | Qt::AlignBottom,
                         QString::number(middle, 'g', middle < 1000 ? 3 : 6));
        painter.drawText(place, Qt::AlignRight | Qt::AlignBottom, QString::number(scale.highest));
    }
}

MapView::MapView(Session& session) : session_(session) {
    setObjectName("map");
    setFocusPolicy(Qt::ClickFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    session.listen([this](Changes changes) {
        fits_ = fits_ || changes.file;
        outdated_ = outdated_ || changes.file || changes.model || changes.run;
        update();
    });
}

const Scenery& MapView::scenery() {
    if (!std::exchange(outdated_, false)) return scenery_;
    try {
        scenery_ = session_.scenery();
    } catch (const Error&) {
        scenery_ = {};  // the 3D view says why
    }
    std::erase_if(scenery_.looks, [](const Shown& shown) { return !shown.look.empty(); });
    return scenery_;
}

void MapView::fit() {
    fits_ = true;
    update();
}

void MapView::frame() {
    QRectF bounds;
    for (const Shown& shown : scenery_.looks) {
        const scene::Item& item = shown.item;
        bounds |=
            QRectF(item.position.x - item.size.x, -item.position.y - item.size.x, 2 * item.size.x, 2 * item.size.x);
    }
    if (bounds.isEmpty()) return;
    zoom_ = fittingZoom_ = 0.95 * std::min(width() / bounds.width(), height() / bounds.height());
    offset_ = QRectF(rect()).center() - (zoom_ * bounds.center());
}

void MapView::zoomBy(double factor, std::optional<QPointF> around) {
    const QPointF fixed = around.value_or(QRectF(rect()).center());
    const double zoom = std::clamp(zoom_ * factor, fittingZoom_ / 4, fittingZoom_ * 1e4);
    offset_ = fixed - ((fixed - offset_) * (zoom / zoom_));
    zoom_ = zoom;
    fits_ = false;
    update();
}

QLineF MapView::axisOf(const scene::Item& item) const {
    // Zooming in spreads the symbols out, and only the long cylinders between them grow.
    const double length =
        item.form == scene::Form::Cylinder ? item.size.z : item.size.z * widthOf(item) / item.size.x / zoom_;
    const Vector3 half = rotate(item.orientation, {0, 0, length / 2});
    return {toWidget(item.position - half), toWidget(item.position + half)};
}

double MapView::widthOf(const scene::Item& item) const {
    return std::max(item.size.x * fittingZoom_ * std::min(std::sqrt(zoom_ / fittingZoom_), 2.5), 1.5);
}

void MapView::paintItem(QPainter& painter, const scene::Item& item, const QColor& colour, double margin) const {
    const QLineF axis = axisOf(item);
    const double radius = (widthOf(item) / 2) + margin;
    if (!QRectF(axis.p1(), axis.p2()).normalized().adjusted(-radius, -radius, radius, radius).intersects(rect()))
        return;
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    if (item.form == scene::Form::Box) {
        painter.drawRect(QRectF(axis.center() - QPointF(radius, radius), QSizeF(2 * radius, 2 * radius)));
    } else if (axis.length() < 0.01) {
        painter.drawEllipse(axis.center(), radius, radius);
    } else if (item.form == scene::Form::Cone || item.form == scene::Form::Capsule) {
        // The usual symbols of a pump and a valve.
        const QPointF across = QPointF(axis.dy(), -axis.dx()) * (radius / axis.length());
        const double atEnd = item.form == scene::Form::Cone ? 0 : 1;
        painter.drawPolygon(QPolygonF(
            {axis.p1() + across, axis.p1() - across, axis.p2() + (atEnd * across), axis.p2() - (atEnd * across)}));
    } else {
        painter.setPen(QPen(colour, 2 * radius, Qt::SolidLine, Qt::RoundCap));
        painter.drawLine(axis);
    }
}

void MapView::paintEvent(QPaintEvent* /*event*/) {
    constexpr std::size_t mostSmoothed = 30'000;
    const Theme theme = Theme::current();
    const std::vector<Shown>& looks = scenery().looks;
    if (fits_) frame();
    QPainter painter(this);
    painter.fillRect(rect(), theme.canvas);
    painter.setRenderHint(QPainter::Antialiasing, looks.size() <= mostSmoothed);
    const std::set<std::string> selected(session_.selection().begin(), session_.selection().end());
    for (const Shown& shown : looks) {
        if (selected.contains(shown.subject)) paintItem(painter, shown.item, theme.text, 3);
    }
    for (const Shown& shown : looks) {
        if (shown.item.orientation == Quaternion()) paintItem(painter, shown.item, theme.canvas, 1);
        paintItem(painter, shown.item, colourOf(shown.item.colour), 0);
    }
    paintScales(painter, scenery_.scales, rect(), theme);
    QStringList notes;
    for (const scene::Sign& sign : scenery_.stage ? std::span(scenery_.stage->signs) : std::span<const scene::Sign>()) {
        if (!sign.position) notes << qt(sign.text);
    }
    painter.setPen(theme.warning);
    painter.drawText(rect().adjusted(10, 6, -10, -6), Qt::AlignLeft | Qt::AlignTop, notes.join('\n'));
    painter.setPen(theme.faint);
    if (looks.empty())
        painter.drawText(rect(), Qt::AlignCenter, "Nothing in this model has map coordinates");
    else if (scenery_.scales.empty())
        painter.drawText(rect().adjusted(10, 0, 0, -6), Qt::AlignBottom, "Run or step to colour the map");
}

const Shown* MapView::pick(QPointF point) {
    // The last is on top.
    for (const Shown& shown : scenery().looks | std::views::reverse) {
        if (distanceTo(axisOf(shown.item), point) < (widthOf(shown.item) / 2) + 2) return &shown;
    }
    return nullptr;
}

bool MapView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto* const help = static_cast<QHelpEvent*>(event);
    const Shown* const shown = pick(help->pos());
    QToolTip::showText(help->globalPos(), shown != nullptr ? asMarkup(shown->subject) : QString(), this);
    return true;
}

void MapView::mousePressEvent(QMouseEvent* event) {
    start_ = pointer_ = event->position();
}

void MapView::mouseMoveEvent(QMouseEvent* event) {
    offset_ += event->position() - std::exchange(pointer_, event->position());
    fits_ = false;
    update();
}

void MapView::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || (event->position() - start_).manhattanLength() >= 4) return;
    const Shown* const shown = pick(start_);
    session_.selectInPlace(shown != nullptr ? std::vector{shown->subject} : std::vector<std::string>());
}

void MapView::wheelEvent(QWheelEvent* event) {
    zoomBy(std::pow(1.0015, event->angleDelta().y()), event->position());
}

}  // namespace vtb::gui
