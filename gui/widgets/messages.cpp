// The problems list and the log.
#include "views.hpp"

#include <QFileInfo>
#include <QFontDatabase>
#include <QHeaderView>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTimer>
#include <QTreeWidget>

namespace vtb::gui {
namespace {

constexpr int mostLogLines = 5000;

void addProblem(QTreeWidget& list, Severity severity, const std::string& node, const std::string& message,
                const Location& at) {
    const QString where = QFileInfo(qt(at.file)).fileName() + (at.line > 0 ? ":" + QString::number(at.line) : "");
    auto* const item = new QTreeWidgetItem(&list, QStringList{qt(node), qt(message), where});
    item->setToolTip(1, asMarkup(message));
    item->setIcon(0, severity == Severity::Error
                         ? pathIcon("M12 3A9 9 0 1 0 12 21A9 9 0 1 0 12 3M9 9L15 15M15 9L9 15", Theme::current().bad)
                         : pathIcon("M12 3L22 20H2ZM12 10V14M12 17V17.2", Theme::current().warning));
}

/// In the last row.
void addFixButton(QTreeWidget& list, Session& session, const Repair& repair) {
    auto* const button = new QPushButton("Fix");
    button->setObjectName("fix");
    button->setToolTip(asMarkup(repair.outcome));
    QObject::connect(button, &QPushButton::clicked, button, [&session, repair, revision = session.editor().revision()] {
        if (session.editor().revision() == revision) session.attempt([&] { session.editor().apply(repair); });
    });
    list.setItemWidget(list.topLevelItem(list.topLevelItemCount() - 1), 3, button);
}

}  // namespace

QWidget* makeProblems(Session& session) {
    auto* const list = new QTreeWidget;
    list->setObjectName("problems");
    list->setHeaderLabels({"Node", "Problem", "Where", ""});
    list->setRootIsDecorated(false);
    list->header()->setStretchLastSection(false);
    list->header()->setSectionResizeMode(1, QHeaderView::Stretch);
    list->header()->resizeSection(0, 160);
    list->header()->resizeSection(2, 150);
    list->header()->resizeSection(3, 60);
    for (const auto signal : {&QTreeWidget::itemClicked, &QTreeWidget::itemActivated})
        QObject::connect(list, signal, list,
                         [&session](QTreeWidgetItem* item) { session.select({item->text(0).toStdString()}); });
    session.listen([list, &session, shown = std::make_shared<std::string>()](Changes changes) {
        const RunPresent& run = session.record().present;
        std::string outcome = run.failure;
        for (const Verdict& verdict : run.verdicts) outcome += verdict.passed == false ? verdict.name + "\n" : "";
        if (std::exchange(*shown, outcome) == outcome && !changes.model) return;
        list->clear();
        const std::vector<Repair> repairs = session.editor().repairs();
        for (const auto& [found, id] : session.design().problems()) {
            const Node* const node = session.model().find(id);
            addProblem(*list, found.severity, node != nullptr ? keyOf(*node) : "", found.message, found.location);
            for (const Repair& repair : repairs) {
                if (repair.node == id && repair.problem.message == found.message) addFixButton(*list, session, repair);
            }
        }
        if (!run.failure.empty()) addProblem(*list, Severity::Error, "", "the run has failed: " + run.failure, {});
        for (const Verdict& verdict : run.verdicts) {
            if (verdict.passed == false)
                addProblem(*list, Severity::Error, verdict.name,
                           "failed at " + toString(verdict.time) + ": " + verdict.reason, {});
        }
        const int count = list->topLevelItemCount();
        if (QWidget* dock = list->parentWidget())
            dock->setWindowTitle(count == 0 ? "Problems" : QString("Problems (%1)").arg(count));
    });
    return list;
}

QWidget* makeLog(Session& session) {
    auto* const log = new QPlainTextEdit;
    log->setObjectName("log");
    log->setReadOnly(true);
    log->setMaximumBlockCount(mostLogLines);
    log->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    log->setPlaceholderText("Messages of the model's nodes, and of this program, appear here");
    // Lines are added in batches, because a run can write them faster than a text can be laid out.
    const auto waiting = std::make_shared<QStringList>();
    session.onLog([log, waiting](const LogLine& line) {
        constexpr std::array labels{"", "warning: ", "error: "};
        if (waiting->empty())
            QTimer::singleShot(100, log,
                               [log, waiting] { log->appendPlainText(std::exchange(*waiting, {}).join('\n')); });
        *waiting << labels.at(static_cast<std::size_t>(line.severity)) + qt(line.text);
        if (waiting->size() > mostLogLines) waiting->removeFirst();
    });
    return log;
}

}  // namespace vtb::gui
