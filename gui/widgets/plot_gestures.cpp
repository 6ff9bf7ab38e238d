#include "plot_view.hpp"

#include <QMouseEvent>

namespace vtb::gui {
namespace {

/// A drag that is shorter than this in one direction does not zoom in that one.
constexpr double shortestBand = 12;

Range scaledAbout(Range range, double centre, double factor) {
    const Range scaled{centre + ((range.low - centre) * factor), centre + ((range.high - centre) * factor)};
    return scaled.size() > 1e-12 * std::max(std::abs(centre), 1e-6) && scaled.size() < 1e100 ? scaled : range;
}

double valueUp(const QRectF& area, Range up, double y) {
    return up.low + ((area.bottom() - y) / area.height() * up.size());
}

}  // namespace

void PlotView::mousePressEvent(QMouseEvent* event) {
    pointer_ = event->position();
    if (event->button() == Qt::LeftButton && event->modifiers() == Qt::NoModifier) bandFrom_ = pointer_;
}

void PlotView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF before = std::exchange(pointer_, event->position()).value_or(event->position());
    if (!bandFrom_ && (event->buttons() & (Qt::LeftButton | Qt::MiddleButton)) != 0 && !lanes_.empty()) {
        const double shift = acrossAt(before.x()) - acrossAt(pointer_->x());
        zoomedAcross_ = across_ = {across_.low + shift, across_.high + shift};
        for (Lane& lane : lanes_) {
            if (!lane.area.contains(before) || (!xy_ && !zoomedUp_.contains(lane.unit))) continue;
            const double rise = valueUp(lane.area, lane.up, before.y()) - valueUp(lane.area, lane.up, pointer_->y());
            zoomedUp_[lane.unit] = lane.up = {lane.up.low + rise, lane.up.high + rise};
        }
    }
    update();
}

void PlotView::mouseReleaseEvent(QMouseEvent* event) {
    const std::optional<QPointF> from = std::exchange(bandFrom_, std::nullopt);
    const QRectF band = QRectF(from.value_or(event->position()), event->position()).normalized();
    for (const Lane& lane : lanes_) {
        if (!from || !lane.area.contains(*from)) continue;
        const Range across{acrossAt(band.left()), acrossAt(band.right())};
        const Range up{valueUp(lane.area, lane.up, band.bottom()), valueUp(lane.area, lane.up, band.top())};
        if (band.width() > shortestBand && across.size() > 0) zoomedAcross_ = across;
        if (band.height() > shortestBand && up.size() > 0) zoomedUp_[lane.unit] = up;
    }
    update();
}

void PlotView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    fit();
}

void PlotView::leaveEvent(QEvent* /*event*/) {
    pointer_.reset();
    update();
}

void PlotView::wheelEvent(QWheelEvent* event) {
    const double factor = std::pow(1.002, -event->angleDelta().y());
    const bool upOnly = event->modifiers() == Qt::ControlModifier;
    if (!upOnly && !lanes_.empty())
        zoomedAcross_ = across_ = scaledAbout(across_, acrossAt(event->position().x()), factor);
    for (Lane& lane : lanes_) {
        if ((xy_ || upOnly) && lane.area.contains(event->position()))
            zoomedUp_[lane.unit] = lane.up =
                scaledAbout(lane.up, valueUp(lane.area, lane.up, event->position().y()), factor);
    }
    update();
}

void PlotView::contextMenuEvent(QContextMenuEvent* event) {
    showMenu(event->globalPos());
}

void PlotView::dragEnterEvent(QDragEnterEvent* event) {
    if (!unpackDrag(Dragged::Members, event->mimeData()).empty()) event->acceptProposedAction();
}

void PlotView::dropEvent(QDropEvent* event) {
    for (const std::string& path : unpackDrag(Dragged::Members, event->mimeData())) dropped(path);
    event->acceptProposedAction();
}

}  // namespace vtb::gui
