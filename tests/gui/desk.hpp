#pragma once

#include <simulate.hpp>

#include <widgets/diagram_view.hpp>
#include <widgets/plot_panel.hpp>
#include <widgets/window.hpp>

#include <QTreeWidget>

namespace vtb::test {

/// With the GUI plugins.
Runtime& guiRuntime();

/// A window on an X server of its own, and a user's hands. Places are on the screen.
class Desk : public Scratch {
public:
    Desk();
    ~Desk();
    Desk(const Desk&) = delete;
    Desk& operator=(const Desk&) = delete;

    /// Another window in place of this one, as after a new start.
    void restart();
    /// With that content inside its root element.
    void open(const std::string& body, const std::string& stop = "10 s");
    void openExample(const std::string& name);
    std::string text() const { return session->editor().document().text(); }

    template <class Widget = QWidget>
    Widget& find(const QString& name, QWidget* under = nullptr) const {
        Widget* found = nullptr;
        for (QWidget* each : (under != nullptr ? under : window.get())->findChildren<QWidget*>(name)) {
            if (found == nullptr || each->isVisible()) found = dynamic_cast<Widget*>(each);
        }
        REQUIRE_MESSAGE(found != nullptr, name.toStdString());
        return *found;
    }
    gui::DiagramView& diagram() const { return find<gui::DiagramView>("diagram"); }
    gui::PlotView& plot() const { return *find<gui::PlotPanel>("plots").plots().back(); }
    const gui::RunPresent& present() const { return session->record().present; }
    const gui::Box& box(const std::string& key) const;
    QTreeWidgetItem& row(const QString& tree, const QString& text) const;

    static QPoint at(const QWidget& widget, double x = 0.5, double y = 0.5);
    QPoint atBox(const std::string& key) const;
    QPoint atPin(const std::string& path) const;
    QPoint atRow(const QString& tree, const QString& text) const;
    QPoint atTime(double seconds) const;
    QPoint atTool(const QString& startOfText) const;

    static void click(QPoint place, unsigned button = 1);
    static void doubleClick(QPoint place);
    static void drag(QPoint from, QPoint to, unsigned button = 1);
    /// A drag in three parts, unless it leaves its widget.
    static void press(QPoint place);
    static void moveTo(QPoint place);
    static void release();
    static void type(const std::string& text);
    /// Such as "Control_L z".
    static void keys(const std::string& chord);
    static void hold(const std::string& key, bool down);
    /// Runs `answer` inside the next dialog.
    static void whenAsked(const std::function<void(QWidget& dialog)>& answer);
    static void waitFor(const std::function<bool()>& condition);

    /// To a share of the diagram's width and height; with a negative `x`, into the 3D view.
    void addFromLibrary(const std::string& className, double x, double y) const;
    void setProperty(const QString& member, const std::string& value) const;
    void rest() const;

    std::unique_ptr<gui::Session> session;
    std::unique_ptr<gui::Window> window;
    /// All that the user has been told.
    std::string told;
};

}  // namespace vtb::test
