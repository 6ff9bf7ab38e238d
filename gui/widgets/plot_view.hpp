#pragma once

#include "style.hpp"

#include <QWidget>

namespace vtb::gui {

/// Signals over time, in one lane for each unit; or the others over the first. Earlier courses are drawn faintly.
class PlotView final : public QWidget {
public:
    PlotView(const RunRecord& record, bool xy);

    const std::vector<Signal>& curves() const { return curves_; }
    void add(const Signal& signal);
    void remove(const std::string& path);
    /// Gives each curve the path that `change` returns for its own.
    void redirect(const std::function<std::string(const std::string&)>& change);
    void fit();
    /// What the horizontal axis showed when it was last drawn, and the legend then.
    Range across() const { return across_; }
    const QStringList& legend() const { return legend_; }
    /// By extension: a picture as .png or .svg, or else the numbers in any result format.
    void exportTo(Plugins& plugins, const std::string& file);

    std::function<void(const std::string& path)> dropped;
    std::function<void()> curvesChanged;
    std::function<void(QPoint global)> showMenu;

private:
    struct Lane {
        std::string unit;
        std::vector<std::size_t> curves;
        QRectF area;
        Range up;
    };

    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

    void paint(QPainter& painter, const Theme& theme);
    void arrangeLanes();
    void paintAxes(QPainter& painter, const Theme& theme, const Lane& lane, bool isLowest) const;
    void paintOverTime(QPainter& painter, const Theme& theme, Lane& lane);
    void paintXy(QPainter& painter, const Theme& theme, Lane& lane);
    void paintLegend(QPainter& painter, const Theme& theme, const Lane& lane);
    void settleRange(Lane& lane, Range found) const;
    const Trace& traceOf(const std::map<std::string, Trace>& traces, std::size_t curve) const;
    double acrossAt(double x) const;
    double xOf(double value) const;
    void exportNumbers(Plugins& plugins, const std::string& file) const;

    const RunRecord& record_;
    bool xy_;
    std::vector<Signal> curves_;
    std::vector<Lane> lanes_;
    Range across_;
    std::optional<Range> zoomedAcross_;
    std::map<std::string, Range> zoomedUp_;  // by unit
    QStringList legend_;
    std::optional<QPointF> pointer_;
    std::optional<QPointF> bandFrom_;
};

}  // namespace vtb::gui
