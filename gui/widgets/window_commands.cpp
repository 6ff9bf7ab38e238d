#include "diagram_view.hpp"
#include "map_view.hpp"
#include "window.hpp"

#include <running/remote_run.hpp>

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDockWidget>
#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QToolBar>
#include <QTreeWidget>

namespace vtb::gui {

QAction* Window::addCommand(QMenu* menu, const QString& text, const QList<QKeySequence>& keys,
                            const std::function<void()>& work, const char* icon) {
    QAction* const action = menu->addAction(text, work);
    action->setObjectName(QString(text).remove('&').remove("…"));
    action->setShortcuts(keys);
    if (icon == nullptr) return action;
    action->setIcon(pathIcon(icon));
    action->setToolTip(action->objectName() + (keys.empty() ? "" : " (" + keys.front().toString() + ")"));
    tools_->addAction(action);
    return action;
}

bool Window::copy() {
    return session_.attempt(
        [&] { QApplication::clipboard()->setText(qt(session_.editor().copy(session_.selection()))); });
}

void Window::rename() {
    auto* const tree = findChild<QTreeWidget*>("tree");
    showPanel("Model");
    if (!tree->selectedItems().empty()) tree->editItem(tree->selectedItems().back(), 0);
}

void Window::buildEditMenu() {
    QMenu* const menu = editMenu_ = menuBar()->addMenu("&Edit");
    const auto change = [this](const std::function<void(Editor&)>& work) {
        return [this, work] { session_.attempt([&] { work(session_.editor()); }); };
    };
    const auto remove = change([this](Editor& editor) { editor.remove(session_.selection()); });
    const auto paste = [this](const std::function<std::string()>& xml) {
        session_.attemptAndSelect([&] { return session_.editor().paste(session_.level(), xml()); });
    };
    undo_ = addCommand(menu, "&Undo", {QKeySequence::Undo}, change(&Editor::undo),
                       "M8 4L3 9 8 14M3 9H15A5.5 5.5 0 0 1 15 20H9");
    redo_ = addCommand(menu, "&Redo", {QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")}, change(&Editor::redo),
                       "M16 4L21 9 16 14M21 9H9A5.5 5.5 0 0 0 9 20H15");
    menu->addSeparator();
    addCommand(menu, "Cu&t", {QKeySequence::Cut}, [this, remove] {
        if (copy()) remove();
    });
    addCommand(menu, "&Copy", {QKeySequence::Copy}, [this] { copy(); });
    addCommand(menu, "&Paste", {QKeySequence::Paste},
               [paste] { paste([] { return QApplication::clipboard()->text().toStdString(); }); });
    addCommand(menu, "Dup&licate", {QKeySequence("Ctrl+D")},
               [this, paste] { paste([this] { return session_.editor().copy(session_.selection()); }); });
    addCommand(menu, "&Delete", {QKeySequence("Del"), QKeySequence("Backspace")}, remove);
    addCommand(menu, "Re&name", {QKeySequence("F2")}, [this] { rename(); });
    menu->addSeparator();
    addCommand(menu, "Select &all", {QKeySequence::SelectAll}, [this] { diagram_->selectAll(); });
    addCommand(menu, "&Group", {QKeySequence("Ctrl+G")}, [this] {
        session_.attemptAndSelect([&] { return std::vector{session_.editor().group(session_.selection())}; });
    });
    addCommand(menu, "Ungr&oup", {QKeySequence("Ctrl+Shift+G")}, [this] {
        session_.attemptAndSelect(
            [&] { return session_.editor().ungroup(session_.selection().empty() ? "" : session_.selection().back()); });
    });
    addCommand(menu, "&Enter the node", {QKeySequence("Alt+Down")}, [this] {
        const Node* const node =
            session_.selection().empty() ? nullptr : session_.design().find(session_.selection().back());
        if (node != nullptr && !isConnector(*node) && !isPortNode(*node)) session_.enter(node->path());
    });
    addCommand(menu, "Arran&ge automatically", {QKeySequence("Ctrl+L")}, [this] { diagram_->arrange(); });
    tools_->addSeparator();
}

void Window::buildRunMenu() {
    QMenu* const menu = menuBar()->addMenu("&Run");
    run_ = addCommand(
        menu, "&Run", {QKeySequence("F5")},
        [this] {
            const std::uint64_t refusals = session_.refusals();
            finishTyping();
            if (session_.refusals() == refusals) session_.runUntil(Time::never());
        },
        "M6 3L20 12 6 21Z");
    run_->setIcon(pathIcon("M6 3L20 12 6 21ZM7.5 6L17 12 7.5 18ZM9 9L14 12 9 15ZM10 11V13", QColor(0x2F9E55)));
    pause_ = addCommand(
        menu, "&Pause", {QKeySequence("F6")},
        [this] {
            if (Run* run = session_.run()) run->pause();
        },
        "M7 4V20H8.5V4ZM15.5 4V20H17V4Z");
    addCommand(menu, "&Step", {QKeySequence("F10")}, [this] { session_.step(); }, "M5 4L15 12 5 20ZM19 4V20");
    addCommand(
        menu, "R&eset", {QKeySequence("Shift+F5")}, [this] { session_.attach(nullptr); }, "M19 4L9 12 19 20ZM5 4V20");
    addCommand(menu, "Run &until…", {QKeySequence("Ctrl+U")}, [this] {
        auto* const field = findChild<QLineEdit*>("until");
        field->setFocus();
        field->selectAll();
    });
    menu->addSeparator();
    addCommand(menu, "&Attach to a served run…", {}, [this] {
        const QString address = QInputDialog::getText(this, "Attach to a served run",
                                                      "Its address, such as http://127.0.0.1:8080/?token=…");
        if (!address.isEmpty())
            session_.attempt(
                [&] { session_.attach(attachToRemoteRun(address.toStdString(), session_.model().root().name())); });
    });
    buildRunFields();
}

void Window::buildRunFields() {
    auto* const until = new QLineEdit;
    until->setObjectName("until");
    until->setPlaceholderText("2.5 s");
    until->setToolTip("Type a time and press Enter to run, or rewind, to it");
    until->setMaximumWidth(80);
    connect(until, &QLineEdit::returnPressed, this, [this, until] {
        try {
            session_.runUntil(Time() + parseDuration(until->text().toStdString()));
        } catch (const Error& error) {
            session_.notify(Severity::Error, error.what());
        }
    });
    auto* const speed = new QComboBox;
    speed->setObjectName("speed");
    speed->setToolTip("At the first setting, a model with a Pacing node keeps to that");
    speed->addItem("As fast as possible", 0.0);
    for (const double factor : {100.0, 10.0, 2.0, 1.0, 0.5, 0.1, 0.01, 0.001})
        speed->addItem(factor == 1 ? "Real time" : QString("%1 × real time").arg(factor), factor);
    connect(speed, &QComboBox::currentIndexChanged, this,
            [this, speed] { session_.setSpeed(speed->currentData().toDouble()); });
    tools_->addWidget(new QLabel("  Run until "));
    tools_->addWidget(until);
    tools_->addWidget(new QLabel("  Speed "));
    tools_->addWidget(speed);
    tools_->addWidget(clock_ = new QLabel);
    clock_->setFixedWidth(170);
    tools_->addSeparator();
}

void Window::buildViewMenu() {
    QMenu* const menu = menuBar()->addMenu("&View");
    addCommand(
        menu, "&Up one level", {QKeySequence("Alt+Up")},
        [this] {
            if (!session_.level().empty()) session_.select({session_.level()});
        },
        "M12 20V4M5 11L12 4 19 11");
    addCommand(
        menu, "Zoom &in", {QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")},
        [this] { map_->isHidden() ? diagram_->zoomBy(1.25) : map_->zoomBy(1.25); },
        "M10 3A7 7 0 1 0 10 17A7 7 0 1 0 10 3M15 15L21 21M7 10H13M10 7V13");
    addCommand(
        menu, "Zoom &out", {QKeySequence("Ctrl+-")},
        [this] { map_->isHidden() ? diagram_->zoomBy(0.8) : map_->zoomBy(0.8); },
        "M10 3A7 7 0 1 0 10 17A7 7 0 1 0 10 3M15 15L21 21M7 10H13");
    addCommand(
        menu, "&Fit", {QKeySequence("Ctrl+0")}, [this] { map_->isHidden() ? diagram_->fit() : map_->fit(); },
        "M3 9V3H9M15 3H21V9M21 15V21H15M9 21H3V15");
    showMap_ = addCommand(
        menu, "&Map instead of the diagram", {QKeySequence("Ctrl+M")}, [] {},
        "M3 6L9 3 15 6 21 3V18L15 21 9 18 3 21ZM9 3V18M15 6V21");
    showMap_->setCheckable(true);
    connect(showMap_, &QAction::toggled, this, [this](bool shown) {
        for (QWidget* widget : std::initializer_list<QWidget*>{path_, diagram_}) widget->setHidden(shown);
        map_->setVisible(shown);
    });
    menu->addSeparator();
    for (const QDockWidget* dock : docks_) menu->addAction(dock->toggleViewAction());
    addCommand(menu, "&Reset the layout", {}, [this] { restoreState(firstLayout_); });
    menu->addSeparator();
    QAction* const dark = addCommand(menu, "&Dark palette", {}, [this] { setTheme(!Theme::current().dark); });
    dark->setCheckable(true);
    dark->setChecked(Theme::current().dark);
}

}  // namespace vtb::gui
