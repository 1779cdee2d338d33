/* restore IMAGE PSF RESULT */
#include <parfocal.h>
#include <stdio.h>

static void show_warning(void* user, const char* code, const char* message) {
    (void)user;
    fprintf(stderr, "%s: %s\n", code, message);
}

int main(int count, char** arguments) {
    if (count != 4) return PARFOCAL_WRONG_USAGE;
    parfocal_context* context = parfocal_context_new();
    const parfocal_callbacks callbacks = {.warning = show_warning};
    parfocal_set_callbacks(context, &callbacks);

    parfocal_image *image = NULL, *psf = NULL;
    parfocal_job* job = NULL;
    parfocal_status status = parfocal_image_open(context, arguments[1], -1, NULL, &image);
    if (!status) status = parfocal_image_open(context, arguments[2], -1, NULL, &psf);
    if (!status) status = parfocal_job_new(context, image, &job);
    if (!status) status = parfocal_job_add_psf(context, job, psf);
    if (!status) status = parfocal_job_set(context, job, "iterations", "20");
    if (!status) status = parfocal_job_run_to_file(context, job, arguments[3], 0);
    if (status) fprintf(stderr, "%s\n", parfocal_message(context));

    parfocal_job_free(job);
    parfocal_image_free(psf);
    parfocal_image_free(image);
    parfocal_context_free(context);
    return status;
}
