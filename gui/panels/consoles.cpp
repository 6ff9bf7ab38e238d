#include "panels.hpp"

#include <QFontDatabase>
#include <QLabel>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QSplitter>
#include <QVBoxLayout>
#include <map>

namespace vtb::panels {
namespace {

constexpr qsizetype linesWhileRunning = 100;

/// A line with many escaped bytes is no text, and would only show whatever letters it has by chance.
QString readable(const std::string& line) {
    const QString text = QString::fromStdString(line);
    return text.count("\\x") > 3 && text.count("\\x") * 16 > text.size() ? "(binary data)" : text;
}

/// Side by side, one for each node that has printed a line.
class Consoles final : public QWidget {
public:
    explicit Consoles(gui::Host& host) : host_(host) {
        hint_->setAlignment(Qt::AlignCenter);
        hint_->setEnabled(false);
        auto* const layout = new QVBoxLayout(this);
        layout->setContentsMargins(2, 2, 2, 2);
        layout->addWidget(hint_, 1);
        layout->addWidget(row_, 1);
        row_->hide();
        host.listen([this](gui::Changes changes) {
            if (changes.file) {
                for (const auto& [node, console] : std::exchange(consoles_, {})) delete console->parentWidget();
                shown_ = {Time{-1}, 0, false};
            }
            if (changes.run) update();
        });
    }

private:
    void paintEvent(QPaintEvent* /*event*/) override {
        const std::tuple state(host_.now(), host_.announcements().size(), host_.isRunning());
        if (std::exchange(shown_, state) != state)
            QMetaObject::invokeMethod(this, [this] { refresh(); }, Qt::QueuedConnection);
    }

    QPlainTextEdit* addConsole(const std::string& node) {
        auto* const title = new QLabel(QString::fromStdString(node));
        title->setTextFormat(Qt::PlainText);
        auto* const console = new QPlainTextEdit;
        console->setObjectName("console " + title->text());
        console->setReadOnly(true);
        console->setLineWrapMode(QPlainTextEdit::NoWrap);
        console->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
        auto* const pane = new QWidget;
        auto* const layout = new QVBoxLayout(pane);
        layout->setContentsMargins(0, 0, 0, 0);
        layout->setSpacing(2);
        layout->addWidget(title);
        layout->addWidget(console);
        row_->addWidget(pane);
        return console;
    }

    void refresh() {
        std::map<std::string, QStringList> lines;
        const std::deque<gui::Announcement>& all = host_.announcements();
        for (auto each = all.rbegin(); each != all.rend(); ++each) {
            if (each->event != gui::consoleEvent) continue;
            QStringList& own = lines[each->node];
            if (each->time <= host_.now() && (!host_.isRunning() || own.size() < linesWhileRunning))
                own.prepend(QString::number(seconds(each->time), 'f', 4) + "  " + readable(each->text));
        }
        for (const auto& [node, own] : lines) {
            if (!consoles_.contains(node)) consoles_[node] = addConsole(node);
        }
        for (const auto& [node, console] : consoles_) {
            const QString text = lines[node].join('\n');
            if (text == console->toPlainText()) continue;
            console->setPlainText(text);
            console->moveCursor(QTextCursor::End);
            console->moveCursor(QTextCursor::StartOfLine);
        }
        hint_->setVisible(consoles_.empty());
        row_->setVisible(!consoles_.empty());
    }

    gui::Host& host_;
    QLabel* hint_ = new QLabel("Each UART gets a console here, once its firmware prints a line");
    QSplitter* row_ = new QSplitter;
    std::map<std::string, QPlainTextEdit*> consoles_;
    std::tuple<Time, std::size_t, bool> shown_{Time{-1}, 0, false};
};

}  // namespace

QWidget* makeConsoles(gui::Host& host) {
    return new Consoles(host);
}

}  // namespace vtb::panels
