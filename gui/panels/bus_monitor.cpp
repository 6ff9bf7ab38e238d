#include "panels.hpp"

#include <QAbstractTableModel>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QTableView>
#include <QVBoxLayout>

namespace vtb::panels {
namespace {

/// While the run goes on, only so many of the latest messages are looked at.
constexpr std::ptrdiff_t latestMessages = 500;
constexpr qsizetype mostBytesShown = 64;
constexpr int fromColumn = 2;
constexpr std::array columnTitles{"Time [s]", "Bus", "From", "To", "Message", "Meaning", "Data"};

QStringList cellsOf(const gui::Traffic& traffic) {
    const DecodedMessage decoded = traffic.wire->decode(traffic.message);
    const QByteArray bytes(reinterpret_cast<const char*>(decoded.data.data()),
                           std::min(mostBytesShown, std::ssize(decoded.data) + qsizetype{}));
    QStringList cells{QString::number(seconds(traffic.time), 'f', 7)};
    for (const std::string& text :
         {traffic.wire->protocol, traffic.wire->from, traffic.wire->to, decoded.name, decoded.meaning})
        cells << QString::fromStdString(text);
    return cells << bytes.toHex(' ').toUpper() + (bytes.size() < std::ssize(decoded.data) ? " …" : "");
}

/// It decodes only the rows that are looked at.
class TrafficTable final : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void show(std::vector<gui::Traffic> rows) {
        beginResetModel();
        rows_ = std::move(rows);
        decodedRow_ = -1;
        std::string_view common = rows_.empty() ? std::string_view() : rows_.front().wire->from;
        for (const gui::Traffic& row : rows_) {
            for (const std::string* end : {&row.wire->from, &row.wire->to})
                common = {common.begin(), std::ranges::mismatch(common, *end).in1};
        }
        commonStart_ = QString::fromStdString(std::string(common)).lastIndexOf('/') + 1;
        endResetModel();
    }
    const gui::Traffic& at(int row) const { return rows_.at(row); }

    int rowCount(const QModelIndex& /*parent*/) const override { return static_cast<int>(rows_.size()); }
    int columnCount(const QModelIndex& /*parent*/) const override { return columnTitles.size(); }
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        return role == Qt::DisplayRole && orientation == Qt::Horizontal ? columnTitles.at(section) : QVariant();
    }
    QVariant data(const QModelIndex& index, int role) const override {
        if (role != Qt::DisplayRole && role != Qt::ToolTipRole && role != Qt::ForegroundRole) return {};
        if (std::exchange(decodedRow_, index.row()) != index.row()) {
            cells_ = cellsOf(at(index.row()));
            faulty_ = at(index.row()).wire->decode(at(index.row()).message).faulty;
        }
        if (role == Qt::ForegroundRole) return faulty_ ? QColor(0xE0483C) : QVariant();
        const bool isPath = index.column() == fromColumn || index.column() == fromColumn + 1;
        return role == Qt::DisplayRole ? cells_[index.column()].mid(isPath ? commonStart_ : 0)
                                       : "<qt>" + cells_[index.column()].toHtmlEscaped() + "</qt>";
    }

private:
    std::vector<gui::Traffic> rows_;
    qsizetype commonStart_ = 0;  // of all paths, and so not shown
    mutable int decodedRow_ = -1;
    mutable QStringList cells_;
    mutable bool faulty_ = false;
};

class BusMonitor final : public QWidget {
public:
    explicit BusMonitor(gui::Host& host) : host_(host) {
        filter_->setObjectName("traffic filter");
        filter_->setPlaceholderText("Filter by any words, such as CAN or a node's name");
        filter_->setClearButtonEnabled(true);
        view_->setObjectName("traffic");
        view_->setModel(table_);
        view_->setSelectionBehavior(QAbstractItemView::SelectRows);
        view_->setAlternatingRowColors(true);
        view_->setShowGrid(false);
        view_->setWordWrap(false);
        view_->setTextElideMode(Qt::ElideMiddle);
        view_->verticalHeader()->hide();
        view_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 3);
        view_->horizontalHeader()->setStretchLastSection(true);
        view_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
        int column = 0;
        for (const int width : {85, 75, 145, 145, 120, 380}) view_->setColumnWidth(column++, width);
        auto* const top = new QHBoxLayout;
        top->addWidget(filter_, 1);
        top->addWidget(count_);
        auto* const layout = new QVBoxLayout(this);
        layout->setContentsMargins(2, 2, 2, 2);
        layout->setSpacing(2);
        layout->addLayout(top);
        layout->addWidget(view_);
        connect(filter_, &QLineEdit::textChanged, this, [this] { refresh(); });
        connect(view_, &QTableView::doubleClicked, this, [this](const QModelIndex& index) {
            const std::string& from = table_->at(index.row()).wire->from;
            host_.select({from.substr(0, from.find(':'))});
        });
        host.listen([this](gui::Changes changes) {
            if (changes.run) update();
        });
    }

private:
    /// A panel behind a tab is never painted, and so costs nothing.
    void paintEvent(QPaintEvent* /*event*/) override {
        const std::tuple state(host_.now(), host_.traffic().size(), host_.isRunning());
        if (std::exchange(shown_, state) != state)
            QMetaObject::invokeMethod(this, [this] { refresh(); }, Qt::QueuedConnection);
    }

    void refresh() {
        const std::deque<gui::Traffic>& all = host_.traffic();
        const auto end = std::ranges::upper_bound(all, host_.now(), {}, &gui::Traffic::time);
        const QStringList words = filter_->text().split(' ', Qt::SkipEmptyParts);
        std::vector<gui::Traffic> rows;
        for (auto each = host_.isRunning() ? end - std::min(end - all.begin(), latestMessages) : all.begin();
             each != end; ++each) {
            const QString text = words.empty() ? "" : cellsOf(*each).join(' ');
            if (std::ranges::all_of(words,
                                    [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); }))
                rows.push_back(*each);
        }
        count_->setText(QString(" %1 of %2 messages ").arg(rows.size()).arg(end - all.begin()));
        table_->show(std::move(rows));
        view_->scrollToBottom();
    }

    gui::Host& host_;
    QLineEdit* filter_ = new QLineEdit;
    QLabel* count_ = new QLabel;
    QTableView* view_ = new QTableView;
    TrafficTable* table_ = new TrafficTable(this);
    std::tuple<Time, std::size_t, bool> shown_{Time{-1}, 0, false};
};

}  // namespace

QWidget* makeBusMonitor(gui::Host& host) {
    return new BusMonitor(host);
}

}  // namespace vtb::panels
