// The window's panes and what they show. Its commands are in window_commands.cpp and window_files.cpp.
#include "window.hpp"

#include "diagram_view.hpp"
#include "map_view.hpp"
#include "plot_panel.hpp"
#include "scene_view.hpp"
#include "timeline.hpp"
#include "views.hpp"

#include <running/remote_run.hpp>

#include <vtb/path.hpp>

#include <QComboBox>
#include <QDockWidget>
#include <QElapsedTimer>
#include <QFileInfo>
#include <QLabel>
#include <QMenu>
#include <QScreen>
#include <QSettings>
#include <QStatusBar>
#include <QTimer>
#include <QToolBar>
#include <QVBoxLayout>

namespace vtb::gui {
namespace {

constexpr int frameMilliseconds = 33;
constexpr int slowestFrameMilliseconds = 250;
/// During a run at full speed, the window rests this many times as long as it works, down to the slowest rate.
constexpr int restPerWork = 20;
constexpr int autosaveMilliseconds = 5000;

std::int64_t threadMilliseconds() {
    timespec used{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (used.tv_sec * 1000) + (used.tv_nsec / 1'000'000);
}

/// Without setting it: a served run has a pace of its own, which other clients may change.
void showSpeed(QComboBox& box, double factor) {
    if (box.currentData().toDouble() == factor) return;
    const QSignalBlocker quiet(box);
    if (box.findData(factor) < 0) box.addItem(QString("%1 × real time").arg(factor), factor);
    box.setCurrentIndex(box.findData(factor));
}

}  // namespace

Window::Window(Session& session, bool remembers)
    : session_(session), settings_(remembers ? std::make_unique<QSettings>("vtb", "gui") : nullptr) {
    setTheme(settings_ && settings_->value("dark").toBool());
    setWindowIcon(pathIcon(iconPathOf(session.runtime(), "Model"), Theme::current().accent));
    resize(settings_ ? QSize(1500, 940).boundedTo(screen()->availableSize()) : QSize(1500, 940));
    tools_ = addToolBar("Toolbar");
    tools_->setObjectName("Toolbar");
    tools_->setMovable(false);
    tools_->setIconSize({18, 18});
    buildCentre();
    buildDocks();
    buildFileMenu();
    buildEditMenu();
    buildRunMenu();
    buildViewMenu();
    statusBar()->addPermanentWidget(status_ = new QLabel);
    status_->setObjectName("status");
    status_->setTextFormat(Qt::PlainText);
    if (settings_) {
        restoreGeometry(settings_->value("geometry").toByteArray());
        restoreState(settings_->value("layout").toByteArray());
    }
    session.listen([this](Changes changes) { follow(changes); });
    session.onLog([this](const LogLine& line) {
        if (line.severity != Severity::Info) statusBar()->showMessage(qt(line.text).simplified(), 15'000);
    });
    auto* const frames = new QTimer(this);
    connect(frames, &QTimer::timeout, this, [this, worked = threadMilliseconds(), waited = 0]() mutable {
        waited += frameMilliseconds;
        // What was asked for in one frame is drawn in the next, so its cost is known only after that.
        const std::int64_t rest = std::clamp<std::int64_t>(restPerWork * (threadMilliseconds() - worked),
                                                           2L * frameMilliseconds, slowestFrameMilliseconds);
        const bool isDue = !session_.isRunning() || session_.speed() != 0 || waited >= rest;
        if (isDue) {
            worked = threadMilliseconds();
            waited = 0;
        }
        session_.poll(isDue);
    });
    frames->start(frameMilliseconds);
    auto* const copies = new QTimer(this);
    copies->setObjectName("autosave");
    connect(copies, &QTimer::timeout, this, [this] {
        try {
            autosave_.update(session_.editor());
        } catch (const Error& error) {
            session_.notify(Severity::Warning, std::string("cannot keep a copy of the unsaved work: ") + error.what());
        }
    });
    if (settings_) copies->start(autosaveMilliseconds);
    session.open(Editor::blank(session.runtime()));
    diagram_->setFocus();
}

Window::~Window() {
    session_.forgetListeners();
    delete plots_;  // it listens to the focus, which moves as the other panes go
}

void Window::buildCentre() {
    diagram_ = new DiagramView(session_);
    map_ = new MapView(session_);
    path_ = new QLabel;
    path_->setObjectName("path");
    path_->setMargin(4);
    path_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    connect(path_, &QLabel::linkActivated, this, [this](const QString& depth) {
        Steps steps = Place::of(session_.level()).steps;
        steps.resize(std::min<std::size_t>(depth.toUInt(), steps.size()));
        session_.enter(Place{steps}.from());
    });
    auto* const centre = new QWidget;
    auto* const layout = new QVBoxLayout(centre);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(path_);
    layout->addWidget(diagram_, 1);
    layout->addWidget(map_, 1);
    map_->hide();
    layout->addWidget(new Timeline(session_));
    setCentralWidget(centre);
}

QDockWidget* Window::addDock(const QString& title, QWidget* content, Qt::DockWidgetArea area) {
    auto* const dock = new QDockWidget(title);
    dock->setObjectName(title);
    dock->setWidget(content);
    addDockWidget(area, dock);
    docks_ << dock;
    return dock;
}

void Window::buildDocks() {
    setDockNestingEnabled(true);
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    plots_ = new PlotPanel(session_);
    diagram_->plot = [this](const std::string& path) {
        plots_->plot(path);
        showPanel("Plots");
    };
    diagram_->extendMenu = [this](QMenu& menu) { menu.addActions(editMenu_->actions().mid(3)); };
    QDockWidget* const tree = addDock("Model", makeModelTree(session_, diagram_->extendMenu), Qt::LeftDockWidgetArea);
    QDockWidget* const library = addDock("Library", makeLibrary(session_), Qt::LeftDockWidgetArea);
    QDockWidget* const properties =
        addDock("Properties", makeProperties(session_, diagram_->plot), Qt::RightDockWidgetArea);
    QDockWidget* const scene = addDock("3D view", new SceneView(session_), Qt::RightDockWidgetArea);
    QDockWidget* const plots = addDock("Plots", plots_, Qt::BottomDockWidgetArea);
    const auto addBelow = [&](const QString& title, QWidget* content) {
        tabifyDockWidget(plots, addDock(title, content, Qt::BottomDockWidgetArea));
    };
    std::vector<std::string> failures;
    for (const PluginManifest::Extension& offered : session_.runtime().extensions(Panel::point)) {
        try {
            addBelow(qt(offered.key), session_.runtime().extension<Panel>(offered.key)->make(session_));
        } catch (const std::exception& error) {
            failures.emplace_back(error.what());
        }
    }
    addBelow("Log", makeLog(session_));
    addBelow("Problems", makeProblems(session_));
    for (const std::string& failure : failures) session_.notify(Severity::Error, failure);
    plots->raise();
    resizeDocks({tree, properties}, {270, 350}, Qt::Horizontal);
    resizeDocks({tree, library, properties, scene, plots}, {520, 360, 550, 330, 290}, Qt::Vertical);
    firstLayout_ = saveState();
}

bool Window::showPanel(const QString& title) {
    const auto dock = std::ranges::find_if(
        docks_, [&](const QDockWidget* each) { return each->objectName().compare(title, Qt::CaseInsensitive) == 0; });
    if (dock == docks_.end()) return false;
    (*dock)->show();
    (*dock)->raise();
    return true;
}

void Window::setTheme(bool dark) {
    Theme::of(dark).install();
    if (settings_) settings_->setValue("dark", dark);
    if (path_ != nullptr) showPath();
}

void Window::follow(Changes changes) {
    if (changes.file) showMap_->setChecked(!map_->scenery().looks.empty());
    const Editor& editor = session_.editor();
    if (changes.model) {
        const QString name =
            editor.file().empty() ? qt(session_.model().root().name()) : QFileInfo(qt(editor.file())).fileName();
        setWindowTitle(name + "[*] – Virtual Testbed");
        setWindowModified(editor.isModified());
        undo_->setText("&Undo " + asLabel(editor.undoName()));
        redo_->setText("&Redo " + asLabel(editor.redoName()));
        undo_->setEnabled(!editor.undoName().empty());
        redo_->setEnabled(!editor.redoName().empty());
    }
    if (changes.file) {
        autosave_.clear();
        statusBar()->clearMessage();
        if (!session_.design().problems().empty()) showPanel("Problems");
    }
    if (changes.selection) showPath();
    showRun();
}

void Window::showPath() {
    Steps names = Place::of(session_.level()).steps;
    names.insert(names.begin(), escapeName(session_.model().root().name()));
    QStringList parts;
    for (std::size_t depth = 0; depth < names.size(); ++depth) {
        const QString name = qt(unescapeName(names[depth])).toHtmlEscaped();
        parts << (depth + 1 < names.size() ? QString("<a href='%1'>").arg(depth) + name + "</a>"
                                           : "<b>" + name + "</b>");
    }
    path_->setText(parts.join(" &rsaquo; "));
}

void Window::showRun() {
    constexpr std::array states{"Not started", "Paused", "Running", "Finished", "Failed"};
    const RunPresent& run = session_.record().present;
    run_->setEnabled(!session_.isRunning() || session_.isStale());
    pause_->setEnabled(session_.run() != nullptr && (session_.isRunning() || run.state == RunState::None));
    clock_->setText("  t = " + secondsText(seconds(run.now)));
    QStringList facts{states.at(static_cast<std::size_t>(run.state))};
    const std::optional<Attachment> remote = attachmentOf(session_.run());
    if (remote) {
        facts.prepend(remote->connected ? QString("Remote run of '%1', as %2").arg(qt(remote->model), qt(remote->role))
                                        : QString("Remote run, not connected"));
    }
    showSpeed(*tools_->findChild<QComboBox*>("speed"), remote && remote->connected ? remote->speed : session_.speed());
    if (session_.isStale()) facts << "the model has changed, so Run starts afresh";
    if (run.state != RunState::None) facts << QString("%1 events").arg(run.events);
    const auto count = [&](bool passed) {
        return std::ranges::count(run.verdicts, std::optional(passed), &Verdict::passed);
    };
    if (!run.verdicts.empty()) facts << QString("checks: %1 passed, %2 failed").arg(count(true)).arg(count(false));
    if (const auto open = std::ssize(run.verdicts) - count(true) - count(false); open != 0)
        facts.back() += QString(", %1 undecided").arg(open);
    if (!run.hash.empty()) facts << "hash " + qt(run.hash);
    status_->setText(facts.join("  ·  "));
}

}  // namespace vtb::gui
