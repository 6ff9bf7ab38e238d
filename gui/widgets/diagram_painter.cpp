#include "diagram_painter.hpp"

#include <QApplication>
#include <QPainter>
#include <QPainterPath>

namespace vtb::gui {
namespace {

constexpr double pinRadius = 3.5;
/// Below this zoom, text could not be read.
constexpr double legibleZoom = 0.3;

/// With as many digits as there is room for beside a port.
QString shortened(const QString& value, const QFontMetrics& metrics) {
    constexpr int room = 74;
    QString text = value;
    for (int digits = 4; digits >= 2 && metrics.horizontalAdvance(text) > room; --digits) {
        QStringList words = value.split(' ');
        for (QString& word : words)
            word = word.contains('.') && word.toDouble() != 0 ? QString::number(word.toDouble(), 'g', digits) : word;
        text = words.join(' ');
    }
    return metrics.elidedText(text, Qt::ElideRight, room);
}

class DiagramPainter {
public:
    DiagramPainter(QPainter& painter, const Diagram& diagram, const DiagramState& state, const Theme& theme)
        : painter_(painter),
          diagram_(diagram),
          state_(state),
          theme_(theme),
          legible_(painter.transform().m11() >= legibleZoom) {}

    void paintLink(const Link& link) {
        const Pin& pin = diagram_.pin(link.from);
        const QColor colour = link.isBroken ? theme_.bad : theme_.wire(pin.kind, pin.carriesMessages);
        QPolygonF line;
        for (const Position corner : link.route) line << pointOf(corner);
        painter_.setBrush(Qt::NoBrush);
        const bool selected = state_.selected.contains(link.key) && !link.key.empty();
        if (selected || state_.busy.contains(link.key)) {
            QColor glow = selected ? theme_.accent : colour;
            glow.setAlpha(selected ? 110 : 60);
            painter_.setPen(QPen(glow, 7, Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin));
            painter_.drawPolyline(line);
        }
        const Qt::PenStyle style = link.isBroken || pin.kind == "reference" ? Qt::DashLine : Qt::SolidLine;
        painter_.setPen(QPen(colour, pin.carriesMessages ? 2.2 : 1.3, style, Qt::FlatCap, Qt::MiterJoin));
        painter_.drawPolyline(line);
        if (pin.carriesMessages) return;
        const double back = diagram_.pin(link.to).right ? 1 : -1;
        const QPointF tip = line.back() + QPointF(back * pinRadius, 0);
        painter_.setPen(Qt::NoPen);
        painter_.setBrush(colour);
        painter_.drawPolygon(QPolygonF({tip, tip + QPointF(back * 7, -3.5), tip + QPointF(back * 7, 3.5)}));
    }

    /// A dot where a wire leaves another that has the same port, to tell that from a crossing.
    void paintJunctions() {
        std::map<PinIndex, std::map<std::pair<int, int>, std::set<int>>> ways;
        for (const Link& link : diagram_.links) {
            const PinIndex shared = diagram_.pin(link.to).wires > diagram_.pin(link.from).wires ? link.to : link.from;
            for (std::size_t i = 1; diagram_.pin(shared).wires > 1 && i < link.route.size(); ++i) {
                const auto [left, right] = std::minmax(link.route[i - 1].x, link.route[i].x);
                const auto [top, bottom] = std::minmax(link.route[i - 1].y, link.route[i].y);
                for (int x = left; x < right; x += gridStep) {
                    ways[shared][{x, top}].insert(0);
                    ways[shared][{x + gridStep, top}].insert(2);
                }
                for (int y = top; y < bottom; y += gridStep) {
                    ways[shared][{left, y}].insert(1);
                    ways[shared][{left, y + gridStep}].insert(3);
                }
            }
        }
        painter_.setPen(Qt::NoPen);
        for (const auto& [pin, points] : ways) {
            painter_.setBrush(theme_.wire(diagram_.pin(pin).kind, diagram_.pin(pin).carriesMessages));
            for (const auto& [at, headings] : points) {
                if (headings.size() > 2) painter_.drawEllipse(QPointF(at.first, at.second), 3, 3);
            }
        }
    }

    void paintBox(std::size_t index, Plugins& plugins) {
        const Box& box = diagram_.boxes[index];
        const QRectF rect = rectOf(box);
        const bool selected = state_.selected.contains(box.key) && box.style != Box::Style::Outside;
        const QPen outline(selected       ? theme_.accent
                           : box.isFaulty ? theme_.bad
                                          : theme_.outline,
                           selected || box.isFaulty ? 2 : 1,
                           box.style == Box::Style::Outside ? Qt::DashLine : Qt::SolidLine);
        painter_.setPen(outline);
        painter_.setBrush(theme_.box);
        if (box.style == Box::Style::Block) {
            if (box.opens) painter_.drawRoundedRect(rect.translated(4, 4), 5, 5);
            painter_.setPen(Qt::NoPen);
            painter_.drawRoundedRect(rect, 5, 5);
            painter_.setBrush(theme_.header);
            painter_.drawRoundedRect(QRectF(rect.topLeft(), QSizeF(box.width, headerHeight)), 5, 5);
            painter_.setPen(outline);
            painter_.setBrush(Qt::NoBrush);
            painter_.drawRoundedRect(rect, 5, 5);
            paintHeader(box, plugins);
        } else {
            painter_.drawRoundedRect(rect, 10, 10);
            write(rect.adjusted(8, 0, -8, 0), Qt::AlignHCenter, box.title,
                  box.style == Box::Style::Port ? theme_.text : theme_.faint);
        }
        for (std::size_t pin = 0; pin < box.pins.size(); ++pin) paintPin({index, pin});
        if (box.hiddenPins != 0) {
            write(QRectF(rect.left(), rect.bottom() - pinPitch, rect.width(), pinPitch), Qt::AlignHCenter,
                  "+ " + std::to_string(box.hiddenPins) + " ports", theme_.accent);
        }
    }

    void paintValues() {
        std::set<PinIndex> labelled;
        QFont small = diagramFont(false);
        small.setPixelSize(10);
        painter_.setFont(small);
        painter_.setPen(theme_.accent);
        for (const Link& link : diagram_.links) {
            const Pin& pin = diagram_.pin(link.from);
            const auto value = state_.run->values.find(pin.path);
            const auto count = state_.run->messages.find(link.key);
            QString text;
            if (value != state_.run->values.end()) text = qt(value->second);
            if (count != state_.run->messages.end() && count->second != 0)
                text = QString::number(count->second) + " msg";
            if (!legible_ || text.isEmpty() || !labelled.insert(link.from).second) continue;
            text = shortened(text, painter_.fontMetrics());
            const double x = pin.right ? 8 : -8 - painter_.fontMetrics().horizontalAdvance(text);
            const QPointF at = pointOf(diagram_.pinAt(link.from)) + QPointF(x, -5);
            painter_.fillRect(
                QRectF(at + QPointF(-1, -9), QSizeF(painter_.fontMetrics().horizontalAdvance(text) + 2, 11)),
                theme_.canvas);
            painter_.drawText(at, text);
        }
    }

private:
    void write(const QRectF& place, Qt::Alignment alignment, const std::string& text, const QColor& colour,
               bool isTitle = false) {
        if (!legible_) return;
        painter_.setFont(isTitle ? title_ : plain_);
        painter_.setPen(colour);
        painter_.drawText(place, static_cast<int>(alignment | Qt::AlignVCenter) | Qt::TextSingleLine | Qt::TextDontClip,
                          painter_.fontMetrics().elidedText(qt(text), Qt::ElideMiddle, qCeil(place.width()) + 2));
    }

    void paintHeader(const Box& box, Plugins& plugins) {
        const QPointF corner = pointOf(box.at);
        QColor colour = box.isFaulty ? theme_.bad : theme_.accent;
        for (const Verdict& verdict : state_.run != nullptr ? state_.run->verdicts : noVerdicts_) {
            if (verdict.name == box.key && verdict.passed) colour = *verdict.passed ? theme_.good : theme_.bad;
        }
        if (legible_)
            drawPath(painter_, iconPathOf(plugins, box.className), QRectF(corner + QPointF(8, 9), QSizeF(22, 22)),
                     colour);
        write(QRectF(corner + QPointF(37, 4), QSizeF(box.width - 42, 17)), Qt::AlignLeft, box.title, theme_.text, true);
        write(QRectF(corner + QPointF(37, 20), QSizeF(box.width - 42, 16)), Qt::AlignLeft, box.caption, theme_.faint);
        if (!box.isOverridden) return;
        painter_.setPen(Qt::NoPen);
        painter_.setBrush(theme_.warning);
        painter_.drawEllipse(corner + QPointF(box.width - 7, 7), 3, 3);
    }

    void paintPin(PinIndex index) {
        const Pin& pin = diagram_.pin(index);
        const QPointF at = pointOf(diagram_.pinAt(index));
        if (state_.lit.contains(index)) {
            QColor glow = theme_.good;
            glow.setAlpha(130);
            painter_.setPen(Qt::NoPen);
            painter_.setBrush(glow);
            painter_.drawEllipse(at, 9, 9);
        }
        if (state_.run != nullptr && state_.run->falsified.contains(pin.path)) {
            painter_.setPen(QPen(theme_.bad, 2));
            painter_.setBrush(Qt::NoBrush);
            painter_.drawEllipse(at, 7, 7);
        }
        const QColor colour = theme_.wire(pin.kind, pin.carriesMessages);
        painter_.setPen(QPen(colour, 1.2));
        painter_.setBrush(pin.wires != 0 ? colour : theme_.box);
        const QRectF mark(at - QPointF(pinRadius, pinRadius), QSizeF(2 * pinRadius, 2 * pinRadius));
        pin.carriesMessages ? painter_.drawRect(mark) : painter_.drawEllipse(mark);
        const Box& box = diagram_.boxes[index.box];
        write(QRectF(box.at.x + 8, at.y() - (pinPitch / 2.0), box.width - 16, pinPitch),
              pin.right ? Qt::AlignRight : Qt::AlignLeft, pin.label, pin.wires != 0 ? theme_.text : theme_.faint);
    }

    QPainter& painter_;
    const Diagram& diagram_;
    const DiagramState& state_;
    const Theme& theme_;
    bool legible_;
    QFont title_ = diagramFont(true);
    QFont plain_ = diagramFont(false);
    std::vector<Verdict> noVerdicts_;
};

}  // namespace

QFont diagramFont(bool isTitle) {
    QFont font = QApplication::font();
    font.setPixelSize(isTitle ? 12 : 11);
    font.setBold(isTitle);
    font.setHintingPreference(QFont::PreferNoHinting);  // so that text keeps its width at every zoom
    return font;
}

QRectF boundsOf(const Diagram& diagram) {
    QRectF bounds;
    for (const Box& box : diagram.boxes) bounds |= rectOf(box);
    for (const Link& link : diagram.links) {
        for (const Position corner : link.route) bounds |= QRectF(pointOf(corner), QSizeF(1, 1));
    }
    return bounds.adjusted(-20, -20, 20, 20);
}

void paintDiagram(QPainter& painter, const Diagram& diagram, const DiagramState& state, const Theme& theme,
                  Plugins& plugins, const QRectF& visible) {
    painter.setRenderHint(QPainter::Antialiasing);
    DiagramPainter drawing(painter, diagram, state, theme);
    for (const Link& link : diagram.links) drawing.paintLink(link);
    drawing.paintJunctions();
    for (std::size_t i = 0; i < diagram.boxes.size(); ++i) {
        if (visible.intersects(rectOf(diagram.boxes[i]).adjusted(-10, -10, 10, 10))) drawing.paintBox(i, plugins);
    }
    if (state.run != nullptr) drawing.paintValues();
}

}  // namespace vtb::gui
