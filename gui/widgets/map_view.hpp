#pragma once

#include "style.hpp"

#include <QWidget>

namespace vtb::gui {

/// In the lower left corner of `area`.
void paintScales(QPainter& painter, const std::vector<scene::Scale>& scales, const QRect& area, const Theme& theme);

/// What nodes draw by themselves, such as a water network, from above. It needs no OpenGL.
class MapView final : public QWidget {
public:
    explicit MapView(Session& session);

    const Scenery& scenery();
    QPointF toWidget(Vector3 point) const { return offset_ + (zoom_ * QPointF(point.x, -point.y)); }
    void fit();
    void zoomBy(double factor, std::optional<QPointF> around = {});

private:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

    void frame();
    /// The ends of its own z axis; the same point twice for what stands upright.
    QLineF axisOf(const scene::Item& item) const;
    double widthOf(const scene::Item& item) const;
    void paintItem(QPainter& painter, const scene::Item& item, const QColor& colour, double margin) const;
    const Shown* pick(QPointF point);

    Session& session_;
    Scenery scenery_;
    bool outdated_ = true;
    bool fits_ = true;
    double zoom_ = 1;
    double fittingZoom_ = 1;
    QPointF offset_;
    QPointF start_;
    QPointF pointer_;
};

}  // namespace vtb::gui
