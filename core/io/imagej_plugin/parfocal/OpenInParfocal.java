package parfocal;

import static parfocal.ImageJ.call;

import java.io.File;

/** Saves a copy of the current image where the user says, and opens that in Parfocal's window. */
public final class OpenInParfocal {
    /** ImageJ runs a command by constructing it. */
    public OpenInParfocal() throws Exception {
        ImageJ.run(OpenInParfocal::run);
    }

    private static void run(Object image) throws Exception {
        Program program = Program.find();
        // Parfocal saves results beside their image, so the copy must not lie in a temporary folder.
        Object dialog = call("ij.io.SaveDialog", "new", "Save a copy for Parfocal",
            call(image, "getShortTitle") + "_copy", ".tif");
        String name = (String) call(dialog, "getFileName");
        if (name != null) {
            File copy = new File((String) call(dialog, "getDirectory"), name);
            ImageJ.saveCopy(image, copy);
            program.openWindow(copy);
        }
    }
}
