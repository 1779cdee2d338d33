package parfocal;

import java.beans.Expression;
import java.io.File;

/** Calls ImageJ by reflection, so that the plugin is built without it on every system. */
final class ImageJ {
    /** Its message is for the user. */
    static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1;

        Failure(String message) {
            super(message);
        }
    }

    interface Command {
        void run(Object image) throws Exception;
    }

    private ImageJ() {}

    /** Calls a method of an object, or of the class that a string names. The method "new" is a constructor. */
    static Object call(Object target, String method, Object... arguments) throws Exception {
        return new Expression(target instanceof String ? Class.forName((String) target) : target, method, arguments)
            .getValue();
    }

    /** Runs a command on the current image. A failure is shown, and ends the macro that called it. */
    static void run(Command command) throws Exception {
        try {
            Object image = call("ij.WindowManager", "getCurrentImage");
            if (image == null) {
                throw new Failure("No image is open. Open a stack first.");
            }
            command.run(image);
        } catch (Failure failure) {
            // Without ImageJ's own window nobody is there to close a dialog, so the message is printed.
            if (call("ij.IJ", "getInstance") == null) {
                call("ij.IJ", "log", failure.getMessage());
                call("ij.macro.Interpreter", "abort");
            } else {
                call("ij.IJ", "error", "Parfocal", failure.getMessage());
            }
        }
    }

    /** ImageJ renames an image that it saves, so another one that shares its pixels is saved in its place. */
    static void saveCopy(Object image, File file) throws Exception {
        Object copy = call("ij.ImagePlus", "new", file.getName(), call(image, "getStack"));
        call(copy, "setDimensions", call(image, "getNChannels"), call(image, "getNSlices"), call(image, "getNFrames"));
        call(copy, "setOpenAsHyperStack", true);
        call(copy, "setCalibration", call(image, "getCalibration"));
        // Bio-Formats leaves the microscope's optics there.
        Object info = call(image, "getInfoProperty");
        if (info != null) {
            call(copy, "setProperty", "Info", info);
        }
        if (!(Boolean) call(call("ij.io.FileSaver", "new", copy), "saveAsTiff", file.getPath())) {
            throw new Failure(file + " could not be written. Check that the disk has room for a copy of the image.");
        }
    }
}
