// Writes what a batch has done as one web page, which holds its own pictures.
#pragma once

#include "ui/model/batch/row.h"
#include "ui/model/messages.h"

namespace parfocal::ui {

/// Gives the row's warnings, from its run or else from its check.
std::vector<Message> messages_of(const BatchRow& row);
/// Words a message about the row, without folders.
QString briefly(const std::string& message, const BatchRow& row);

/// Rows that have not run are left out.
std::string report_html(const std::vector<BatchRow>& rows);

}  // namespace parfocal::ui
