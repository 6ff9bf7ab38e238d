#include "../tests/gui/xvfb.hpp"
#include "bench.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/simulation.hpp>

#include <fmt/core.h>

#include <QApplication>
#include <QWindow>
#include <random>
#include <widgets/application.hpp>
#include <widgets/plot_view.hpp>
#include <widgets/window.hpp>

namespace bench {
namespace {

using vtb::gui::Editor;

constexpr int largeModelNodes = 100'000;
constexpr int plottedPoints = 1'000'000;

/// An open window on an X server of its own.
struct Desktop {
    Desktop() {
        setenv("DISPLAY", server.display().c_str(), 1);
        setenv("QT_QPA_PLATFORM", "xcb", 1);
        setenv("XDG_RUNTIME_DIR", folder.path().c_str(), 1);
        vtb::gui::startQt();
        window.emplace(session, false).show();
        while (!window->windowHandle()->isExposed()) QApplication::processEvents();
        draw();
    }

    /// Lays out and paints what has changed.
    static void draw() {
        for (int i = 0; i < 3; ++i) QApplication::sendPostedEvents();
    }

    vtb::test::Xvfb server;
    vtb::TemporaryFolder folder;
    vtb::Runtime runtime{vtb::gui::pluginPathWithPanels()};
    vtb::gui::Session session{runtime};
    std::optional<vtb::gui::Window> window;
};

/// Chains of 50 gains. Each is in a group, which makes 100 nodes; or else all are side by side.
std::string writeChains(const vtb::TemporaryFolder& folder, int nodes, bool grouped) {
    std::string text = "<Model format=\"1\" stop=\"1 s\">\n";
    for (int first = 0; first < nodes / 2; first += 50) {
        if (grouped) text += fmt::format("<Node name=\"group{}\">\n", first / 50);
        for (int i = first; i < first + 50; ++i) {
            text += fmt::format("<signal.Gain name=\"n{}\" k=\"2\"/>\n", i);
            if (i != first) text += fmt::format("<Connector from=\"n{}:out\" to=\"n{}:in\"/>\n", i - 1, i);
        }
        text += grouped ? "</Node>\n" : fmt::format("<Node name=\"group{}\"/>\n", first / 50);
    }
    std::string file = folder.path() + "/chains.xml";
    vtb::writeFileAtomically(file, text + "</Model>\n");
    return file;
}

Measurement openInWindow() {
    Desktop desktop;
    const std::string file = writeChains(desktop.folder, largeModelNodes, true);
    const double time = nanosecondsOf([&] {
        desktop.window->openFile(vtb::gui::qt(file));
        Desktop::draw();
    });
    return {time / 1e6, static_cast<double>(desktop.session.model().size() - 1)};
}

Measurement checkByCommand() {
    const vtb::TemporaryFolder folder;
    const std::string file = writeChains(folder, largeModelNodes, true);
    int status = 0;
    const double time = nanosecondsOf([&] {
        const vtb::ChildProcess check({{vtb::installationFolder() + "/bin/vtb", "check", file}});
        check.waitFor(std::chrono::minutes(1));
        status = check.status();
    });
    return {time / 1e6, status == 0 ? largeModelNodes : 0.0};
}

/// The mean of six kinds of edit and of undoing each, until the window shows the result.
Measurement editInWindow(int nodes, bool grouped) {
    Desktop desktop;
    vtb::gui::Session& session = desktop.session;
    desktop.window->openFile(vtb::gui::qt(writeChains(desktop.folder, nodes, grouped)));
    const std::string in = grouped ? "group0/" : "";
    session.select({in + "n3"});
    Editor& editor = session.editor();
    std::vector<std::function<void()>> edits{[&] { editor.set(in + "n3", "k", "5"); },
                                             [&] { editor.add(session.level(), "signal.Gain"); },
                                             [&] { editor.connect(in + "n5:out", in + "gain:in"); },
                                             [&] { editor.rename(in + "n7", "seventh"); },
                                             [&] { editor.place(in + "n4", vtb::gui::Position{-200, -200}); },
                                             [&] { editor.remove({in + "n9"}); }};
    edits.resize(2 * edits.size(), [&] { editor.undo(); });
    int done = 0;
    Measurement measured = bestWindow([&](int) {
        for (const auto& edit : edits) {
            done += session.attempt(edit) ? 1 : 0;
            Desktop::draw();
        }
        return done;
    });
    measured.cost /= 1e6;
    return measured;
}

/// Noise, which fills every column of pixels.
Measurement redrawPlot(bool xy) {
    const Desktop desktop;
    vtb::gui::RunRecord record;
    record.present.now = record.present.frontier = vtb::Time() + vtb::fromSeconds(1);
    std::mt19937_64 random(1);
    std::normal_distribution<double> noise;
    for (int i = 0; i < plottedPoints; ++i) {
        const double time = static_cast<double>(i) / plottedPoints;
        record.traces["x"].push_back({time, time * std::cos(100 * time)});
        record.traces["y"].push_back({time, xy ? time * std::sin(100 * time) : noise(random)});
    }
    vtb::gui::PlotView plot(record, xy);
    if (xy) plot.add({"x", "m"});
    plot.add({"y", "m"});
    plot.resize(1400, 400);
    plot.show();
    while (!plot.windowHandle()->isExposed()) QApplication::processEvents();
    const Measurement measured = bestWindow(
        [&](int window) {
            plot.repaint();
            return window;
        },
        20);
    return {measured.cost / 1e6};
}

Measurement oneFrame() {
    return {1000.0 / 60};
}

std::string flagshipFile() {
    return vtb::installationFolder() + "/share/vtb/examples/spacecraft.xml";
}

Measurement flagshipInWindow() {
    Desktop desktop;
    desktop.window->openFile(vtb::gui::qt(flagshipFile()));
    Desktop::draw();
    vtb::gui::Session& session = desktop.session;
    session.listen([&](vtb::gui::Changes) {
        if (session.run() != nullptr && session.isAtRest()) QApplication::exit();
    });
    const double time = nanosecondsOf([&] {
        session.runUntil(vtb::Time::never());
        QApplication::exec();
    });
    return {time / 1e6, static_cast<double>(session.record().present.events)};
}

Measurement flagshipHeadless() {
    vtb::Runtime runtime;
    const vtb::Document model = vtb::openModel(runtime, flagshipFile());
    vtb::buildModel(runtime, model);  // loads the plugins, as opening it in the window does
    std::optional<vtb::Simulation> simulation;
    const double time = nanosecondsOf([&] { simulation.emplace(runtime, model).run(); });
    return {time / 1e6, static_cast<double>(simulation->scheduler().eventCount())};
}

std::vector<Case> guiCases() {
    const auto times = [](double factor) {
        return [factor](const std::vector<double>& peers) { return factor * peers[0]; };
    };
    const auto editing = [](int nodes, bool grouped) { return [=] { return editInWindow(nodes, grouped); }; };
    return {{"gui/open", "ms", openInWindow, {{"check", checkByCommand}}, "within 2x of vtb check", times(2)},
            {"gui/edit",
             "ms",
             editing(largeModelNodes, true),
             {{"small", editing(100, true)}},
             "within 2x of 100 nodes",
             times(2)},
            {"gui/edit-flat",
             "ms",
             editing(largeModelNodes, false),
             {{"small", editing(100, false)}},
             "within 2x of 100 nodes",
             times(2)},
            {"gui/plot",
             "ms",
             [] { return redrawPlot(false); },
             {{"frame", oneFrame}},
             "within a frame at 60 Hz",
             times(1)},
            {"gui/plot-xy",
             "ms",
             [] { return redrawPlot(true); },
             {{"frame", oneFrame}},
             "within a frame at 60 Hz",
             times(1)},
            {"gui/flagship",
             "ms",
             flagshipInWindow,
             {{"headless", flagshipHeadless}},
             "less than 15 % slower",
             times(1.15),
             {},
             10}};
}

const CaseList guiList(&guiCases);

}  // namespace
}  // namespace bench
