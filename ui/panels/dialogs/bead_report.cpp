#include "ui/panels/dialogs/bead_report.h"

#include <QHeaderView>
#include <QTableWidget>

#include "ui/model/support/words.h"
#include "ui/panels/widgets.h"
#include "ui/views/bead_map.h"

namespace parfocal::ui {

QWidget* make_bead_report(const BeadOutcome& outcome) {
    auto* table = new QTableWidget(0, 6);
    describe(table, "Widths of the beads", "The full width at half maximum of each bead, along X, Y and Z.");
    table->setHorizontalHeaderLabels({"Channel", "X, Y, Z", "Width X", "Width Y", "Width Z", "Verdict"});
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    table->verticalHeader()->hide();
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table->setFixedHeight(170);
    QStringList shifts;
    for (Index c = 0; c < std::ssize(outcome.beads); ++c) {
        for (const auto& [place, verdict, centre, widths] : outcome.beads[c]) {
            QStringList cells{QString::number(c + 1),
                              QString("%1, %2, %3").arg(place.x + 1).arg(place.y + 1).arg(place.z + 1)};
            for (const int axis : {kAxisX, kAxisY, kAxisZ})
                cells << (widths[axis] ? length_text(*widths[axis], outcome.voxel_um[axis]) : "?");
            cells << qt(verdict_name(verdict));
            const int row = table->rowCount();
            table->insertRow(row);
            for (int column = 0; column < cells.size(); ++column)
                table->setItem(row, column, new QTableWidgetItem(cells[column]));
        }
        if (const auto& [z, y, x] = outcome.shifts[c]; std::hypot(z, y, x) > 0)
            shifts << QString(
                          "Channel %1 lies %2, %3 and %4 voxels from channel 1 along X, Y and Z. This PSF aligns it.")
                          .arg(c + 1)
                          .arg(x, 0, 'f', 2)
                          .arg(y, 0, 'f', 2)
                          .arg(z, 0, 'f', 2);
    }
    auto* map = new BeadMap(outcome);
    map->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    QLabel* note = make_note();
    QWidget* report = make_column({map, table, note});
    set_note(note, shifts.join('\n'));
    return report;
}

}  // namespace parfocal::ui
