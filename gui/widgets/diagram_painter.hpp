#pragma once

#include "style.hpp"

#include <diagram/diagram.hpp>

#include <QFont>
#include <QRectF>

namespace vtb::gui {

/// What is drawn on a diagram besides its boxes and wires.
struct DiagramState {
    std::set<std::string> selected;
    std::set<std::string> busy;  ///< Connectors that messages have just crossed.
    std::set<PinIndex> lit;      ///< Where the wire that is being drawn can end.
    const RunPresent* run = nullptr;
};

QFont diagramFont(bool isTitle);
inline QPointF pointOf(Position at) {
    return {static_cast<double>(at.x), static_cast<double>(at.y)};
}
inline QRectF rectOf(const Box& box) {
    return {pointOf(box.at), QSizeF(box.width, box.height)};
}
/// With a margin.
QRectF boundsOf(const Diagram& diagram);
/// In the diagram's own coordinates, on a screen or into a file. It leaves out what lies outside `visible`.
void paintDiagram(QPainter& painter, const Diagram& diagram, const DiagramState& state, const Theme& theme,
                  Plugins& plugins, const QRectF& visible);

}  // namespace vtb::gui
