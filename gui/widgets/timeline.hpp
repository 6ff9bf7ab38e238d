#pragma once

#include "style.hpp"

#include <QWidget>

namespace vtb::gui {

/// The run's steps, events and checks over time. Dragging it rewinds.
class Timeline final : public QWidget {
public:
    explicit Timeline(Session& session);

    double xOf(double seconds) const;

private:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

    Range whole() const;
    Range span() const { return zoomed_.value_or(whole()); }
    double secondsAt(double x) const;
    QRectF row(int index) const;
    void paintSteps(QPainter& painter, const Theme& theme) const;
    void paintEvents(QPainter& painter, const Theme& theme) const;
    void paintMarks(QPainter& painter, const Theme& theme) const;
    void dragTo(double x);

    Session& session_;
    std::optional<Range> zoomed_;
    std::optional<Time> dragged_;
};

}  // namespace vtb::gui
