// What the diagram shows. diagram_gestures.cpp has what the mouse and the keys do to it.
#include "diagram_view.hpp"

#include <vtb/atomic_file.hpp>

#include <QBuffer>
#include <QPaintEvent>
#include <QPainter>
#include <QSvgGenerator>

namespace vtb::gui {
namespace {

constexpr int activityMilliseconds = 250;
constexpr double largestFit = 1.25;

std::string identityOf(const Box& box) {
    return box.style == Box::Style::Outside ? "\n" + box.title : box.key;
}

}  // namespace

DiagramView::DiagramView(Session& session) : session_(session) {
    setObjectName("diagram");
    setAcceptDrops(true);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(240, 140);
    options_.widthOf = [title = QFontMetricsF(diagramFont(true)), plain = QFontMetricsF(diagramFont(false))](
                           const std::string& text, bool isTitle) {
        return qCeil((isTitle ? title : plain).horizontalAdvance(qt(text)));
    };
    sinceActivity_.start();
    session.listen([this](Changes changes) { follow(changes); });
}

void DiagramView::follow(Changes changes) {
    const std::vector<std::string>& selection = session_.selection();
    state_.selected = {selection.begin(), selection.end()};
    bool elsewhere = changes.file || level_ != session_.level();
    const Node* const chosen =
        changes.selection && !selection.empty() ? session_.design().find(selection.back()) : nullptr;
    const auto shown = std::find_if(diagram_.boxes.begin(), diagram_.boxes.end(), [&](const Box& box) {
        return chosen != nullptr && box.key == selection.back() && box.style != Box::Style::Outside;
    });
    if (chosen != nullptr && !isConnector(*chosen) && shown == diagram_.boxes.end() &&
        (elsewhere || diagram_.isExcerpt)) {
        focus_ = selection.back();
        elsewhere = true;
    } else if (shown != diagram_.boxes.end() && !changes.model && !rect().contains(toWidget(rectOf(*shown).center())) &&
               !underMouse()) {
        offset_ += rect().center() - toWidget(rectOf(*shown).center());
    }
    if (elsewhere) {
        level_ = session_.level();
        laidOut_.clear();
    }
    if (changes.file) options_.withAllPins.clear();
    const bool isNew = chosen != nullptr && shown == diagram_.boxes.end();
    if (elsewhere || changes.model) rebuild();
    if (elsewhere || (isNew && isOutOfView(selection.back()))) fit();
    if (changes.run) noteActivity();
    update();
}

bool DiagramView::isOutOfView(const std::string& key) const {
    const auto box = std::ranges::find(diagram_.boxes, key, &Box::key);
    return box != diagram_.boxes.end() && !rect().contains(toWidget(rectOf(*box).center()));
}

void DiagramView::rebuild() {
    endGesture();
    Node& level = session_.design().get(level_);
    options_.focus = session_.design().find(focus_);
    if (options_.focus != nullptr && options_.focus->parent() != &level) options_.focus = nullptr;
    const Diagram before = std::exchange(diagram_, makeDiagram(session_.design(), level, options_));
    std::vector<Box*> automatic;
    for (Box& box : diagram_.boxes) {
        if (box.isPlaced) continue;
        automatic.push_back(&box);
        const auto known = laidOut_.find(identityOf(box));
        box.isPlaced = known != laidOut_.end();
        if (box.isPlaced) box.at = known->second;
    }
    layOut(diagram_);
    for (const Box* box : automatic) laidOut_[identityOf(*box)] = box->at;
    routeUnlessUnchanged(before);
    std::vector<std::string> sources;
    for (const Link& link : diagram_.links) {
        const Pin& pin = diagram_.pin(link.from);
        if (pin.isPort && !pin.carriesMessages) sources.push_back(pin.path);
    }
    session_.watch(this, std::move(sources));
}

void DiagramView::routeUnlessUnchanged(const Diagram& before) {
    const auto sameBox = [](const Box& a, const Box& b) { return rectOf(a) == rectOf(b); };
    const auto sameLink = [&](const Link& old, const Link& link) {
        return old.route.front() == diagram_.pinAt(link.from) && old.route.back() == diagram_.pinAt(link.to);
    };
    if (moved_ == Position() && std::ranges::equal(before.boxes, diagram_.boxes, sameBox) &&
        std::ranges::equal(before.links, diagram_.links, sameLink)) {
        for (std::size_t i = 0; i < before.links.size(); ++i) diagram_.links[i].route = before.links[i].route;
    } else {
        route(diagram_);
    }
    moved_ = {};
}

void DiagramView::noteActivity() {
    const RunPresent& present = session_.record().present;
    state_.run = present.state != RunState::None ? &present : nullptr;
    if (session_.isRunning() && sinceActivity_.elapsed() < activityMilliseconds) return;
    sinceActivity_.restart();
    state_.busy.clear();
    for (const auto& [connector, count] : present.messages) {
        if (count != messages_[connector]) state_.busy.insert(connector);
    }
    messages_ = present.messages;
}

void DiagramView::fit() {
    const QRectF bounds = boundsOf(diagram_);
    const double banner = diagram_.isExcerpt ? 24 : 0;
    zoom_ = diagram_.boxes.empty()
                ? 1
                : std::min({width() / bounds.width(), (height() - banner) / bounds.height(), largestFit});
    offset_ = diagram_.boxes.empty()
                  ? QPointF()
                  : QRectF(0, banner, width(), height() - banner).center() - (bounds.center() * zoom_);
    fits_ = true;
    update();
}

void DiagramView::zoomBy(double factor, std::optional<QPointF> around) {
    const QPointF fixed = around.value_or(QRectF(rect()).center());
    const QPointF under = toDiagram(fixed);
    zoom_ = std::clamp(zoom_ * factor, std::min(zoom_, 0.05), 5.0);
    offset_ = fixed - (under * zoom_);
    fits_ = false;
    update();
}

void DiagramView::arrange() {
    laidOut_.clear();
    session_.attempt([&] {
        session_.editor().edit("Arrange", [&] {
            for (const Box& box : diagram_.boxes) {
                if (box.style != Box::Style::Outside &&
                    session_.design().ownElement(session_.design().get(box.key)) != nullptr)
                    session_.editor().place(box.key, std::nullopt);
            }
        });
    });
    fit();
}

void DiagramView::selectAll() {
    std::vector<std::string> keys;
    for (const Box& box : diagram_.boxes) {
        if (box.style != Box::Style::Outside) keys.push_back(box.key);
    }
    session_.selectInPlace(std::move(keys));
}

void DiagramView::exportSvg(const std::string& file) {
    const QRectF bounds = boundsOf(diagram_);
    QBuffer buffer;
    QSvgGenerator svg;
    svg.setOutputDevice(&buffer);
    svg.setSize(bounds.size().toSize());
    svg.setViewBox(bounds);
    svg.setTitle(qt(session_.design().get(level_).name()).toHtmlEscaped());
    svg.setDescription("A connection diagram");
    QPainter painter(&svg);
    painter.fillRect(bounds, Qt::white);
    paintDiagram(painter, diagram_, {.run = state_.run}, Theme::of(false), session_.runtime(), bounds);
    painter.end();
    writeFileAtomically(file, buffer.data().toStdString());
}

void DiagramView::resizeEvent(QResizeEvent* /*event*/) {
    if (fits_) fit();
}

void DiagramView::paintEvent(QPaintEvent* /*event*/) {
    const Theme theme = Theme::current();
    QPainter painter(this);
    painter.fillRect(rect(), theme.canvas);
    painter.translate(offset_);
    painter.scale(zoom_, zoom_);
    paintDiagram(painter, diagram_, state_, theme, session_.runtime(),
                 QRectF(toDiagram({}), toDiagram(rect().bottomRight())));
    painter.resetTransform();
    painter.setFont(font());
    painter.setPen(theme.faint);
    if (diagram_.boxes.empty()) painter.drawText(rect(), Qt::AlignCenter, "Drag a class here from the library");
    if (diagram_.isExcerpt) {
        painter.fillRect(0, 0, width(), 24, theme.header);
        painter.drawText(QRect(8, 0, width(), 24), Qt::AlignVCenter,
                         "Too many nodes to show at once. Select one in the model tree to see its surroundings.");
    }
    paintGesture(painter, theme);
}

void DiagramView::paintGesture(QPainter& painter, const Theme& theme) {
    painter.setPen(QPen(refusal_.empty() ? theme.accent : theme.bad, 1.5, Qt::DashLine));
    painter.setBrush(Qt::NoBrush);
    if (gesture_ == Gesture::Band) painter.drawRect(QRectF(start_, pointer_).normalized());
    if (gesture_ != Gesture::Wire) return;
    const QPointF from = toWidget(pointOf(diagram_.pinAt(wireFrom_)));
    const double middle = (from.x() + pointer_.x()) / 2;
    painter.drawPolyline(QPolygonF({from, {middle, from.y()}, {middle, pointer_.y()}, pointer_}));
    if (refusal_.empty()) return;
    QRect note =
        painter.fontMetrics().boundingRect(QRect(0, 0, std::min(340, width() - 20), 0), Qt::TextWordWrap, qt(refusal_));
    note.moveTo(std::max(8, std::min(pointer_.toPoint().x() + 14, width() - note.width() - 10)),
                pointer_.toPoint().y() + 22);
    if (note.bottom() > height() - 8) note.moveBottom(pointer_.toPoint().y() - 22);
    painter.setPen(theme.bad);
    painter.setBrush(theme.box);
    painter.drawRoundedRect(note.adjusted(-6, -4, 6, 4), 4, 4);
    painter.drawText(note, Qt::TextWordWrap, qt(refusal_));
}

}  // namespace vtb::gui
