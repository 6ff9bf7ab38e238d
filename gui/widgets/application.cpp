#include "application.hpp"

#include "window.hpp"

#include <running/remote_run.hpp>

#include <vtb/atomic_file.hpp>
#include <vtb/command_line.hpp>

#include <QApplication>
#include <QBuffer>
#include <QThread>
#include <clocale>

namespace vtb::gui {
namespace {

bool hasDisplay() {
    return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                               [](const char* name) { return !qEnvironmentVariableIsEmpty(name); });
}

struct GuiArguments {
    std::optional<std::string> model;
    std::optional<std::string> screenshot;
    std::optional<std::string> attach;
    std::optional<std::string> until;
    std::optional<std::string> select;
    std::optional<std::string> panel;
    bool dark = false;
};

void takeScreenshot(Window& window, Session& session, const std::string& file) {
    for (int calm = 0; calm < 5; calm = session.isAtRest() ? calm + 1 : 0) {
        QApplication::processEvents();
        QThread::msleep(30);
    }
    QBuffer buffer;
    window.grab().save(&buffer, file.ends_with(".jpg") || file.ends_with(".jpeg") ? "JPG" : "PNG");
    writeFileAtomically(file, buffer.data().toStdString());
}

int showWindow(const GuiArguments& given) {
    Runtime runtime(pluginPathWithPanels());
    std::unique_ptr<Editor> editor = given.model ? Editor::open(runtime, *given.model) : nullptr;
    const std::optional<Time> until = given.until ? std::optional(Time() + parseDuration(*given.until)) : std::nullopt;
    if (given.screenshot && !hasDisplay()) qputenv("QT_QPA_PLATFORM", "offscreen");
    startQt();
    Session session(runtime);
    Window window(session, !given.screenshot);
    if (given.dark) Theme::of(true).install();
    window.show();
    if (editor) window.adopt(std::move(editor));
    if (given.select) session.select({keyOf(session.design().get(*given.select))});
    if (given.panel && !window.showPanel(qt(*given.panel)))
        throw Error("there is no panel '" + *given.panel + "'; the View menu lists them");
    if (given.attach) session.attach(attachToRemoteRun(*given.attach, session.model().root().name()));
    if (until) session.runUntil(*until);
    if (given.screenshot) {
        takeScreenshot(window, session, *given.screenshot);
        return 0;
    }
    window.offerRecovery();
    return QApplication::exec();
}

}  // namespace

std::vector<std::string> pluginPathWithPanels() {
    std::vector<std::string> folders = defaultPluginPath();
    folders.push_back(installationFolder() + "/lib/vtb/gui-plugins");
    return folders;
}

void startQt() {
    if (!hasDisplay()) throw Error("there is no display; set DISPLAY, or use --screenshot FILE");
    static std::string name = "vtb";
    static std::array<char*, 2> words{name.data(), nullptr};
    static int count = 1;
    new QApplication(count, words.data());
    std::setlocale(LC_ALL, "C");  // Qt takes the user's, under which an FMU could read its numbers differently
    QApplication::setStyle("Fusion");
}

int runApplication(const std::vector<std::string>& arguments) {
    try {
        GuiArguments given;
        CommandLine line("gui", "Build, wire, run and rewind a model in the desktop program");
        line.add("[MODEL]", given.model, "A model file, or a file that a plugin imports");
        line.add("--screenshot FILE", given.screenshot, "Save a picture of the window, as PNG or JPEG, and exit");
        line.add("--attach URL", given.attach, "Show the run that 'vtb run --serve' offers there");
        line.add("--until T", given.until, "First run the model to this time");
        line.add("--select PATH", given.select, "Select this node");
        line.add("--panel TITLE", given.panel, "Bring this panel to the front");
        line.add("--dark", given.dark, "Use the dark palette");
        const std::optional<std::string> help = line.parse(arguments);
        if (help) writeFileAtomically("-", *help);
        return help ? 0 : showWindow(given);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
}

}  // namespace vtb::gui
