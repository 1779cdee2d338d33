#include "ui/panels/dialogs/form_dialog.h"

#include <QKeyEvent>

#include "ui/model/support/words.h"
#include "ui/panels/controls/value_box.h"

namespace parfocal::ui {

FormDialog::FormDialog(QWidget* window, const QString& title, const QString& confirm, const QString& confirm_help)
    : QDialog(window), confirm_(make_button(confirm, confirm_help, [this] { accept(); })) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(title);
    confirm_->setProperty("primary", true);
    buttons_->addButton(confirm_, QDialogButtonBox::ApplyRole);
    describe(buttons_->button(QDialogButtonBox::Cancel), "Cancel the dialog", "Close this without changing anything.");
    connect(buttons_, &QDialogButtonBox::rejected, this, &QDialog::reject);
    error_->setAccessibleName("Error in the dialog");
    error_->setFixedHeight(2 * fontMetrics().lineSpacing());
    connect(&notices_, &Notices::changed, this,
            [this] { error_->setText(notices_.error() ? window_words(notices_.error()->what()) : QString()); });
}

void FormDialog::accept() {
    if (commit_all(*this)) QDialog::accept();
}

void FormDialog::lay_out(std::initializer_list<QWidget*> parts) {
    auto* layout = new QVBoxLayout(this);
    for (QWidget* part : parts) layout->addWidget(part);
    layout->addWidget(error_);
    layout->addWidget(buttons_);
}

void FormDialog::keyPressEvent(QKeyEvent* event) {
    if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter) QDialog::keyPressEvent(event);
}

}  // namespace parfocal::ui
