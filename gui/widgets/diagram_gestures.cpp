#include "diagram_view.hpp"
#include "views.hpp"

#include <QDrag>
#include <QMenu>
#include <QMouseEvent>
#include <QToolTip>

namespace vtb::gui {
namespace {

/// In pixels.
constexpr double reach = 9;

int onGrid(double value) {
    return qRound(value / gridStep) * gridStep;
}

}  // namespace

std::optional<PinIndex> DiagramView::pinAt(QPointF point) const {
    std::optional<PinIndex> nearest;
    double best = std::min(reach, pinPitch * zoom_ / 2);
    for (std::size_t box = 0; box < diagram_.boxes.size(); ++box) {
        for (std::size_t pin = 0; pin < diagram_.boxes[box].pins.size(); ++pin) {
            const double distance = QLineF(point, toWidget(pointOf(diagram_.pinAt({box, pin})))).length();
            if (distance > best) continue;
            best = distance;
            nearest = {box, pin};
        }
    }
    return nearest;
}

const Box* DiagramView::boxAt(QPointF point) const {
    const auto found = std::find_if(diagram_.boxes.rbegin(), diagram_.boxes.rend(),
                                    [&](const Box& box) { return rectOf(box).contains(toDiagram(point)); });
    return found != diagram_.boxes.rend() ? &*found : nullptr;
}

const Link* DiagramView::linkAt(QPointF point) const {
    for (const Link& link : diagram_.links) {
        for (std::size_t i = 1; i < link.route.size() && !link.key.empty(); ++i) {
            const QRectF stretch(toWidget(pointOf(link.route[i - 1])), toWidget(pointOf(link.route[i])));
            if (stretch.normalized().adjusted(-4, -4, 4, 4).contains(point)) return &link;
        }
    }
    return nullptr;
}

void DiagramView::choose(const std::string& key, bool toggles) {
    std::vector<std::string> keys = session_.selection();
    if (!toggles && state_.selected.contains(key)) return;
    if (!toggles) keys.clear();
    if (std::erase(keys, key) == 0) keys.push_back(key);
    session_.selectInPlace(std::move(keys));
}

void DiagramView::beginWire(PinIndex from) {
    gesture_ = Gesture::Wire;
    wireFrom_ = from;
    for (std::size_t box = 0; box < diagram_.boxes.size(); ++box) {
        for (std::size_t pin = 0; pin < diagram_.boxes[box].pins.size(); ++pin) {
            const PinIndex to{box, pin};
            if (to == from) continue;
            const int ports = (diagram_.boxes[box].style == Box::Style::Port ? 1 : 0) +
                              (diagram_.boxes[from.box].style == Box::Style::Port ? 1 : 0);
            refusals_[to] = ports == 0   ? session_.editor().refusal(diagram_.pin(from).path, diagram_.pin(to).path)
                            : ports == 2 ? "a Port stands for a child's port, not for another Port"
                                         : "";
            if (refusals_[to].empty()) state_.lit.insert(to);
        }
    }
}

void DiagramView::endWire() {
    const std::optional<PinIndex> target = pinAt(pointer_);
    if (!target || *target == wireFrom_) return;
    PinIndex from = wireFrom_;
    PinIndex to = *target;
    if (diagram_.boxes[to.box].style == Box::Style::Port) std::swap(from, to);
    const bool offers = diagram_.boxes[from.box].style == Box::Style::Port;
    const Pin first = diagram_.pin(from);
    const Pin second = diagram_.pin(to);
    const std::string reason = refusals_[*target];
    session_.attempt([&] {
        if (!reason.empty()) throw Error(reason);
        if (!offers) {
            session_.editor().connect(first.path, second.path);
            return;
        }
        std::string targets = Place::of(second.path).from(Place::of(level_).steps);
        const std::optional<std::string> present =
            session_.design().given(session_.design().get(first.path), "of").text;
        if (present && first.right && !second.right && !second.carriesMessages) targets = *present + " " + targets;
        session_.editor().set(first.path, "of", targets);
    });
}

void DiagramView::moveSelection(Position by) {
    for (Box& box : diagram_.boxes) {
        if (state_.selected.contains(box.key) && box.style != Box::Style::Outside)
            box.at = {box.at.x + by.x - moved_.x, box.at.y + by.y - moved_.y};
    }
    moved_ = by;
    for (Link& link : diagram_.links) {
        if (link.route.front() != diagram_.pinAt(link.from) || link.route.back() != diagram_.pinAt(link.to))
            routeDirectly(diagram_, link);
    }
}

void DiagramView::commitMove() {
    if (moved_ == Position()) return;
    fits_ = false;
    session_.attempt([&] {
        session_.editor().edit("Move", [&] {
            for (const Box& box : diagram_.boxes) {
                if (state_.selected.contains(box.key) && box.style != Box::Style::Outside)
                    session_.editor().place(box.key, box.at);
            }
        });
    });
}

void DiagramView::endGesture() {
    gesture_ = Gesture::None;
    state_.lit.clear();
    refusals_.clear();
    refusal_.clear();
    update();
}

void DiagramView::mousePressEvent(QMouseEvent* event) {
    start_ = pointer_ = event->position();
    if (event->button() == Qt::MiddleButton ||
        (event->button() == Qt::LeftButton && event->modifiers() == Qt::AltModifier)) {
        gesture_ = Gesture::Pan;
        return;
    }
    if (event->button() != Qt::LeftButton) return;
    const bool toggles = (event->modifiers() & (Qt::ControlModifier | Qt::ShiftModifier)) != 0;
    if (const std::optional<PinIndex> pin = pinAt(start_)) {
        beginWire(*pin);
    } else if (const Box* box = boxAt(start_)) {
        const std::string key = box->key;
        if (box->hiddenPins != 0 && toDiagram(start_).y() > rectOf(*box).bottom() - pinPitch) {
            options_.withAllPins.insert(key);
            laidOut_.clear();
            rebuild();
        } else if (box->style != Box::Style::Outside) {
            choose(key, toggles);
            gesture_ = Gesture::Move;
        }
    } else if (const Link* link = linkAt(start_)) {
        choose(std::string(link->key), toggles);
    } else {
        if (!toggles) session_.selectInPlace({});
        gesture_ = Gesture::Band;
    }
    update();
}

void DiagramView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF before = std::exchange(pointer_, event->position());
    if (gesture_ == Gesture::Pan) {
        offset_ += pointer_ - before;
        fits_ = false;
    } else if (gesture_ == Gesture::Move && (moved_ != Position() || (pointer_ - start_).manhattanLength() > 4)) {
        moveSelection({onGrid((pointer_ - start_).x() / zoom_), onGrid((pointer_ - start_).y() / zoom_)});
    } else if (gesture_ == Gesture::Wire && rect().adjusted(-20, -20, 20, 20).contains(pointer_.toPoint())) {
        const std::optional<PinIndex> target = pinAt(pointer_);
        refusal_ = target ? refusals_[*target] : "";
    } else if (gesture_ == Gesture::Wire) {  // it is on its way to a plot
        auto* const drag = new QDrag(this);
        drag->setMimeData(packDrag(Dragged::Members, {diagram_.pin(wireFrom_).path}));
        endGesture();
        drag->exec(Qt::CopyAction);
    }
    update();
}

void DiagramView::mouseReleaseEvent(QMouseEvent* event) {
    pointer_ = event->position();
    if (gesture_ == Gesture::Wire) endWire();
    if (gesture_ == Gesture::Move) commitMove();
    if (gesture_ == Gesture::Band) {
        const QRectF band = QRectF(toDiagram(start_), toDiagram(pointer_)).normalized();
        std::vector<std::string> keys = session_.selection();
        for (const Box& box : diagram_.boxes) {
            if (band.intersects(rectOf(box)) && box.style != Box::Style::Outside && !state_.selected.contains(box.key))
                keys.push_back(box.key);
        }
        session_.selectInPlace(std::move(keys));
    }
    endGesture();
}

void DiagramView::mouseDoubleClickEvent(QMouseEvent* event) {
    const Box* const box = boxAt(event->position());
    if (pinAt(event->position())) {
        mousePressEvent(event);
    } else if (box != nullptr && box->style == Box::Style::Outside) {
        session_.select({box->key});
    } else if (box != nullptr && box->style == Box::Style::Block && (box->opens || box->className == "Node")) {
        session_.enter(std::string(box->key));
    }
}

void DiagramView::wheelEvent(QWheelEvent* event) {
    offset_.rx() += event->angleDelta().x() / 2.0;
    zoomBy(std::pow(1.0015, event->angleDelta().y()), event->position());
}

void DiagramView::keyPressEvent(QKeyEvent* event) {
    const std::map<int, Position> nudges{{Qt::Key_Left, {-gridStep, 0}},
                                         {Qt::Key_Right, {gridStep, 0}},
                                         {Qt::Key_Up, {0, -gridStep}},
                                         {Qt::Key_Down, {0, gridStep}}};
    if (event->key() == Qt::Key_Escape && gesture_ != Gesture::None) {
        rebuild();
    } else if (event->key() == Qt::Key_Escape && !level_.empty()) {
        session_.select({level_});
    } else if (event->key() == Qt::Key_Space) {
        fit();
    } else if (nudges.contains(event->key()) && gesture_ == Gesture::None) {
        moveSelection(nudges.at(event->key()));
        commitMove();
    } else {
        QWidget::keyPressEvent(event);
    }
}

bool DiagramView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto* const help = static_cast<QHelpEvent*>(event);
    std::string text;
    if (const std::optional<PinIndex> pin = pinAt(help->pos())) {
        text = diagram_.pin(*pin).path + "\n" + diagram_.pin(*pin).help;
    } else if (const Box* box = boxAt(help->pos())) {
        const Node* const node = session_.design().find(box->key);
        text = box->key + (node != nullptr ? "\n" + node->classInfo().help() : "");
    } else if (const Link* link = linkAt(help->pos())) {
        text = diagram_.pin(link->from).path + " → " + diagram_.pin(link->to).path;
    }
    QToolTip::showText(help->globalPos(), text.empty() ? QString() : asMarkup(text), this);
    return true;
}

void DiagramView::contextMenuEvent(QContextMenuEvent* event) {
    auto* const menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    std::optional<PinIndex> pin = pinAt(event->pos());
    const Box* const box = pin ? &diagram_.boxes[pin->box] : boxAt(event->pos());
    const Link* const link = box == nullptr ? linkAt(event->pos()) : nullptr;
    if (link != nullptr) pin = link->to;
    // The menu's commands must not hit what was selected before.
    if (box != nullptr || link != nullptr) choose(std::string(box != nullptr ? box->key : link->key), false);
    if (pin) addMemberActions(*menu, session_, diagram_.pin(*pin).path, plot);
    menu->addSeparator();
    extendMenu(*menu);
    menu->popup(event->globalPos());
}

void DiagramView::dragEnterEvent(QDragEnterEvent* event) {
    if (!unpackDrag(Dragged::Class, event->mimeData()).empty()) event->acceptProposedAction();
}

void DiagramView::dropEvent(QDropEvent* event) {
    const QPointF at = toDiagram(event->position());
    fits_ = false;
    addDraggedClass(session_, unpackDrag(Dragged::Class, event->mimeData()), level_,
                    {{std::string(positionAttribute), Position{onGrid(at.x() - 50), onGrid(at.y() - 20)}.text()}});
    event->acceptProposedAction();
    setFocus();
}

}  // namespace vtb::gui
