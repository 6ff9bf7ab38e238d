#pragma once

#include "diagram_painter.hpp"

#include <QElapsedTimer>
#include <QWidget>

class QMenu;

namespace vtb::gui {

/// Shows the session's level as a diagram, and edits it.
class DiagramView final : public QWidget {
public:
    explicit DiagramView(Session& session);

    const Diagram& diagram() const { return diagram_; }
    const DiagramState& state() const { return state_; }
    /// Why the port under the pointer cannot take the wire that is being drawn.
    const std::string& refusal() const { return refusal_; }
    QPoint toWidget(QPointF point) const { return (point * zoom_ + offset_).toPoint(); }
    double zoom() const { return zoom_; }

    void fit();
    void zoomBy(double factor, std::optional<QPointF> around = {});
    /// Drops the positions of this level.
    void arrange();
    void selectAll();
    void exportSvg(const std::string& file);

    std::function<void(const std::string& path)> plot;
    /// Adds what applies to the selection.
    std::function<void(QMenu& menu)> extendMenu;

private:
    enum class Gesture : std::uint8_t { None, Pan, Band, Move, Wire };

    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    bool event(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

    void follow(Changes changes);
    bool isOutOfView(const std::string& key) const;
    void rebuild();
    void routeUnlessUnchanged(const Diagram& before);
    void noteActivity();
    void paintGesture(QPainter& painter, const Theme& theme);

    QPointF toDiagram(QPointF point) const { return (point - offset_) / zoom_; }
    std::optional<PinIndex> pinAt(QPointF point) const;
    const Box* boxAt(QPointF point) const;
    const Link* linkAt(QPointF point) const;
    void choose(const std::string& key, bool toggles);
    void beginWire(PinIndex from);
    void endWire();
    void moveSelection(Position by);
    void commitMove();
    void endGesture();

    Session& session_;
    Diagram diagram_;
    DiagramState state_;
    DiagramOptions options_;
    std::string level_;
    std::string focus_;
    std::map<std::string, Position> laidOut_;  // so that an edit moves no other box
    std::map<std::string, std::uint64_t> messages_;
    QElapsedTimer sinceActivity_;
    double zoom_ = 1;
    QPointF offset_;
    bool fits_ = true;

    Gesture gesture_ = Gesture::None;
    QPointF start_;
    QPointF pointer_;
    Position moved_;
    PinIndex wireFrom_;
    std::map<PinIndex, std::string> refusals_;
    std::string refusal_;
};

}  // namespace vtb::gui
