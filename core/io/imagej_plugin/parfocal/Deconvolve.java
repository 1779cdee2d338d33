package parfocal;

import static parfocal.ImageJ.call;

import java.awt.Rectangle;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Restores the current image, or the box around its selection, and opens the result. */
public final class Deconvolve {
    /** ImageJ runs a command by constructing it. */
    public Deconvolve() throws Exception {
        ImageJ.run(Deconvolve::run);
    }

    private static void run(Object image) throws Exception {
        Program program = Program.find();
        Map<String, String> options = options(program, image);
        if (options == null) {
            return;
        }
        Path folder = Files.createTempDirectory("parfocal");
        try {
            File input = folder.resolve("image.tif").toFile();
            File output = folder.resolve("result.tif").toFile();
            ImageJ.saveCopy(image, input);
            List<String> arguments = new ArrayList<>(Arrays.asList("deconvolve", input.getPath(), "-o", output.getPath()));
            Object psf = options.containsKey("psf") ? call("ij.WindowManager", "getImage", options.get("psf")) : null;
            if (psf != null) {
                options.put("psf", folder.resolve("psf.tif").toString());
                ImageJ.saveCopy(psf, new File(options.get("psf")));
            }
            Object selection = call(image, "getRoi");
            if (selection != null && (Boolean) call(selection, "isArea")) {
                options.putIfAbsent("crop", crop(image, (Rectangle) call(selection, "getBounds")));
            }
            options.forEach((key, value) -> arguments.add("--" + key.replace('_', '-') + "=" + value));
            List<String> lines = program.run(arguments);
            if (lines == null) {
                return;
            }
            String title = (String) call(image, "getTitle");
            for (String line : lines) {
                // The result's files are about to be removed, so the lines that name them would mislead.
                if (!line.contains(folder.resolve("result").toString())) {
                    call("ij.IJ", "log", line.replace(input.getPath(), title).replace(folder + File.separator, ""));
                }
            }
            for (String[] map : new String[][] {{"result_trust.tif", "_noise"}, {"result_residual.tif", "_residual"}}) {
                if (Files.exists(folder.resolve(map[0]))) {
                    show(folder.resolve(map[0]).toFile(), image, map[1]);
                }
            }
            show(output, image, "_deconvolved");
        } finally {
            remove(folder);
        }
    }

    private static Map<String, String> options(Program program, Object image) throws Exception {
        String given = (String) call("ij.Macro", "getOptions");
        if (given != null) {
            return Options.parse(given);
        }
        List<String> declarations = program.run(Arrays.asList("settings"));
        return declarations == null ? null : Options.ask(declarations, image);
    }

    private static String crop(Object image, Rectangle bounds) throws Exception {
        Rectangle box =
            bounds.intersection(new Rectangle((Integer) call(image, "getWidth"), (Integer) call(image, "getHeight")));
        return "0:" + call(image, "getNSlices") + "," + box.y + ":" + (box.y + box.height) + "," + box.x + ":"
            + (box.x + box.width);
    }

    private static void show(File file, Object original, String suffix) throws Exception {
        Object result = call("ij.IJ", "openImage", file.getPath());
        if (result == null) {
            throw new ImageJ.Failure("ImageJ could not open the result. Give it more memory, or select a smaller part.");
        }
        call(result, "setTitle",
            ((String) call(original, "getTitle")).replaceFirst("\\.\\w{2,4}$", "") + suffix);
        int channels = (Integer) call(result, "getNChannels");
        Object[] colours = (Object[]) call(original, "getLuts");
        if (colours.length == channels && (Boolean) call(result, "isComposite")) {
            call(result, "setDisplayMode", call(original, "getDisplayMode"));
            call(result, "setLuts", new Object[] {colours});
        } else if (colours.length == 1 && channels == 1) {
            call(result, "setLut", colours[0]);
        }
        // The colours bring the raw image's limits along, which the result's higher peaks would exceed.
        for (int channel = channels; channel >= 1; --channel) {
            call(result, "setPosition", channel, (Integer) call(result, "getNSlices") / 2 + 1, 1);
            call(result, "resetDisplayRange");
        }
        // The result has no file now, so ImageJ must offer to save it before it closes it.
        call(result, "setFileInfo", call("ij.io.FileInfo", "new"));
        result.getClass().getField("changes").set(result, true);
        call(result, "show");
    }

    private static void remove(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            paths.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
        }
    }
}
