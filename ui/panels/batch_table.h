// Lists the rows of the batch, with what each will be restored with and how it went.
#pragma once

#include <QTreeWidget>

#include "ui/model/batch/batch.h"

namespace parfocal::ui {

/// Says all that there is to say of a row's check or run, a sentence to a line.
QString row_details(const BatchRow& row);

class BatchTable final : public QTreeWidget {
public:
    enum Column : std::uint8_t { kImage, kOptics, kPsf, kSettings, kState, kOutcome };

    explicit BatchTable(Batch& batch);

    Batch::Ids selected_ids() const;
    /// Returns null unless exactly one row is selected.
    const BatchRow* selected_row() const;

private:
    void refresh();
    void refresh_row(qsizetype place);

    Batch& batch_;
};

}  // namespace parfocal::ui
