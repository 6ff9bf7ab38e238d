#include "desk.hpp"

#include "input/input.hpp"
#include "xvfb.hpp"

#include <vtb/text.hpp>

#include <widgets/application.hpp>
#include <widgets/timeline.hpp>

#include <QApplication>
#include <QElapsedTimer>
#include <QLineEdit>
#include <QPointer>
#include <QSettings>
#include <QThread>
#include <QTimer>
#include <QToolButton>

namespace vtb::test {
namespace {

using Moves = std::vector<std::function<void()>>;

/// From another thread, because the window may enter an event loop of its own, as it does for a drag. Each move waits
/// until the window has seen the one before.
void play(const Moves& moves) {
    auto done = std::async(std::launch::async, [&] {
        for (const auto& move : moves) {
            move();
            for (int turn = 0; turn < 3; ++turn) {
                QThread::msleep(6);
                QMetaObject::invokeMethod(qApp, [] {}, Qt::BlockingQueuedConnection);
            }
        }
    });
    Desk::waitFor([&] { return done.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
}

std::function<void()> going(QPoint place) {
    return [place] { input::movePointer(place.x(), place.y()); };
}

std::function<void()> pressing(unsigned button, bool down) {
    return [=] { input::setButton(button, down); };
}

}  // namespace

Runtime& guiRuntime() {
    static Runtime made(gui::pluginPathWithPanels());
    return made;
}

Desk::Desk() {
    qputenv("XDG_DATA_HOME", path("data").c_str());
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, gui::qt(path("config")));
    if (qApp == nullptr) {
        // It is never destroyed, since Qt would mind; the server ends with this process.
        static const Xvfb* const server = new Xvfb;
        qputenv("DISPLAY", server->display().c_str());
        qputenv("QT_QPA_PLATFORM", "xcb");
        qputenv("XDG_RUNTIME_DIR", path().c_str());
        gui::startQt();
    }
    restart();
}

Desk::~Desk() {
    window.reset();
}

void Desk::restart() {
    window.reset();
    session = std::make_unique<gui::Session>(guiRuntime());
    window = std::make_unique<gui::Window>(*session, true);
    session->onLog([this](const gui::LogLine& line) { told += line.text + "\n"; });
    window->show();
    window->activateWindow();
    waitFor([&] { return window->isActiveWindow(); });
    moveTo({1590, 990});
}

void Desk::open(const std::string& body, const std::string& stop) {
    const std::string file = write("model.xml", "<Model format=\"1\" stop=\"" + stop + "\">\n" + body + "\n</Model>\n");
    window->adopt(gui::Editor::open(guiRuntime(), file));
    play({[] {}});
}

void Desk::openExample(const std::string& name) {
    window->adopt(gui::Editor::open(guiRuntime(), sourceFolder() + "/models/" + name));
    play({[] {}});
}

const gui::Box& Desk::box(const std::string& key) const {
    const auto found = std::ranges::find(diagram().diagram().boxes, key, &gui::Box::key);
    REQUIRE_MESSAGE(found != diagram().diagram().boxes.end(), key);
    return *found;
}

QTreeWidgetItem& Desk::row(const QString& tree, const QString& text) const {
    QList<QTreeWidgetItem*> rows = find<QTreeWidget>(tree).findItems(text, Qt::MatchExactly | Qt::MatchRecursive);
    rows.removeIf([](const QTreeWidgetItem* each) { return each->isHidden(); });
    REQUIRE_MESSAGE(!rows.empty(), text.toStdString());
    return *rows.front();
}

QPoint Desk::at(const QWidget& widget, double x, double y) {
    return widget.mapToGlobal(QPointF(widget.width() * x, widget.height() * y).toPoint());
}

QPoint Desk::atBox(const std::string& key) const {
    return diagram().mapToGlobal(diagram().toWidget(gui::pointOf(box(key).at) + QPointF(40, 12)));
}

QPoint Desk::atPin(const std::string& path) const {
    for (const gui::Box& each : diagram().diagram().boxes) {
        const auto pin = std::ranges::find(each.pins, path, &gui::Pin::path);
        if (pin != each.pins.end())
            return diagram().mapToGlobal(diagram().toWidget(gui::pointOf(each.pinAt(pin - each.pins.begin()))));
    }
    throw Error("there is no pin " + path);
}

QPoint Desk::atRow(const QString& tree, const QString& text) const {
    auto& view = find<QTreeWidget>(tree);
    view.scrollToItem(&row(tree, text));
    const QRect place = view.visualItemRect(&row(tree, text));
    return view.viewport()->mapToGlobal(QPoint(place.left() + 35, place.center().y()));
}

QPoint Desk::atTime(double seconds) const {
    const auto& timeline = find<gui::Timeline>("timeline");
    return timeline.mapToGlobal(QPoint(qRound(timeline.xOf(seconds)), 20));
}

QPoint Desk::atTool(const QString& startOfText) const {
    for (const QToolButton* button : window->findChildren<QToolButton*>()) {
        if (button->text().startsWith(startOfText)) return at(*button);
    }
    throw Error("there is no tool " + startOfText.toStdString());
}

void Desk::click(QPoint place, unsigned button) {
    play({going(place), pressing(button, true), pressing(button, false)});
}

void Desk::doubleClick(QPoint place) {
    play({going(place), [] {
              for (const bool down : {true, false, true, false}) input::setButton(1, down);
          }});
}

void Desk::drag(QPoint from, QPoint to, unsigned button) {
    Moves moves{going(from), pressing(button, true)};
    for (const QPoint start : {QPoint(4, 0), QPoint(16, 0), QPoint(20, 0)}) moves.push_back(going(from + start));
    for (const double share : {0.4, 0.7, 0.9, 0.97, 1.0}) moves.push_back(going(from + ((to - from) * share)));
    moves.push_back(pressing(button, false));
    play(moves);
}

void Desk::press(QPoint place) {
    play({going(place), pressing(1, true)});
}

void Desk::moveTo(QPoint place) {
    play({going(place)});
}

void Desk::release() {
    play({pressing(1, false)});
}

void Desk::type(const std::string& text) {
    play({[&] {
        for (const char character : text) input::typeCharacter(character);
    }});
}

void Desk::keys(const std::string& chord) {
    const std::vector<std::string_view> names = split(chord);
    play({[&] {
        for (const std::string_view name : names) input::setKey(std::string(name), true);
        for (const std::string_view name : names) input::setKey(std::string(name), false);
    }});
}

void Desk::hold(const std::string& key, bool down) {
    play({[&] { input::setKey(key, down); }});
}

void Desk::whenAsked(const std::function<void(QWidget& dialog)>& answer) {
    QTimer::singleShot(50, qApp, [answer] {
        QWidget* const dialog = QApplication::activeModalWidget();
        if (dialog == nullptr) {
            whenAsked(answer);
            return;
        }
        // There is no window manager to pass the focus on.
        const QPointer<QWidget> parent = dialog->parentWidget()->window();
        waitFor([&] {
            dialog->activateWindow();
            return dialog->isActiveWindow();
        });
        // Qt's list of completions opens whenever a folder has been read, and loses keys that are under way.
        if (auto* const name = dialog->findChild<QLineEdit*>("fileNameEdit")) name->setCompleter(nullptr);
        answer(*dialog);
        if (parent) QTimer::singleShot(0, parent, [parent] { parent->activateWindow(); });
    });
}

void Desk::waitFor(const std::function<bool()>& condition) {
    QElapsedTimer waited;
    waited.start();
    while (!condition()) {
        if (waited.elapsed() > 300'000) FAIL("it has not happened in five minutes");
        QApplication::processEvents();
        QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        QThread::msleep(2);
    }
}

void Desk::addFromLibrary(const std::string& className, double x, double y) const {
    click(at(find("library search")));
    keys("Control_L a");
    type(className);
    drag(atRow("library", gui::qt(className.substr(className.find('.') + 1))),
         x < 0 ? at(find("scene"), 0.5, y) : at(diagram(), x, y));
}

void Desk::setProperty(const QString& member, const std::string& value) const {
    atRow("properties", member);
    click(at(find(member, &find("properties")), 0.6));
    keys("Control_L a");
    type(value);
    keys("Return");
}

void Desk::rest() const {
    waitFor([&] { return session->isAtRest(); });
    play({[] {}});
}

}  // namespace vtb::test
