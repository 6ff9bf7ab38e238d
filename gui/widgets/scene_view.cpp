#include "scene_view.hpp"

#include "map_view.hpp"

#include <vtb/render/glm.hpp>

#include <QActionGroup>
#include <QMouseEvent>
#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QOpenGLFramebufferObject>
#include <QPainter>
#include <QToolBar>
#include <numbers>

namespace vtb::gui {
namespace {

constexpr double radiansPerPixel = 0.01;
constexpr double turnStep = std::numbers::pi / 36;

std::string numbersText(std::initializer_list<double> numbers) {
    QStringList texts;
    for (const double number : numbers) texts << QString::number(std::abs(number) < 1e-12 ? 0 : number, 'g', 9);
    return texts.join(' ').toStdString();
}

/// The point itself if the ray misses the plane.
glm::dvec3 meetPlane(const render::Ray& ray, const glm::dvec3& point, const glm::dvec3& normal) {
    const double way = glm::dot(point - toGlm(ray.origin), normal) / glm::dot(toGlm(ray.direction), normal);
    return way > 0 && std::isfinite(way) ? toGlm(ray.origin) + (toGlm(ray.direction) * way) : point;
}

double gridStepFor(const render::OrbitCamera& camera) {
    return std::pow(10, std::round(std::log10(camera.distance / 10)));
}

glm::dvec3 rounded(const glm::dvec3& v, const render::OrbitCamera& camera) {
    const double grain = gridStepFor(camera) / 10;
    return glm::round(v / grain) * grain;
}

}  // namespace

struct SceneView::Canvas {
    Canvas() = default;
    ~Canvas() {
        if (context.isValid()) context.makeCurrent(&surface);
    }
    Canvas(const Canvas&) = delete;
    Canvas& operator=(const Canvas&) = delete;

    bool makeCurrent() {
        if (!std::exchange(tried, true)) {
            QSurfaceFormat format;
            format.setVersion(3, 3);
            format.setProfile(QSurfaceFormat::CoreProfile);
            context.setFormat(format);
            surface.setFormat(format);
            if (context.create()) surface.create();
        }
        return context.isValid() && context.format().version() >= std::pair(3, 3) && context.makeCurrent(&surface);
    }

    QOffscreenSurface surface;
    QOpenGLContext context;
    std::unique_ptr<QOpenGLFramebufferObject> framebuffer;
    render::Renderer renderer;
    bool tried = false;
    bool smooth = false;
};

SceneView::SceneView(Session& session) : session_(session), canvas_(std::make_unique<Canvas>()) {
    setObjectName("scene");
    setAcceptDrops(true);
    setFocusPolicy(Qt::ClickFocus);
    setMinimumSize(180, 140);
    auto* const tools = new QToolBar(this);
    tools->setIconSize({16, 16});
    move_ = tools->addAction(pathIcon("M12 2V22M2 12H22M9 5L12 2 15 5M9 19L12 22 15 19M5 9L2 12 5 15M19 9L22 12 19 15"),
                             "Move parts (with Shift: up and down)");
    rotate_ = tools->addAction(pathIcon("M20 12A8 8 0 1 1 17 5.8M18 2V7H13"), "Rotate parts (with Shift: tilt)");
    join_ = tools->addAction(pathIcon("M2 6H12V18H22M2 3V9M22 15V21"), "Join catalog parts: drag from one to the next");
    follow_ = tools->addAction(pathIcon("M12 6A6 6 0 1 0 12 18A6 6 0 1 0 12 6M12 2V9M12 15V22M2 12H9M15 12H22"),
                               "Follow the selected part", [this] { update(); });
    tools->addAction(pathIcon("M3 9V3H9M15 3H21V9M21 15V21H15M9 21H3V15"), "Show everything", [this] { fit(); });
    auto* const modes = new QActionGroup(this);
    modes->setExclusionPolicy(QActionGroup::ExclusionPolicy::ExclusiveOptional);
    for (QAction* action : {modes->addAction(move_), modes->addAction(rotate_), modes->addAction(join_), follow_})
        action->setCheckable(true);
    connect(modes, &QActionGroup::triggered, this, [this] { update(); });
    session.listen([this](Changes changes) {
        fits_ = fits_ || changes.file;
        if (changes.file) grip_.reset();
        outdated_ = outdated_ || changes.model || changes.run;
        if (changes.model) session_.watchLooks(session_.design().hasLooks());
        if (shown_.stage != nullptr || session_.design().hasLooks()) update();
    });
}

SceneView::~SceneView() = default;

void SceneView::gather() {
    if (grip_ || !std::exchange(outdated_, false)) return;
    looks_.clear();
    shown_ = {};
    try {
        Scenery scenery = session_.scenery();
        if (scenery.stage) {
            if (!playback_) playback_.emplace();
            playback_->add(*scenery.stage);
            shown_ = playback_->showAt(seconds(scenery.stage->time));
        }
        looks_ = std::move(scenery.looks);
        scales_ = std::move(scenery.scales);
        trouble_.clear();
    } catch (const std::exception& error) {
        trouble_ = qt(error.what());
    }
}

std::vector<scene::Item> SceneView::items() const {
    std::vector<scene::Item> list;
    list.reserve(looks_.size());
    for (const Shown& shown : looks_) list.push_back(shown.item);
    return list;
}

void SceneView::markSockets(std::vector<scene::Item>& list) const {
    for (const auto& [part, socket] : freeSocketsUnder(session_.design().get(session_.level()))) {
        const bool isHeld = grip_ && grip_->node == part->path();
        list.push_back(
            {.form = scene::Form::Sphere,
             .size = 0.018 * camera_.distance * Vector3{1, 1, 1},
             .position = isHeld ? grip_->pivot + grip_->shift + rotate(grip_->turn, socket.position - grip_->pivot)
                                : socket.position,
             .colour = socket.isOutlet ? scene::Colour{1, 0.55, 0} : scene::Colour{0.1, 0.8, 0.3}});
    }
}

bool SceneView::isSelected(const Shown& shown) const {
    return std::ranges::any_of(session_.selection(), [&](const std::string& key) {
        return !key.empty() && (shown.look == key || shown.subject == key || shown.subject.starts_with(key + "/"));
    });
}

void SceneView::fit() {
    fits_ = true;
    update();
}

QImage SceneView::picture(const Theme& theme) {
    if (!canvas_->makeCurrent()) throw Error("The 3D view needs OpenGL 3.3, which this display does not offer.");
    const double aspect = static_cast<double>(width()) / height();
    std::vector<scene::Item>& list = shown_.items = items();
    std::vector<std::size_t> lit;
    for (std::size_t i = 0; i < looks_.size(); ++i) {
        if (isSelected(looks_[i])) lit.push_back(i);
    }
    if (fits_) camera_.frame(canvas_->renderer.bounds(shown_), aspect);
    if (follow_->isChecked() && !lit.empty() && !grip_) camera_.centre = list[lit.front()].position;
    if (move_->isChecked() || join_->isChecked()) markSockets(list);
    const QSize pixels = size() * devicePixelRatioF();
    // Without a graphics card, smooth edges would take their time from the run.
    const bool smooth = !session_.isRunning();
    if (std::exchange(canvas_->smooth, smooth) != smooth || !canvas_->framebuffer ||
        canvas_->framebuffer->size() != pixels) {
        QOpenGLFramebufferObjectFormat format;
        format.setAttachment(QOpenGLFramebufferObject::Depth);
        format.setSamples(smooth ? 4 : 0);
        canvas_->framebuffer = std::make_unique<QOpenGLFramebufferObject>(pixels, format);
    }
    const QColor background = theme.dark ? 0x414A57 : 0xDDE4EC;
    canvas_->renderer.draw({canvas_->framebuffer->handle(),
                            pixels.width(),
                            pixels.height(),
                            camera_.view(),
                            camera_.projection(aspect),
                            {background.redF(), background.greenF(), background.blueF()},
                            gridStepFor(camera_)},
                           shown_, lit);
    for (const std::string& problem : canvas_->renderer.takeProblems()) session_.notify(Severity::Warning, problem);
    return canvas_->framebuffer->toImage();
}

void SceneView::paintEvent(QPaintEvent* /*event*/) {
    const Theme theme = Theme::current();
    gather();
    QImage image;
    try {
        if (shown_.stage != nullptr) image = picture(theme);
    } catch (const Error& error) {
        trouble_ = qt(error.what());
    }
    QPainter painter(this);
    if (!image.isNull()) {
        painter.drawImage(rect(), image);
        paintScales(painter, scales_, rect(), theme);
        painter.setPen(QPen(theme.accent, 2, Qt::DashLine));
        if (isJoining_) painter.drawLine(start_, pointer_);
        return;
    }
    painter.fillRect(rect(), theme.canvas);
    painter.setPen(theme.faint);
    painter.drawText(rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap,
                     trouble_.isEmpty()
                         ? "This model has no looks. Drag a scene.Look, or a part, here from the library."
                         : trouble_);
}

render::Ray SceneView::rayAt(QPointF point) const {
    return camera_.rayThrough((2 * point.x() / width()) - 1, 1 - (2 * point.y() / height()),
                              static_cast<double>(width()) / height());
}

const Shown* SceneView::pick(QPointF point) {
    const std::optional<std::size_t> index = canvas_->renderer.pick(rayAt(point), items());
    return index ? &looks_[*index] : nullptr;
}

void SceneView::grip(const Shown& shown) {
    Node* const look = session_.design().find(shown.look);
    if (look == nullptr || !look->classInfo().inherits("scene.Look")) return;
    Node* const part = partAround(*look);
    if (part != nullptr && part->classInfo().name() != partClass) return;
    const scene::Handle handle = scene::handleOf(part != nullptr ? *part : *look);
    grip_ = {session_.model().find(handle.node)->path(), handle,
             part != nullptr ? part->get("position").as<Vector3>() : shown.item.position, looks_};
    fits_ = false;
    session_.select({grip_->node});
}

void SceneView::dragPart(QPointF to, bool otherWay) {
    const glm::dvec3 pivot = toGlm(grip_->pivot);
    const glm::dvec3 towards(std::cos(camera_.azimuth), std::sin(camera_.azimuth), 0);
    const glm::dvec3 up(0, 0, 1);
    if (move_->isChecked()) {
        const glm::dvec3 normal = otherWay ? towards : up;
        const glm::dvec3 way = meetPlane(rayAt(to), pivot, normal) - meetPlane(rayAt(start_), pivot, normal);
        grip_->shift = fromGlm(rounded(otherWay ? up * way.z : way, camera_));
        snapPart();
    } else {
        const double pixels = otherWay ? to.y() - start_.y() : to.x() - start_.x();
        const glm::dvec3 axis = otherWay ? glm::cross(up, glm::normalize(glm::round(towards * 0.70711))) : up;
        grip_->turn = fromGlm(glm::angleAxis(std::round(pixels * radiansPerPixel / turnStep) * turnStep, axis));
    }
    looks_ = grip_->before;
    for (Shown& shown : looks_) {
        if (!isSelected(shown) && !shown.look.starts_with(grip_->node + "/")) continue;
        shown.item.position =
            fromGlm(pivot + toGlm(grip_->shift) + (toGlm(grip_->turn) * (toGlm(shown.item.position) - pivot)));
        shown.item.orientation = fromGlm(toGlm(grip_->turn) * toGlm(shown.item.orientation));
    }
}

void SceneView::snapPart() {
    const std::optional<Snap> snap = findSnap(session_.design().get(grip_->node), grip_->shift, rayAt({}).origin);
    grip_->turn = snap ? snap->turn : Quaternion();
    grip_->joint = snap ? std::optional(snap->joint) : std::nullopt;
    if (snap) grip_->shift = snap->shift;
}

const Node* SceneView::partAt(QPointF point) {
    const Shown* const shown = pick(point);
    Node* const look = shown != nullptr && !shown->look.empty() ? session_.design().find(shown->look) : nullptr;
    return look != nullptr ? partAround(*look) : nullptr;
}

void SceneView::joinParts() {
    const Node* const first = partAt(start_);
    const Node* const second = partAt(pointer_);
    if (first != nullptr && second != nullptr && first != second)
        session_.attempt([&] { addJoint(session_.editor(), findJoint(*first, *second)); });
    update();
}

void SceneView::commitGrip() {
    const Grip held = *std::exchange(grip_, std::nullopt);
    const glm::dquat outer = toGlm(held.handle.outer);
    const glm::dvec3 at = toGlm(held.handle.at) + (glm::conjugate(outer) * toGlm(held.shift));
    const glm::dquat turn = glm::conjugate(outer) * toGlm(held.turn) * outer * toGlm(held.handle.rotation);
    const glm::dvec3 angles = glm::degrees(glm::eulerAngles(turn));
    Editor& editor = session_.editor();
    session_.attempt([&] {
        editor.edit("Move in 3D", [&] {
            if (held.shift != Vector3()) editor.set(held.node, "at", numbersText({at.x, at.y, at.z}));
            if (held.joint) addJoint(editor, *held.joint);
            if (held.turn == Quaternion()) return;
            if (session_.design().given(session_.design().get(held.node), "rotation").text) {
                editor.set(held.node, "rotation", numbersText({turn.w, turn.x, turn.y, turn.z}));
            } else {
                editor.set(held.node, "rollPitchYaw", numbersText({angles.x, angles.y, angles.z}) + " deg");
            }
        });
    });
}

void SceneView::mousePressEvent(QMouseEvent* event) {
    start_ = pointer_ = event->position();
    const Shown* const shown =
        event->button() == Qt::LeftButton && (move_->isChecked() || rotate_->isChecked()) ? pick(start_) : nullptr;
    if (shown != nullptr) grip(*shown);
    isJoining_ = event->button() == Qt::LeftButton && join_->isChecked() && partAt(start_) != nullptr;
}

void SceneView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF by = event->position() - std::exchange(pointer_, event->position());
    const bool shifted = event->modifiers() == Qt::ShiftModifier;
    if (grip_) {
        dragPart(pointer_, shifted);
    } else if (isJoining_) {
        fits_ = false;
    } else if (event->buttons() == Qt::LeftButton && !shifted) {
        camera_.orbit(-by.x() * radiansPerPixel, by.y() * radiansPerPixel);
    } else {
        camera_.pan(-by.x() / height(), by.y() / height());
        fits_ = false;
    }
    update();
}

void SceneView::mouseReleaseEvent(QMouseEvent* event) {
    if (grip_) {
        commitGrip();
    } else if (std::exchange(isJoining_, false)) {
        joinParts();
    } else if (event->button() == Qt::LeftButton && (event->position() - start_).manhattanLength() < 4) {
        const Shown* const shown = pick(start_);
        session_.select(shown == nullptr ? std::vector<std::string>()
                                         : std::vector{shown->subject.empty() ? shown->look : shown->subject});
    }
}

void SceneView::wheelEvent(QWheelEvent* event) {
    camera_.distance = std::clamp(camera_.distance * std::pow(1.0015, -event->angleDelta().y()), 1e-4, 1e9);
    fits_ = false;
    update();
}

void SceneView::dragEnterEvent(QDragEnterEvent* event) {
    const std::vector<std::string> dragged = unpackDrag(Dragged::Class, event->mimeData());
    const auto type = dragged.empty() ? nullptr : session_.runtime().find(dragged.front());
    const Member* const at = type ? type->findMember("at") : nullptr;
    if (at != nullptr && at->type().kind == Kind::Vector) event->acceptProposedAction();
}

void SceneView::dropEvent(QDropEvent* event) {
    const std::vector<std::string> dragged = unpackDrag(Dragged::Class, event->mimeData());
    const glm::dvec3 at =
        rounded(meetPlane(rayAt(event->position()), {camera_.centre.x, camera_.centre.y, 0}, {0, 0, 1}), camera_);
    const std::string size = numbersText({gridStepFor(camera_), gridStepFor(camera_), gridStepFor(camera_)});
    std::vector<Attribute> attributes{{"at", numbersText({at.x, at.y, at.z})}};
    const auto type = session_.runtime().find(dragged.front());
    const bool isLook = type && type->inherits("scene.Look");
    if (isLook) attributes.push_back({"size", size});
    fits_ = false;
    const bool isPart = dragged.front() == partClass;
    const std::uint64_t before = session_.editor().revision();
    addDraggedClass(session_, dragged, session_.level(), attributes,
                    isLook || isPart ? "" : "<scene.Look size=\"" + size + "\"/>");
    Node* const added = isPart && session_.editor().revision() != before
                            ? session_.design().find(session_.selection().back())
                            : nullptr;
    if (added != nullptr && added->classInfo().name() == partClass) {
        grip_ = {added->path(), scene::handleOf(*added)};
        snapPart();
        commitGrip();
    }
    event->acceptProposedAction();
}

}  // namespace vtb::gui
