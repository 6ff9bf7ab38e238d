#include "plot_panel.hpp"

#include <vtb/path.hpp>

#include <QApplication>
#include <QFileDialog>
#include <QHBoxLayout>
#include <QMenu>
#include <QSplitter>
#include <QToolBar>

namespace vtb::gui {
namespace {

constexpr std::size_t firstLanes = 4;
constexpr std::size_t firstCurvesInLane = 3;

}  // namespace

PlotPanel::PlotPanel(Session& session) : session_(session), row_(new QSplitter) {
    setObjectName("plots");
    auto* const tools = new QToolBar;
    tools->setOrientation(Qt::Vertical);
    tools->setIconSize({16, 16});
    tools->addAction(pathIcon("M3 3V21H21M7 16L11 9 15 14 20 6"), "New time plot", [this] { addPlot(false); });
    tools->addAction(pathIcon("M3 3V21H21M13 6A5 5 0 1 0 13 16A5 5 0 1 0 13 6"), "New XY plot",
                     [this] { addPlot(true); });
    tools->addAction(pathIcon("M3 9V3H9M15 3H21V9M21 15V21H15M9 21H3V15"), "Show everything", [this] {
        for (PlotView* view : plots_) view->fit();
    });
    tools->addAction(pathIcon("M4 7H20M9 7V4H15V7M6 7L7 21H17L18 7"), "Forget earlier branches",
                     [this] { session_.forgetEarlierCourses(); });
    tools->addAction(pathIcon("M12 3V15M7 10L12 15 17 10M4 20H20"), "Export…", [this] { askAndExport(current_); });
    auto* const layout = new QHBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(tools);
    layout->addWidget(row_, 1);
    connect(qApp, &QApplication::focusChanged, this, [this](QWidget*, QWidget* now) {
        if (auto* view = dynamic_cast<PlotView*>(now)) current_ = view;
    });
    session.listen([this](Changes changes) { follow(changes); });
}

PlotView& PlotPanel::addPlot(bool xy) {
    auto* const view = new PlotView(session_.record(), xy);
    view->dropped = [this, view](const std::string& path) { plot(path, view); };
    view->curvesChanged = [this] { sendTraces(); };
    view->showMenu = [this, view](QPoint global) { showMenu(view, global); };
    plots_.push_back(current_ = view);
    row_->addWidget(view);
    row_->setSizes(QList<int>(row_->count(), 1000));
    return *view;
}

void PlotPanel::plot(const std::string& path, PlotView* view) {
    try {
        for (const Signal& signal : session_.signalsOf(path)) (view != nullptr ? view : current_)->add(signal);
    } catch (const Error& error) {
        session_.notify(Severity::Error, error.what());
    }
}

void PlotPanel::close(PlotView* view) {
    std::erase(plots_, view);
    view->setParent(nullptr);
    view->deleteLater();
    current_ = plots_.empty() ? nullptr : plots_.back();
    sendTraces();
}

void PlotPanel::sendTraces() {
    std::vector<std::string> paths;
    for (const PlotView* view : plots_) {
        for (const Signal& signal : view->curves()) paths.push_back(signal.path);
    }
    session_.trace(std::move(paths));
}

void PlotPanel::follow(Changes changes) {
    if (changes.file) {
        while (!plots_.empty()) close(plots_.back());
        addPlot(false);
        if (session_.design().usesClass("Recorder")) plotRecorded();
    }
    for (const Moves& moves : session_.editor().takeMoves()) {
        for (PlotView* view : plots_)
            view->redirect([&](const std::string& path) { return moved(Place::of(path), moves).from(); });
        sendTraces();
    }
    if (!changes.run) return;
    for (PlotView* view : plots_) view->update();
}

void PlotPanel::plotRecorded() {
    Node& root = session_.design().root();
    std::vector<std::vector<Signal>> lanes;
    const auto take = [&](const Signal& signal) {
        auto lane = std::find_if(lanes.begin(), lanes.end(),
                                 [&](const auto& each) { return each.front().unit == signal.unit; });
        if (lane == lanes.end() && lanes.size() < firstLanes) lane = lanes.emplace(lane);
        if (lane != lanes.end() && lane->size() < firstCurvesInLane) lane->push_back(signal);
    };
    for (Node* node = root.firstChild(); node != nullptr; node = node->nextSibling()) {
        const Value patterns = node->classInfo().name() == "Recorder" ? node->get("select") : Value("");
        for (const std::string_view pattern : splitPaths(patterns.as<std::string>())) {
            try {
                std::vector<Selection> found = session_.model().select(pattern, root);
                found.resize(std::min(found.size(), firstLanes * firstCurvesInLane));
                for (const Selection& each : found) std::ranges::for_each(session_.signalsOf(each.path), take);
            } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is a listed problem, or no number
            }
        }
    }
    for (std::size_t i = 0; i < lanes.size(); ++i) {
        if (i == 2) addPlot(false);
        for (const Signal& signal : lanes[i]) current_->add(signal);
    }
}

void PlotPanel::askAndExport(PlotView* view) {
    const QString file = QFileDialog::getSaveFileName(this, "Export the plot", "plot.csv",
                                                      "Numbers or pictures (*.csv *.h5 *.vcd *.svg *.png)");
    if (!file.isEmpty()) session_.attempt([&] { view->exportTo(session_.runtime(), file.toStdString()); });
}

void PlotPanel::showMenu(PlotView* view, QPoint global) {
    auto* const menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const Signal& signal : view->curves())
        menu->addAction("Remove " + asLabel(signal.path), [view, path = signal.path] { view->remove(path); });
    menu->addSeparator();
    menu->addAction("Show &everything", [view] { view->fit(); });
    menu->addAction("E&xport…", [this, view] { askAndExport(view); });
    menu->addAction("&Close this plot", [this, view] {
        close(view);
        if (plots_.empty()) addPlot(false);
    });
    menu->popup(global);
}

}  // namespace vtb::gui
