#pragma once

#include <running/session.hpp>

#include <QColor>
#include <QIcon>
#include <QString>

class QMimeData;
class QPainter;

/// What all views share: colours, icons, text and dragging.
namespace vtb::gui {

inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), std::ssize(text));
}
/// For a tool tip, which would otherwise take a user's text for markup.
QString asMarkup(std::string_view text);
/// For a menu or a button, where an ampersand marks a key.
QString asLabel(std::string_view text);
QString secondsText(double seconds);

struct Theme {
    bool dark = false;
    QColor canvas;
    QColor box;
    QColor header;
    QColor outline;
    QColor grid;
    QColor text;
    QColor faint;
    QColor accent;
    QColor good;
    QColor warning;
    QColor bad;

    static Theme of(bool dark);
    /// The one that the application has now.
    static Theme current();
    void install() const;

    QColor series(std::size_t index) const;
    QColor wire(const std::string& kind, bool carriesMessages) const;
};

/// SVG path data, as in ClassIcon. Without a colour it follows the palette.
QIcon pathIcon(std::string_view path, QColor colour = {});
void drawPath(QPainter& painter, std::string_view path, const QRectF& place, const QColor& colour);
std::string iconPathOf(Plugins& plugins, const std::string& className);

/// What can be dragged between views, each as a list of texts.
enum class Dragged : std::uint8_t {
    Class,    ///< Its name; for an Include, also the file, and for a catalog part its type.
    Nodes,    ///< Their keys.
    Members,  ///< Their paths.
};

QMimeData* packDrag(Dragged what, const std::vector<std::string>& texts);
/// Empty if it is something else.
std::vector<std::string> unpackDrag(Dragged what, const QMimeData* data);
/// Adds a dragged class to the model, and selects it.
void addDraggedClass(Session& session, const std::vector<std::string>& dragged, const std::string& parent,
                     std::vector<Attribute> attributes = {}, const std::string& inside = {});

}  // namespace vtb::gui
