package parfocal;

import static parfocal.ImageJ.call;

import java.awt.FileDialog;
import java.awt.Frame;
import java.awt.GraphicsEnvironment;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the installed Parfocal, and runs it as a process, so that no driver can take ImageJ down. */
final class Program {
    private static final String ENDING = File.separatorChar == '\\' ? ".exe" : "";
    private static final String PREFERENCE = "parfocal.program";
    private static final Pattern PROGRESS = Pattern.compile("\\[[#-]+\\] +(\\d+)% +(.*)");

    private final File file;

    private Program(File file) {
        this.file = file;
    }

    /** Takes the program that installed the plugin, or the one that was chosen before, or one on the path. */
    static Program find() throws Exception {
        List<File> places = new ArrayList<>();
        File location = new File((String) call("ij.IJ", "getDirectory", "plugins"), "parfocal.location");
        if (location.isFile()) {
            places.add(new File(new String(Files.readAllBytes(location.toPath()), StandardCharsets.UTF_8)));
        }
        places.add(new File((String) call("ij.Prefs", "get", PREFERENCE, "")));
        for (String folder : System.getenv().getOrDefault("PATH", "").split(File.pathSeparator)) {
            places.add(new File(folder, "parfocal" + ENDING));
        }
        for (File place : places) {
            if (place.isAbsolute() && place.isFile()) {
                return new Program(place);
            }
        }
        File chosen = GraphicsEnvironment.isHeadless() ? null : askForFile("Choose the program parfocal");
        File program = chosen == null ? null : new File(chosen.getParentFile(), "parfocal" + ENDING);
        if (program == null || !program.isFile()) {
            throw new ImageJ.Failure("Parfocal was not found. Start it, and choose Help > Install the Fiji plugin.");
        }
        call("ij.Prefs", "set", PREFERENCE, program.getPath());
        return new Program(program);
    }

    /** Gives null if the user cancels. ImageJ's own dialog would record an option that the command does not have. */
    static File askForFile(String title) {
        FileDialog dialog = new FileDialog((Frame) null, title);
        dialog.setVisible(true);
        return dialog.getFile() == null ? null : new File(dialog.getDirectory(), dialog.getFile());
    }

    void openWindow(File image) throws IOException {
        File window = new File(file.getParentFile(), "parfocal-gui" + ENDING);
        if (!window.isFile()) {
            throw new ImageJ.Failure(window + " is missing. Install the Parfocal that has a window.");
        }
        new ProcessBuilder(window.getPath(), image.getAbsolutePath()).inheritIO().start();
    }

    /** Gives the lines that the program prints, but shows those of its progress. Gives null if Esc has ended it. */
    List<String> run(List<String> arguments) throws Exception {
        List<String> words = new ArrayList<>(arguments);
        words.add(0, file.getPath());
        call("ij.IJ", "resetEscape");
        Process process = new ProcessBuilder(words).redirectErrorStream(true).start();
        List<String> lines = new ArrayList<>();
        try (BufferedReader output =
                 new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8))) {
            while (process.isAlive() || output.ready()) {
                if ((Boolean) call("ij.IJ", "escapePressed")) {
                    return null;
                }
                if (!output.ready()) {
                    Thread.sleep(20);
                    continue;
                }
                String line = output.readLine();
                Matcher progress = PROGRESS.matcher(line);
                if (progress.matches()) {
                    call("ij.IJ", "showProgress", Integer.parseInt(progress.group(1)), 101);
                    call("ij.IJ", "showStatus", "Parfocal: " + progress.group(2) + " (Esc cancels)");
                } else {
                    lines.add(line);
                }
            }
        } finally {
            process.destroy();
            process.waitFor();
            call("ij.IJ", "showProgress", 1.0);
            call("ij.IJ", "showStatus", "");
        }
        if (process.exitValue() != 0) {
            throw new ImageJ.Failure(lines.isEmpty() ? "Parfocal ended with the status " + process.exitValue() + "."
                                                     : String.join("\n", lines));
        }
        return lines;
    }
}
