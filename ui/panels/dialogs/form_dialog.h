// A dialog with fields, which shows its own errors and closes only when all that was typed has been taken.
#pragma once

#include <QDialog>
#include <QDialogButtonBox>

#include "ui/model/support/services.h"
#include "ui/panels/widgets.h"

namespace parfocal::ui {

class FormDialog : public QDialog {
public:
    /// `confirm` is the name of the button that accepts it.
    FormDialog(QWidget* window, const QString& title, const QString& confirm, const QString& confirm_help);

    void accept() override;

protected:
    /// Puts these above the line for errors and the buttons.
    void lay_out(std::initializer_list<QWidget*> parts);
    /// Return enters a value, and must not also close the dialog.
    void keyPressEvent(QKeyEvent* event) override;

    Notices& notices() { return notices_; }
    QDialogButtonBox& buttons() const { return *buttons_; }
    QPushButton& confirm_button() const { return *confirm_; }

private:
    Notices notices_;
    QDialogButtonBox* buttons_ = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* confirm_;
    QLabel* error_ = make_note("caution");
};

}  // namespace parfocal::ui
