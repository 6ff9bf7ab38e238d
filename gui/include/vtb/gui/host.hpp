#pragma once

/// What a GUI plugin can see and do. It is an ordinary plugin that links Qt, and provides a Panel or a PropertyEditor.
/// Everything here belongs to the GUI's thread.

#include <vtb/command.hpp>
#include <vtb/database.hpp>
#include <vtb/presentation.hpp>

#include <deque>

class QWidget;

namespace vtb::gui {

/// A message that has crossed a wire for which a plugin has a MessageDecoder.
struct Traffic {
    Time time;
    std::shared_ptr<const WireDecoder> wire;
    Value message;
};

/// What a node has announced through an event of type text, such as a line on a console.
struct Announcement {
    Time time;
    std::string node;
    std::string event;
    std::string text;
};

/// An event of this name gives the lines of a console. Other announcements go to the log.
inline constexpr std::string_view consoleEvent = "printed";

/// What has changed; several at once.
struct Changes {
    bool file = false;       ///< Another model is open.
    bool model = false;      ///< It has been edited, so every Node pointer is void.
    bool selection = false;  ///< Or the group that the diagram shows.
    bool run = false;        ///< Its time, values or traffic.
};

enum class ListenerId : std::uint64_t {};

class Host {
public:
    Host() = default;
    virtual ~Host() = default;
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;

    /// Calls `listener` until the window closes, or until `stopListening`, which a listener may call too.
    virtual ListenerId listen(std::function<void(Changes)> listener) = 0;
    virtual void stopListening(ListenerId listener) = 0;
    /// Shows a line in the status bar and the log.
    virtual void notify(Severity severity, const std::string& message) = 0;

    /// The model as it is written, with nothing running. Only read it.
    virtual const Database& model() const = 0;
    /// Paths of nodes; for a Port, `PARENT:NAME`.
    virtual const std::vector<std::string>& selection() const = 0;
    virtual void select(std::vector<std::string> paths) = 0;
    /// Sets `NODE:MEMBER` as one step of undo, and in the run too. False, after telling the user, if it is refused.
    virtual bool set(const std::string& path, const std::string& text) = 0;

    /// Changes the run alone, which it starts if need be.
    virtual void post(std::vector<Command> batch) = 0;
    /// The run's time, and whether that is advancing.
    virtual Time now() const = 0;
    virtual bool isRunning() const = 0;
    /// In order of time. After a rewind they reach beyond `now`. The oldest go when there are too many.
    virtual const std::deque<Traffic>& traffic() const = 0;
    virtual const std::deque<Announcement>& announcements() const = 0;
};

/// A dock, provided under its title.
struct Panel {
    static constexpr std::string_view point = "gui panel";

    std::string help;
    /// The window owns the widget.
    std::function<QWidget*(Host& host)> make;
};

/// Edits a member in the properties panel. Provided under `CLASS:MEMBER`, or under the name of a type.
struct PropertyEditor {
    static constexpr std::string_view point = "property editor";

    struct Made {
        QWidget* widget = nullptr;
        std::function<void(const std::string& text)> show;  ///< Gets the value as a model file has it.
    };

    std::string help;
    /// The editor calls `commit` with the new text.
    std::function<Made(const Member& member, std::function<void(const std::string& text)> commit)> make;
};

}  // namespace vtb::gui
